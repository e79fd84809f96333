"""A page without a browser, whose controls are found and worked without being named."""

import json
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from taskorder.api.site import Site
from taskorder.store import schema
from taskorder.tables import settings_file
from taskorder.workspace import Workspace, forms

SWITCHES = ("button_group", "radio")


@dataclass(frozen=True)
class Control:
    kind: str
    label: str
    editor: str
    """The `st.form` that holds it, if any."""

    @classmethod
    def of(cls, widget):
        return cls(widget.type, getattr(widget, "label", ""), getattr(widget.proto, "form_id", ""))


def _script(path):
    import runpy

    from taskorder.errors import TaskorderError
    from taskorder.ui import frame

    try:
        runpy.run_path(path)
    except TaskorderError as error:
        frame.problem(str(error))


class Visit:
    """One page in one session, on its own copy of a home."""

    def __init__(self, page: Path, home: Path, copy: Path, form: str):
        self.home = shutil.copytree(home, copy)
        self.workspace = Workspace(self.home)
        self._app = AppTest.from_function(_script, args=(str(page),), default_timeout=120)
        self._app.session_state["site"] = Site.of(self.workspace)
        self._app.query_params["form"] = form
        self._clicked = {}
        self.run()

    def run(self):
        states = self._app._tree.get_widget_states()
        for element_id, state in self._clicked.items():  # AppTest has no way to click a tab or a row
            states.widgets.add(id=element_id, string_value=state)
        self._app._run(states)
        assert not self._app.exception, "\n".join([self._app.exception[0].value, *self._app.exception[0].stack_trace])

    def tabs(self):
        """The title of each tab that is drawn only when it is open, with the id of its row."""
        rows = [row for row in self._app.get("tab_container") if row.proto.tab_container.id]
        return {tab.label: row.proto.tab_container.id for row in rows for tab in row.children.values()}

    def open_tab(self, title):
        self._clicked[self.tabs()[title]] = title
        self.run()

    def tables(self):
        """Those in which something can be picked."""
        return [table for table in self._app.dataframe if table.proto.selection_mode and len(table.value)]

    def pick_first_row(self, position):
        table = self.tables()[position]
        picked = {"rows": [0], "columns": [], "cells": [[0, table.value.columns[0]]]}
        self._clicked[table.proto.id] = json.dumps({"selection": picked})
        self.run()

    def controls(self):
        widgets = (node for node in self._app._tree if isinstance(node, Widget) and not node.disabled)
        return {Control.of(widget): widget for widget in widgets}

    def choose(self, control, option):
        self.controls()[control].set_value(option)
        self.run()

    def is_refused(self):
        return any(":material/error:" in markdown.value for markdown in self._app.markdown)

    def stored(self):
        """Each setting of each form by its path, and the rows that say what has been done to the records."""
        found = {}
        for each in forms.every(self.workspace):
            settings = tomllib.loads(settings_file.dump(each.form, each.order, each.reading).decode())
            found |= _leaves(settings | {"name": each.form.name}, (each.id,))
        with self.workspace.reading() as transaction:
            for table in (schema.changesets, schema.tasks, schema.rechecks, schema.people):
                found[table.name,] = transaction.execute(table.select()).all()
        return found


def _leaves(value, path):
    if isinstance(value, dict):
        return {leaf: own for key, part in value.items() for leaf, own in _leaves(part, (*path, key)).items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return _leaves(dict(enumerate(value)), path)
    return {path: value}


def differences(before, after):
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


def change(widget):
    """Give it another value, or press it. A kind of control that is new here fails, so that it gets its line."""
    match widget.type:
        case "button" | "download_button":
            widget.click()
        case "checkbox" | "toggle":
            widget.set_value(not widget.value)
        case "text_input" | "text_area":
            widget.set_value(f"{widget.value or ''} changed".strip())
        case "number_input":
            widget.decrement() if widget.value == widget.max else widget.increment()
        case "slider":
            widget.set_value(widget.min if widget.value == widget.max else widget.max)
        case "selectbox" | "radio" | "select_slider" | "button_group":
            shown = None if widget.value is None else str(widget.format_func(widget.value))
            widget.set_value(next((option for option in widget.options if option != shown), shown))
        case "multiselect":
            widget.set_value(widget.value[1:] if widget.value else widget.options[:1])
        case "menu_button":
            widget.click(widget.options[0])
        case "pagination":
            widget.set_value(widget.proto.num_pages)
        case "date_input":
            widget.set_value([widget.max] * (1 + widget.is_range))
        case "file_uploader":
            widget.upload("any.csv", b"report,system\npump leak,Pump\n")
        case unknown:
            raise AssertionError(f"No test knows how to work a {unknown}.")
