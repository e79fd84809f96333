"""What a workbook holds besides its cells' values."""

import io
import zipfile
from pathlib import Path

import pytest

from taskorder.tables.formats.workbooks import read_workbook
from tests.tables.saving import REPAIRS, answers, as_xlsx, as_zip, reading


def edited(content, part, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts[part]
    return as_zip(parts | {part: parts[part].replace(old, new)})


def with_formula(cell):
    """The second sheet's first record has this cell for its system."""
    content = as_xlsx({"A": REPAIRS, "B": REPAIRS}, lambda book: book.worksheets()[1].write_formula("C2", "=X1"))
    return edited(content, "xl/worksheets/sheet2.xml", '<c r="C2"><f>X1</f><v>0</v></c>', cell)


@pytest.mark.parametrize("inside", ["<f>X1</f>", "<f>X1</f><v></v>", "<f>X1</f><v />", '<f t="shared" si="0"/>'])
def test_a_formula_with_no_result_is_not_answered(inside):
    records = reading(with_formula(f'<c r="C2">{inside}</c>')).records
    assert [each["system"] for each in records.answers()][2:5] == [["007"], None, ["NA"]]
    assert 'Formulas in "system" have no stored result' in records.notes[-1]


def test_a_formula_that_gave_empty_text_is_none():
    assert answers(with_formula('<c r="C2" t="str"><f>X1</f><v></v></c>'))[3]["system"] == []


def test_hidden_rows_and_columns_are_read_with_notes():
    def hide(book):
        book.worksheets()[0].set_row(2, options={"hidden": True})
        book.worksheets()[0].set_column("D:XFD", options={"hidden": True})

    records = reading(as_xlsx({"Log": REPAIRS}, hide)).records
    assert len(records) == 3
    assert "but read: row 3." in records.notes[0]
    assert 'but read: "tags", "hours".' in records.notes[1]


def test_day_numbers_count_from_1904_where_the_workbook_does():
    content = as_xlsx({"Log": [["date", "site"], [44653, "a"]]})
    content = edited(content, "xl/workbook.xml", "<workbookPr ", '<workbookPr date1904="1" ')
    assert answers(content)[0]["date"] == "2026-04-03"


def test_an_xls_file_tells_that_it_counts_from_1904():
    usual = Path(__file__).with_name("repairs.xls").read_bytes()
    early = usual.replace(bytes.fromhex("2200 0200 0000"), bytes.fromhex("2200 0200 0100"))
    books = [read_workbook(content, "t.xls", None) for content in (usual, early)]
    assert [grid.counts_from_1904 for book in books for grid in book.grids.values()] == [False, True]


def test_zeros_are_kept_in_formats_with_further_parts():
    formats = {"0000;@": "0042", "[$-409]000": "042", "000\\-0000": "0000042", '00" kg"': "42"}

    def write(book):
        for row, code in enumerate(formats, 1):
            book.worksheets()[0].write(row, 0, 42, book.add_format({"num_format": code}))

    assert [each["code"] for each in answers(as_xlsx({"Log": [["code"]]}, write), text=("code",))] == [
        *formats.values()
    ]
