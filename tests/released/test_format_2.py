"""What format 2 added: code lists, conditions, ids, and how each answer was given."""

import gzip
from pathlib import Path

import taskorder
from taskorder.changes.content import Origin
from taskorder.forms.form import Form
from taskorder.tables.settings_file import SettingsFile
from taskorder.workspace import Workspace, forms, records

RELEASED = Path(__file__).with_name("format-2")
HURT = 2


def test_the_database(tmp_path):
    (tmp_path / "taskorder.db").write_bytes(gzip.decompress((RELEASED / "taskorder.db.gz").read_bytes()))
    workspace = Workspace(tmp_path)
    visits = forms.named(workspace, "visits")
    [row] = records.newest(workspace, visits.id, records.ENTERED, 9).rows
    assert row.content.origin(HURT) is Origin.PASSED
    assert visits.form.field("part").logic.condition == "${hurt} = 'yes'"


def test_the_model_file():
    assistant = taskorder.load(RELEASED / "visits.model.gz")
    step = assistant.start({"note": "cut hand", "hurt": "yes"}).next()
    assert {offer.value: offer.label for offer in step.suggestions}["12"] == "Elbow"
    assert assistant.start({"hurt": "no"}).next() is None


def test_the_settings_file():
    form = SettingsFile.parse((RELEASED / "visits.toml").read_bytes(), "visits.toml").applied_to(Form("visits", ()))
    assert form.field("part").logic.condition == "${hurt} = 'yes'"
    assert form.field("part").choices.code_list
