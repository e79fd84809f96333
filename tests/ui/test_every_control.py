"""Every control on every page, found by walking. The pages' own components have browser tests."""

import json
from contextlib import closing
from itertools import combinations, count
from pathlib import Path

import pytest
import streamlit as st

from taskorder.workspace import Workspace, jobs
from tests.support import backlog
from tests.support.controls import SWITCHES, Visit, change, differences

PAGES = sorted(Path(__file__).parents[2].glob("pages/*.py"))


class Walk:
    """A screen is a page after a route: a tab that was opened, then any switches that were set and rows picked."""

    def __init__(self, page, home, folder, ordered_jobs):
        self._page, self._home, self._ordered_jobs = page, home, ordered_jobs
        self._copies = (folder / str(number) for number in count())
        self.worked = set()
        self.visits = []

    def visit(self, route):
        self.visits.append(visit := Visit(self._page, self._home, next(self._copies), "repairs"))
        self._finish_jobs(visit)
        for step in route:
            match step:
                case str(title):
                    visit.open_tab(title)
                case int(table):
                    visit.pick_first_row(table)
                case (control, option):
                    visit.choose(control, option)
            self._finish_jobs(visit)
        return visit

    def _finish_jobs(self, visit):
        """What a screen waits for is worked out here, and later visits start from the result."""
        while waiting := [orders for orders in self._ordered_jobs if orders["url"] == visit.workspace.database.url]:
            self._ordered_jobs.clear()
            for orders in waiting:
                jobs._Worker(visit.workspace, orders["key"], orders["run"]).perform(orders["task"], orders["arguments"])
            visit.run()
            visit.workspace.close()
            self._home = visit.home

    def work_every_control(self, route=()):
        visit = self.visit(route)
        tab = next((step for step in route if isinstance(step, str)), None)
        found = {control: widget for control, widget in visit.controls().items() if (tab, control) not in self.worked}
        found = {control: widget for control, widget in found.items() if (None, control) not in self.worked}
        self.worked |= {(tab, control) for control in found}
        further = [] if route else list(visit.tabs())[1:]
        if not any(isinstance(step, int | tuple) for step in route):
            further += range(len(visit.tables()))
        for control, widget in found.items():
            if control.editor and control.kind == "button":
                self._save_editor(route, control, [each for each in found if each.editor == control.editor])
            elif control.kind in SWITCHES and not control.editor:
                further += [(control, option) for option in widget.options if option != widget.value]
        self._work_alone(route, visit, [control for control in found if not control.editor])
        for step in further:
            self.work_every_control((*route, step))

    def _work_alone(self, route, visit, controls):
        """Boxes are filled in one after another, so that a button after them has something to act on."""
        before = visit.stored()
        for control in controls:
            if control.kind in SWITCHES or control.label == "Form":
                continue
            if control not in visit.controls() or visit.stored() != before:
                visit = self.visit(route)
            change(visit.controls()[control])
            visit.run()

    def _save_editor(self, route, button, controls):
        changed_by = {}
        visit = self.visit(route)
        before = visit.stored()
        for control in [None, *(each for each in controls if each.kind != "button")]:
            if visit.stored() != before or visit.is_refused():
                visit = self.visit(route)
            if control:
                change(visit.controls()[control])
            visit.controls()[button].click()
            visit.run()
            changed_by[control] = differences(before, visit.stored())
            assert not (visit.is_refused() and changed_by[control]), f"A refusal of {control} stored something."
            if control and button.label.startswith("Save"):
                assert changed_by[control] or visit.is_refused(), f"{button.label} drops a change of {control.label}."
        if button.label.startswith("Save"):
            assert not changed_by[None], f"{button.label} changes what was not touched."
            for one, other in combinations(changed_by, 2):
                assert not changed_by[one] & changed_by[other], f"{one} and {other} change the same setting."


@pytest.fixture(autouse=True)
def no_browser(monkeypatch):
    monkeypatch.setattr(type(st.context), "cookies", {})
    monkeypatch.setattr(st, "switch_page", lambda *_, **__: st.stop())


@pytest.fixture
def ordered_jobs(monkeypatch):
    """The jobs that pages have asked for. No process is started for them."""
    ordered = []
    monkeypatch.setattr(jobs, "_launch", lambda workspace, job, orders: ordered.append(json.loads(json.dumps(orders))))
    return ordered


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_control_works_and_a_save_changes_only_what_was_changed(page, home, tmp_path, ordered_jobs):
    with closing(Workspace(home)) as workspace:
        backlog.enqueue(workspace, backlog.WHOLLY_SURE, backlog.PARTLY_SURE)
    walk = Walk(page, home, tmp_path, ordered_jobs)
    try:
        walk.work_every_control()
    finally:
        for visit in walk.visits:
            visit.workspace.close()
    assert walk.worked
