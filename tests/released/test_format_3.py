"""What format 3 added: documents, typed suggestions, undone changesets, samples and second answers."""

import gzip
from contextlib import closing
from pathlib import Path

import pytest

import taskorder
from taskorder.changes.change import Act
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.tables.settings_file import SettingsFile
from taskorder.workspace import Workspace, forms, models, records
from taskorder.workspace.backlog import runs
from taskorder.workspace.changesets import listing, reverting
from taskorder.workspace.checks import ruling
from taskorder.workspace.documents import keeping
from tests.support import invoices
from tests.support.entering import CREW, REPAIRS

RELEASED = Path(__file__).with_name("format-3")


@pytest.fixture
def stored(tmp_path):
    (tmp_path / "taskorder.db").write_bytes(gzip.decompress((RELEASED / "worked.db.gz").read_bytes()))
    with closing(Workspace(tmp_path)) as workspace:
        yield workspace


def latest_of(workspace, act):
    return listing.newest(workspace, REPAIRS, [act], most=1)[0].changeset


def test_a_document_has_its_file_and_its_words(stored):
    first = records.load(stored, forms.named(stored, "invoices").id, records.EVERY).columns[0][0]
    assert keeping.original(stored, digest_in(first)).content.decode() == invoices.invoice(0)["file"].text
    assert "ALDER TOOLS" in keeping.transcript_of(stored, digest_in(first)).text


def test_the_stored_model_has_its_typed_fields(stored):
    form = forms.named(stored, "invoices")
    assert form.form.field("total").id in models.current(stored, form).suggester.typed_ids


def test_an_undone_file_stays_undone(stored):
    assert latest_of(stored, Act.FILE).is_undone


def test_a_coding_run_has_its_report_and_can_be_undone(stored):
    run = latest_of(stored, Act.CODING)
    assert "12 of the backlog's" in runs.report(stored, run.id)
    reverting.revert(stored, REPAIRS, run.id, "admin")
    assert latest_of(stored, Act.CODING).is_undone


def test_a_disagreement_waits_to_be_settled(stored):
    [disagreement] = ruling.unsettled(stored, REPAIRS, 9)
    assert CREW in [difference.field_id for difference in disagreement.differences]


def test_the_model_file():
    new = invoices.invoice(99)
    assert invoices.best(taskorder.load(RELEASED / "invoices.model.gz"), "total", new["file"].text) == new["total"]


def test_the_settings_file():
    parsed = SettingsFile.parse((RELEASED / "invoices.toml").read_bytes(), "invoices.toml")
    assert parsed.applied_to(Form("invoices", ())).field("file").kind is Kind.DOCUMENT
