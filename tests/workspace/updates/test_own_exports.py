import pytest

from taskorder.tables.options import ReadOptions
from taskorder.workspace import importing, records
from taskorder.workspace.importing import File
from tests.support.exports import file_of, table_of

ROWS = "".join(f"W-{n},=pump {n} leaks at the seal,{11 + n % 2},{['--', '+1', '?'][n % 3]}\n" for n in range(6))


def made(workspace, tmp_path, **options):
    (codes := tmp_path / "codes.csv").write_text("code,title\n11,Cut\n12,Burn\n")
    file = File("log.csv", f"id,report,nature,site\n{ROWS}".encode())
    told = ReadOptions(missing=("?",), codes=(("nature", str(codes)),), **options)
    return importing.into(workspace, "log", file, told).stored


def preview_of_export(workspace, stored, ending, rows=slice(None)):
    table = table_of(workspace, stored.id, records.EVERY, with_audit=True)
    table = table.take(list(range(len(table)))[rows])
    content = file_of(workspace, stored.id, table, ending, labels=True)
    return importing.preview(workspace, stored.id, File("export" + ending, content), ReadOptions())


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl"])
@pytest.mark.parametrize("id_column", ["id", "none"])
def test_an_export_previews_as_no_change(workspace, tmp_path, ending, id_column):
    stored = made(workspace, tmp_path, id=id_column)
    report = preview_of_export(workspace, stored, ending)
    assert (report.left, len(report.form.fields)) == (6, 4)


def test_an_export_of_some_records_without_ids_adds_none(workspace, tmp_path):
    assert preview_of_export(workspace, made(workspace, tmp_path, id="none"), ".csv", slice(2)).added == 0


def test_a_few_rows_from_elsewhere_that_are_like_records_are_added(workspace, tmp_path):
    stored = made(workspace, tmp_path, id="none")
    file = File("more.csv", f"id,report,nature,site\n{ROWS.splitlines()[0]}\n".encode())
    report = importing.preview(workspace, stored.id, file, ReadOptions())
    assert (report.repeats, report.added) == (1, 1)


@pytest.fixture
def exported(workspace, tmp_path):
    stored = made(workspace, tmp_path, id="none")
    file = File("export.csv", file_of(workspace, stored.id, table_of(workspace, stored.id)))
    return stored.id, file, records.newest(workspace, stored.id, records.EVERY, 1).rows[0]


def test_an_export_without_ids_brings_back_no_record_that_was_deleted_since(workspace, exported):
    form_id, file, last = exported
    records.set_deleted(workspace, form_id, last, True, None)
    importing.add_file(workspace, form_id, file, ReadOptions())
    assert len(table_of(workspace, form_id)) == 5


def test_of_an_export_without_ids_only_the_row_that_is_like_no_record_is_added(workspace, exported):
    form_id, file, _ = exported
    edited = File(file.name, file.content.replace(b"pump 3", b"valve 3"))
    assert importing.preview(workspace, form_id, edited, ReadOptions()).added == 1
