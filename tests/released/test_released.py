"""What users stored with a release opens, whole, in this one."""

import gzip
from pathlib import Path

import pytest

import taskorder
from taskorder.changes.replaying import replayed
from taskorder.forms.form import Form
from taskorder.store import history
from taskorder.store import records as stored_records
from taskorder.tables.settings_file import SettingsFile
from taskorder.workspace import Workspace, forms, models, people, queue, records
from taskorder.workspace.analysis import preferences
from taskorder.workspace.filling import drafts, walking
from tests.support.entering import CREW, PART, REPAIRS, SYSTEM, entered, latest, save

pytestmark = pytest.mark.parametrize(
    "released", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


def test_the_database(released, tmp_path):
    (tmp_path / "taskorder.db").write_bytes(gzip.decompress((released / "taskorder.db.gz").read_bytes()))
    workspace = Workspace(tmp_path)
    stored, [draft] = forms.get(workspace, REPAIRS), drafts.unfinished(workspace, REPAIRS, "admin")
    assert (
        stored.form.fields[PART].choices.parent,
        stored.order[-1],
        models.opens(workspace, stored.row.model_id),
    ) == (
        SYSTEM,
        CREW,
        True,
    )
    assert entered(workspace) == [{"report": "pump", "system": None, "part": None, "symptoms": [], "crew": ["Green"]}]
    assert [version.content.answers[0] for version in records.with_versions(workspace, REPAIRS, 151)[1]] == [
        "pmup",
        "pump",
    ]
    assert (queue.count(workspace, REPAIRS), len(preferences.evidence(workspace, stored).held_out)) == (1, 30)
    assert people.identify(workspace, people.sign_in(workspace, "admin", "a password")).role is people.Role.ADMIN
    assert walking.as_entry(workspace, draft).suggest("system").preselected == ["Valve"]
    assert latest(workspace, save(workspace, draft)).content.answers[0] == "valve leak"


def test_each_records_log_gives_the_record(released, tmp_path):
    (tmp_path / "taskorder.db").write_bytes(gzip.decompress((released / "taskorder.db.gz").read_bytes()))
    workspace = Workspace(tmp_path)
    for stored in forms.every(workspace):
        with workspace.reading() as transaction:
            found = stored_records.with_ids(transaction, stored.id, range(999))
            logs = history.logs(transaction, found)
        assert [replayed(stored.form, log, (), is_in_work=False) for log in logs] == [own.content for own in found]


@pytest.mark.parametrize("kind", ["default", "svm"])
def test_the_model_files(released, kind):
    entry = taskorder.load(released / f"{kind}.model.gz").start({"report": "valve leak", "system": "Valve"})
    assert {offer.value for offer in entry.suggest("part").suggestions} == {"Stem", "Gasket"}
    assert entry.suggest("symptoms").suggestions[0].value == "leak"


def test_the_settings_file(released):
    form = SettingsFile.parse((released / "repairs.toml").read_bytes(), "repairs.toml").applied_to(Form("repairs", ()))
    assert (form.fields[PART].choices.parent, len(form.field("symptoms").choices.retired), len(form.rules)) == (
        SYSTEM,
        1,
        1,
    )
