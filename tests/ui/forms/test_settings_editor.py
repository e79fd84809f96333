from contextlib import closing
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from taskorder.api.site import Site
from taskorder.forms.settings import Settings
from taskorder.workspace import Workspace, forms, learning

STORED = Settings(precision=0.98, unaided_share=0.07, retrain_after=350, encoder="some/encoder")


def editor():

    from taskorder.ui import frame
    from taskorder.ui.forms import settings_editor
    from taskorder.workspace import forms

    settings_editor._edit(forms.get(frame.workspace(), 1))


@pytest.fixture
def workspace(home, monkeypatch):
    monkeypatch.setattr(learning, "keep_up", lambda *_: None)
    with closing(Workspace(home)) as workspace:
        forms.edit(workspace, 1, lambda form: replace(form, settings=STORED))
        yield workspace


@pytest.fixture
def page(workspace):
    page = AppTest.from_function(editor, default_timeout=60)
    page.session_state["site"] = Site.of(workspace)
    return page.run()


def saved(page, workspace):
    assert page.button[0].click().run().session_state["done"][0] == "The settings are saved."
    return forms.get(workspace, 1).form.settings


def test_saving_with_nothing_changed_changes_nothing(page, workspace):
    assert saved(page, workspace) == STORED


@pytest.mark.parametrize(
    ("label", "typed", "change"),
    [
        ("Effort of adding a value", 3.0, {"addition_cost": 3.0}),
        ("Effort of unticking one", 1.5, {"deletion_cost": 1.5}),
        ("Records without suggestions, in %", 50.0, {"unaided_share": 0.5}),
        ("Retrain after this many new records", 0, {"retrain_after": 0}),
    ],
)
def test_a_box_changes_its_own_setting_alone(page, workspace, label, typed, change):
    next(box for box in page.number_input if box.label == label).set_value(typed)
    assert saved(page, workspace) == replace(STORED, **change)


def test_saving_keeps_what_someone_else_has_just_changed(page, workspace):
    next(box for box in page.number_input if box.label == "Effort of adding a value").set_value(3.0)
    forms.edit_settings(workspace, 1, retrain_after=7)
    assert saved(page, workspace) == replace(STORED, retrain_after=7, addition_cost=3.0)
