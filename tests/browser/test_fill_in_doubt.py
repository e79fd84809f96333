"""Stopping only where in doubt. In the form "repairs" just the part, or the crew that it gives away, is in doubt."""

import shutil
import sys

import pytest
from playwright.sync_api import expect

from taskorder.changes.content import Origin
from taskorder.workspace import Workspace, forms, records
from tests.support.entering import CREW, PART, REPAIRS, SYMPTOMS, SYSTEM
from tests.support.server import Server

SLOW_AND_UNCHECKED = """
import time
from taskorder import cli
from taskorder.api import screens
from taskorder.suggesting import sureness, vouching
from taskorder.workspace import observing
from taskorder.workspace.filling import walking
walking.SPOT_CHECK_SHARE = 1e-12
vouching.FEWEST_IN_FIELD = 0  # training asked the crew before the part, so few of its checks are confident
sureness._floor = lambda *_: 0.93  # or the best of the toss-ups would pass among so many certain answers
observing.cursors.ids_since = lambda *_: []  # and repeating a text would settle it
screen = screens.screen
screens.screen = lambda *arguments: time.sleep(0.15) or screen(*arguments)
cli.main()
"""
TEXT = "pump leak found during night shift"
RECORD = {"report": TEXT, "system": ["Pump"], "part": ["Impeller"], "symptoms": ["leak"], "crew": ["Blue"]}


@pytest.fixture(scope="module")
def slow(browser, trained_home, tmp_path_factory):
    home = shutil.copytree(trained_home, tmp_path_factory.mktemp("slow") / "home")
    forms.set_order(Workspace(home), REPAIRS, [SYSTEM, PART, CREW, SYMPTOMS])
    with Server(home, [sys.executable, "-c", SLOW_AND_UNCHECKED, "app", "--no-browser"]) as server:
        yield server


def in_doubt(fill):
    fill.page.get_by_role("switch", name="Ask me only when unsure").click()
    return fill.settle()


def test_keys_30_ms_apart_land_on_the_fields_that_are_in_doubt(open_form, entered, slow):
    fill = in_doubt(open_form("repairs", slow))
    before = len(entered("repairs", slow))
    for key in [*TEXT, "Enter", *"imp", "Enter", "Enter"] * 2:
        fill.page.keyboard.press(key)
        fill.page.wait_for_timeout(30)
    expect(fill.page.get_by_text(f"Record {1902 + before} saved.")).to_be_visible()
    assert entered("repairs", slow)[before:] == [RECORD] * 2
    [row] = records.newest(Workspace(slow.home), REPAIRS, records.ENTERED, 1).rows
    assert {row.content.origin(field_id) for field_id in (SYSTEM, CREW, SYMPTOMS)} == {Origin.PASSED}
    assert [step.field_id for step in row.content.tested_steps] == [PART]


def test_by_touch_a_passed_answer_is_marked_and_can_be_corrected(open_form, entered, slow):
    fill = in_doubt(open_form("repairs", slow, has_touch=True, is_mobile=True, viewport={"width": 800, "height": 1100}))
    fill.page.get_by_label("report").fill(TEXT)
    fill.page.get_by_role("button", name="Continue").tap()
    assert (fill.settle().field, fill.proposal_for("system")) == ("part", ["Pump"])
    fill.options.filter(has_text="Impeller").tap()
    expect(fill.page.locator(".review .answer .passed")).to_have_count(3)
    fill.row("symptoms").tap()
    fill.settle().options.filter(has_text="noise").tap()
    for name in ("Confirm", "Save"):
        fill.page.get_by_role("button", name=name).tap()
        fill.settle()
    assert entered("repairs", slow)[-1] == RECORD | {"symptoms": ["leak", "noise"]}


def test_one_key_accepts_the_rest_and_proposals_follow_an_answer(open_form, entered, slow):
    fill = open_form("repairs", slow)
    fill.keys(f"={TEXT}", "Enter", "Enter", "=seal", "Enter")
    assert (fill.field, fill.proposal_for("crew")) == ("crew", ["Red"])
    fill.keys("End", "Enter")
    assert entered("repairs", slow)[-1] == RECORD | {"part": ["Seal, shaft"], "crew": ["Red"]}
