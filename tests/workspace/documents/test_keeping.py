import io
import uuid
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from taskorder.api import screens
from taskorder.changes.change import Act
from taskorder.changes.task import Standing
from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.runtime.progress import silent
from taskorder.store.database import FILE_NAME
from taskorder.store.documents import claims
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, backups, field_edits, forms, importing, learning, queue, records
from taskorder.workspace.changesets import erasing, listing, reverting
from taskorder.workspace.documents import keeping
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.filling.walking import Passing
from taskorder.workspace.importing import File
from taskorder.workspace.updates import exchange
from tests.support import papers
from tests.support.exports import file_of, table_of
from tests.support.papers import bill

TWO = {"a.txt": bill("Alder Tools"), "b.txt": bill("Birch Paper")}
TABLE = "file,supplier,total\nscans/a.txt,Alder Tools,1.50\nscans/b.txt,Birch Paper,2.50\n"
HISTORY = File("bills.zip", papers.zipped({"bills.csv": TABLE} | {f"scans/{name}": own for name, own in TWO.items()}))


def is_kept(workspace, reference):
    return bool(keeping.states(workspace, [reference.partition("/")[0]]))


def found(workspace, form_id, words):
    return records.ids(workspace, form_id, replace(records.EVERY, words=words), 10)


def exported(workspace, form_id):
    return file_of(workspace, form_id, table_of(workspace, form_id), ".zip")


def test_a_bad_file_is_named_and_the_rest_of_its_batch_goes_on(workspace, bills):
    report = papers.queue_up(workspace, bills, TWO | {"c.docx": b"PK", "d.pdf": papers.LOCKED})
    assert (report.added, queue.count(workspace, bills)) == (3, 3)
    assert report.notes == ["c.docx is not a PDF, JPEG, PNG, TIFF or text file (.txt). Save it as one of those."]
    [locked] = keeping.unreadable(workspace, bills, forms.get(workspace, bills).form)
    assert (locked.name, locked.problem) == ("d.pdf", "The file is locked with a password. Save a copy without one.")


def test_a_record_whose_document_cannot_be_read_can_be_typed(workspace, bills):
    papers.queue_up(workspace, bills, {"d.pdf": papers.LOCKED})
    queue.claim(workspace, key := Key(bills, uuid.uuid4().hex))
    saving.save(workspace, key, drafts.confirm(workspace, key, [Confirmation("token", 3, "9.50")]).row.revision)
    [saved] = records.load(workspace, bills, records.ENTERED).answers()
    assert (saved["file"].endswith("/d.pdf"), saved["total"]) == (True, "9.50")


def test_a_file_that_the_form_has_is_not_queued_again_until_its_batch_is_undone(workspace, bills):
    papers.queue_up(workspace, bills, TWO)
    again = papers.queue_up(workspace, bills, {"copy.txt": TWO["a.txt"]})
    assert (again.added, again.notes) == (0, ['Left out, as a record of this form has the same file: "copy.txt".'])
    [batch] = listing.newest(workspace, bills, [Act.QUEUE_FILE], most=5)
    reverting.revert(workspace, bills, batch.changeset.id, None)
    assert queue.count(workspace, bills) == 0
    assert papers.queue_up(workspace, bills, TWO).added == 2


@pytest.mark.both_databases
def test_a_search_finds_words_in_the_document_and_in_the_answers_together(workspace, bills):
    alder = papers.post(workspace, bills, TWO["a.txt"], total="77.00")
    birch = papers.post(workspace, bills, TWO["b.txt"], "March.txt", total="88.00")
    papers.queue_up(workspace, bills, {"c.txt": bill("Cedar Foods")})
    searches = ["otley", "ALDER 77.00", "alder 88.00", "march.txt"]
    assert [found(workspace, bills, words) for words in searches] == [[birch, alder], [alder], [], [birch]]
    assert [queue.count(workspace, bills, Standing.WAITING, words) for words in ("cedar", "alder")] == [1, 0]


def test_no_search_finds_a_piece_of_a_digest(workspace, bills):
    papers.post(workspace, bills, TWO["a.txt"])
    assert found(workspace, bills, papers.upload(workspace, TWO["a.txt"])[:12]) == []


def test_a_table_in_a_zip_brings_its_documents_unasked(workspace):
    made = importing.open_file(workspace, HISTORY, ReadOptions(numbers=("total",))).stored
    files = [own["file"].partition("/") for own in records.load(workspace, made.id, records.EVERY).answers()]
    assert {name: keeping.original(workspace, digest).content for digest, _, name in files} == TWO


def test_the_server_follows_no_path_that_an_upload_names(workspace, bills, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("for no one's eyes")
    for content, name in [
        (f"file,total\n{secret},1\n".encode(), "a.csv"),
        (papers.zipped({"a.csv": f"file,total\n{secret},1\n", "b.pdf": papers.DAMAGED}), "a.zip"),
    ]:
        with pytest.raises(InputError, match='No document in "file" was found'):
            importing.add_file(workspace, bills, File(name, content), ReadOptions())
    with pytest.raises(InputError, match='"file" takes a document'):
        exchange.post(workspace, bills, {"file": str(secret)}, None)


def test_a_preview_stores_no_document(workspace, bills):
    assert importing.preview(workspace, bills, HISTORY, ReadOptions()).added == 2
    with pytest.raises(InputError, match="takes a document"):
        exchange.post(
            workspace,
            bills,
            {"file": keeping.add(workspace, papers.Source.of(TWO["a.txt"], "a.txt"), is_dry_run=True)},
            None,
        )


def test_an_exported_zip_makes_the_same_records_in_another_workspace(workspace, bills, tmp_path):
    papers.post(workspace, bills, TWO["a.txt"], "../=a:b.txt", supplier="Alder Tools", date="2026-03-03", total="1.50")
    content = exported(workspace, bills)
    [(_, name)] = [path.split("/") for path in zipfile.ZipFile(io.BytesIO(content)).namelist() if "/" in path]
    assert name == "=a_b.txt"
    with closing(Workspace(tmp_path / "other")) as other:
        form_id = papers.make_form(other).id
        importing.add_file(other, form_id, File("bills.zip", content), ReadOptions())
        theirs, ours = (
            list(records.load(*own, records.EVERY).answers()) for own in ((other, form_id), (workspace, bills))
        )
        assert theirs == ours
        assert keeping.original(other, ours[0]["file"][:32]).content == TWO["a.txt"]


@pytest.mark.both_databases
def test_a_backup_has_the_documents_and_their_words(workspace, bills, tmp_path):
    record_id = papers.post(workspace, bills, TWO["a.txt"])
    backups.back_up(workspace, tmp_path / "backup.db")
    with closing(Workspace(tmp_path / "other")) as other:
        backups.restore(other, tmp_path / "backup.db")
        assert found(other, bills, "otley") == [record_id]
        assert keeping.original(other, papers.upload(workspace, TWO["a.txt"])[:32]).content == TWO["a.txt"]


def test_erasing_a_record_leaves_no_byte_of_any_document_that_it_had(workspace, bills, home):
    record_id = papers.post(workspace, bills, bill("Zanzibar Quilts"), "xylophone.txt")
    key = Key(bills, uuid.uuid4().hex, record_id=record_id)
    change = Confirmation(
        "token", 0, papers.upload(workspace, bill("Quixotic Yarns")), replaces=drafts.get(workspace, key).answers[0]
    )
    saving.save(workspace, key, drafts.confirm(workspace, key, [change]).row.revision)
    erasing.erase(workspace, bills, [record_id], None)
    stored = b"".join(path.read_bytes() for path in home.glob(f"{FILE_NAME}*") if path.is_file()).lower()
    assert [word for word in (b"zanzibar", b"quixotic", b"xylophone") if word in stored] == []


@pytest.mark.both_databases
def test_a_document_goes_with_the_last_record_or_form_that_has_it(workspace, bills):
    other_form = papers.make_form(workspace, "more bills").id
    reference = papers.upload(workspace, TWO["a.txt"])
    record_id, _ = (papers.post(workspace, form_id, TWO["a.txt"]) for form_id in (bills, other_form))
    erasing.erase(workspace, bills, [record_id], None)
    assert is_kept(workspace, reference)
    forms.delete(workspace, other_form)
    assert not is_kept(workspace, reference)


def test_an_upload_that_nothing_names_goes_after_a_day(workspace, bills, monkeypatch):
    unused, drafted, saved = (papers.upload(workspace, bill(name)) for name in ("Alder", "Birch", "Cedar"))
    drafts.confirm(workspace, Key(bills, uuid.uuid4().hex), [Confirmation("token", 0, drafted)])
    exchange.post(workspace, bills, {"file": saved}, None)
    claims.sweep(workspace.database)
    assert is_kept(workspace, unused)
    monkeypatch.setattr(claims, "GRACE", timedelta(0))
    claims.sweep(workspace.database)
    assert [is_kept(workspace, reference) for reference in (unused, drafted, saved)] == [False, True, True]


def test_the_column_that_an_export_adds_is_no_field_when_it_comes_back(workspace, bills):
    file = File("bills.csv", b"supplier,total,coded automatically\nAlder Tools,1.50,total\nBirch Paper,2.50,total\n")
    assert not importing.add_file(workspace, bills, file, ReadOptions()).stored.form.has_field("coded automatically")
    assert not file.read(ReadOptions()).records.form.field("coded automatically").is_asked


def test_an_uploaded_column_of_suppliers_is_typed_so_that_a_new_one_is_found():
    names = ["Alder Tools"] * 6 + ["Birch Paper"] * 6 + ["Cedar Foods", "Damson Cabs"]
    table = "file,supplier\n" + "".join(f"{at}.txt,{name}\n" for at, name in enumerate(names))
    files = {f"{at}.txt": bill(name, at) for at, name in enumerate(names)}
    reading = File("bills.zip", papers.zipped({"bills.csv": table} | files)).read(ReadOptions())
    assert not reading.records.form.field("supplier").is_choice


def test_a_document_field_that_becomes_a_text_is_still_filled(workspace, bills):
    forms.edit(workspace, bills, lambda form: edits.add_field(form, "receipt", Kind.DOCUMENT))
    papers.post(workspace, bills, bill(), total="120.00")
    learning.train_form(workspace, silent, bills)
    field_edits.set_kind(workspace, bills, 0, Kind.TEXT)
    draft = drafts.get(workspace, Key(bills, uuid.uuid4().hex))
    assert 0 in screens.screen(workspace, draft, "resume", Passing.NONE)["draft"]["opening"]
