"""An erased record leaves no trace."""

import io
import zipfile

import pytest

from taskorder import TaskorderError
from taskorder.changes.task import Standing
from taskorder.runtime.progress import silent
from taskorder.store import models as stored_models
from taskorder.store.database import Database
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning, queue, records
from taskorder.workspace.changesets import erasing, listing, reverting
from taskorder.workspace.updates import feed
from tests.support.backlog import claim, enqueue
from tests.support.entering import CREW, REPAIRS, REPORT, answer, on_offer, reopen, save, submit
from tests.support.tickets import Tickets

SECRETS = (b"quillfeather", b"marchbanks", b"thistlewood", b"ravenscroft")


@pytest.fixture(autouse=True)
def trainings(monkeypatch):
    """The forms whose training was started."""
    started = []
    monkeypatch.setattr(learning, "start", lambda _, form_id: started.append(form_id))
    return started


def secret_record(workspace):
    """It has a word in an earlier version, one in its text, one as a value of its own, and one in a draft."""
    record_id = submit(workspace, report="pump quillfeather quillfeather", crew="thistlewood")
    save(workspace, answer(workspace, reopen(workspace, record_id), {REPORT: "pump marchbanks marchbanks"}))
    answer(workspace, reopen(workspace, record_id), {REPORT: "ravenscroft"})
    return record_id


def found_in(content):
    return [secret for secret in SECRETS if secret in content.lower()]


def found_under(home):
    return found_in(b"".join(path.read_bytes() for path in home.iterdir()))


def test_no_byte_of_it_stays_in_the_folder(home):
    workspace = Workspace(home)
    record_id = secret_record(workspace)
    assert len(found_under(home)) == len(SECRETS)
    erasing.erase(workspace, REPAIRS, [record_id], "lead")
    assert found_under(home) == []


def test_a_queued_record_is_erased_with_its_draft(home):
    workspace = Workspace(home)
    enqueue(workspace, "pump quillfeather,,,")
    answer(workspace, claim(workspace), {CREW: ["thistlewood"]})
    [(_, record)] = queue.listed(workspace, REPAIRS, Standing.CLAIMED, 1)
    erasing.erase(workspace, REPAIRS, [record.id], "lead")
    assert (found_under(home), queue.exists(workspace, REPAIRS)) == ([], False)


def test_the_notes_of_its_file_and_its_conflict_go_too(home):
    tickets = Tickets(Workspace(home))
    tickets.add("quillfeather,N,thistlewood", "quillfeather,N,thistlewood")
    tickets.correct("quillfeather", ["Red"])
    tickets.add("quillfeather,N,marchbanks")
    erasing.erase(tickets.workspace, tickets.id, [tickets.number_of("quillfeather")], None)
    assert found_under(home) == []


def test_only_a_model_without_its_words_is_left(workspace, trainings):
    def stored_words():
        with workspace.reading() as transaction:
            ids = stored_models.versions(transaction, REPAIRS)
            files = [
                stored_models.content(transaction, model_id, role)
                for model_id in ids
                for role in stored_models.FileRole
            ]
        archives = [zipfile.ZipFile(io.BytesIO(content)) for content in files]
        return found_in(b"".join(archive.read(name) for archive in archives for name in archive.namelist()))

    record_ids = [secret_record(workspace) for _ in range(6)]
    forms.edit_settings(workspace, REPAIRS, model="text-only")
    learning.train_form(workspace, silent, REPAIRS)
    assert stored_words()
    erasing.erase(workspace, REPAIRS, record_ids, "lead")
    learning.train_form(workspace, silent, REPAIRS)
    assert (trainings, stored_words()) == ([REPAIRS], [])


def test_a_training_that_read_the_record_stores_nothing(workspace):
    record_id = secret_record(workspace)

    def erase_meanwhile(share, _):
        if share == 0.97:
            erasing.erase(workspace, REPAIRS, [record_id], "lead")

    with pytest.raises(TaskorderError, match="erased during the training"):
        learning.train_form(workspace, erase_meanwhile, REPAIRS)


def test_values_that_other_records_use_stay(workspace):
    before = on_offer(workspace)
    erasing.erase(workspace, REPAIRS, [1, 2, 3], "lead")
    assert on_offer(workspace) == before


def test_the_feed_names_it_as_gone(workspace):
    record_id = secret_record(workspace)
    cursor = str(feed.changes_since(workspace, REPAIRS, None, 1000).bookmark)
    erasing.erase(workspace, REPAIRS, [record_id], "lead")
    [gone] = feed.changes_since(workspace, REPAIRS, cursor, 1000).page.rows
    assert (gone.id, gone.content.deleted, gone.content.answers) == (record_id, True, ())


def test_no_undo_brings_it_back(tickets):
    tickets.add("T-1,S,Green")
    erasing.erase(tickets.workspace, tickets.id, [tickets.number_of("T-1")], None)
    tickets.undo()
    assert ("T-1" in tickets.crews(), records.count(tickets.workspace, tickets.id, records.DELETED)) == (False, 0)


def test_an_erasure_that_was_cut_off_is_flagged_and_can_be_finished(home, monkeypatch):
    workspace = Workspace(home)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(Database, "scrub", lambda _: 1 / 0)
        erasing.erase(workspace, REPAIRS, [secret_record(workspace)], "lead")
    assert listing.newest(workspace, REPAIRS, most=1)[0].is_a_cut_off_erasure
    erasing.finish(workspace, REPAIRS)
    assert (found_under(home), listing.newest(workspace, REPAIRS, most=1)[0].remark) == ([], "")


@pytest.mark.parametrize("column", ["ticket", "nickname"])
def test_the_copy_that_an_undone_import_left_goes_too(workspace, column):
    def file(*rows):
        return importing.File("people.csv", "\n".join([f"{column},note,crew", *rows]).encode())

    options = ReadOptions(text=("note",), id="ticket" if column == "ticket" else "none")
    form_id = importing.into(workspace, "people", file("T-1,all well,Red"), options).stored.id
    more = file("T-2,quillfeather called,Red", "T-3,another,Red")
    importing.add_file(workspace, form_id, more, options)
    reverting.revert(workspace, form_id, listing.newest(workspace, form_id, most=1)[0].changeset.id, None)
    importing.add_file(workspace, form_id, more, options)
    erasing.erase(workspace, form_id, records.ids(workspace, form_id, records.EVERY, 2)[1:], None)
    left = [records.load(workspace, form_id, selection).answers() for selection in (records.EVERY, records.DELETED)]
    assert [[own["note"] for own in found] for found in left] == [["all well", "another"], ["another"]]
