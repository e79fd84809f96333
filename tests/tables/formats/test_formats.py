import gzip
import json
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pytest

from taskorder import TaskorderError
from tests.tables import saving
from tests.tables.saving import ANSWERS, REPAIRS, answers, as_xlsx, reading

OBJECTS = saving.as_objects(REPAIRS)
COLUMNS = {title: cells for title, *cells in zip(*REPAIRS, strict=True)}
FILES = {
    "t.tsv": saving.as_csv(REPAIRS, delimiter="\t"),
    "t.xlsx": as_xlsx({"Log": REPAIRS}),
    "misnamed.csv": as_xlsx({"Log": [[], *([None, *row] for row in REPAIRS)]}),
    "t.xls": Path(__file__).with_name("repairs.xls").read_bytes(),  # REPAIRS, saved with xlwt
    "t.ods": saving.as_ods(REPAIRS),
    "t.parquet": saving.as_parquet(REPAIRS),
    "t.jsonl": saving.as_json_lines(REPAIRS),
    "lines.json.gz": gzip.compress(saving.as_json_lines(REPAIRS)),
    "misnamed.txt": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"count": 3, "items": OBJECTS}),
    "nested.json": json.dumps({"d": {"results": OBJECTS, "links": [{"to": "next"}] * 4}}),
    "wrapped rows.json": json.dumps({"range": "A1", "values": REPAIRS}),
    "carets.txt": saving.as_csv(REPAIRS, delimiter="^"),
    "t.csv.zip": saving.as_zip({"t.csv": saving.as_csv(REPAIRS), "__MACOSX/._t.csv": "x", "README.txt": "x"}),
    "book.zip": saving.as_zip({"in/t.xlsx": as_xlsx({"Log": REPAIRS})}),
    "csv.json": saving.as_csv(REPAIRS),
    "csv.jsonl": saving.as_csv(REPAIRS),
    "json rows.csv": json.dumps(REPAIRS),
    "rows.json": json.dumps(REPAIRS),
    "split.json": json.dumps({"columns": REPAIRS[0], "index": [0, 1, 2], "data": REPAIRS[1:]}),
    "columns.json": json.dumps(COLUMNS),
    "indexed.json": json.dumps({title: dict(enumerate(cells)) for title, cells in COLUMNS.items()}),
    "keyed.json": json.dumps(dict(zip("xyz", OBJECTS, strict=True))),
}


@pytest.mark.parametrize("name", FILES)
def test_the_same_table_in_every_format(name):
    assert answers(FILES[name], name) == ANSWERS


def test_json_keeps_numbers_lists_and_nulls_as_written():
    lines = (
        '{"code": 1.10, "at": {"site": "A|B"}, "tags": [{"id": 7, "name": "a|b"}, "c"], "open": true}\n'
        '{"code": 1.1, "at": null, "tags": null}\n{"code": null, "tags": "d"}'
    )
    assert answers(lines, "t.jsonl", choices=("code",), separator="") == [
        {"code": ["1.10"], "at.site": ["A|B"], "tags": ["a|b", "c"], "open": ["true"]},
        {"code": ["1.1"], "at.site": [], "tags": None, "open": []},
        {"code": None, "at.site": [], "tags": ["d"], "open": []},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 2,,}', "Line 2 of t.json is not valid JSON"),
        ('[{"a": 1}, 2]', "Record 2 of t.json is not an object"),
        ('{"a": 1, "a": 2}', 'the key "a" twice'),
        ('[{"a.b": 1, "a": {"b": 2}}]', '"a.b" twice'),
        ('[["a", "b"], [1]]', "one cell for each column"),
        ('[{"a": "\\ud800"}]', "half a character"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("[]", "is empty"),
        ('// repairs\n[{"a": 1},\n{"a": 2}]', "Line 1 of t.json is not valid JSON"),
    ],
)
def test_bad_json_names_the_cause(content, message):
    with pytest.raises(TaskorderError, match=message):
        reading(content, "t.json")


def test_a_zip_file_with_several_tables_names_them():
    with pytest.raises(TaskorderError, match=r'several files: "a\.csv", "b\.csv"'):
        reading(saving.as_zip({"a.csv": "a", "b.csv": "b"}))


def test_parquet_types_become_text():
    header = ["day", "cost", "share", "tags"]
    rows = [[date(2026, 4, 3), Decimal("1.10"), 3.0, ["a", "b"]], [None, None, float("nan"), None]]
    assert answers(saving.as_parquet([header, *rows]), text=tuple(header[:3])) == [
        {"day": "2026-04-03", "cost": "1.10", "share": "3", "tags": ["a", "b"]},
        {"day": "", "cost": "", "share": "", "tags": []},
    ]


def test_a_spreadsheets_cells_read_as_they_show():
    def formatted(book):
        sheet = book.worksheets()[0]
        sheet.write(1, 5, 42, book.add_format({"num_format": "00000"}))
        for column, cell in enumerate([1.1, 1.125, "5"], 8):
            sheet.write(1, column, cell, book.add_format({"num_format": "0.00"}))
        sheet.write_formula(1, 6, "=NA()", None, "#N/A")
        sheet.write(1, 7, time(7, 30), book.add_format({"num_format": "hh:mm"}))

    row = [date(2026, 4, 3), datetime.fromisoformat("2026-04-03 07:30"), 3.0, 0.1 + 0.2, True]
    [record] = answers(as_xlsx({"Log": [list("abcdefghijk"), row]}, formatted), text=tuple("abcdefghijk"))
    assert list(record.values()) == [
        "2026-04-03",
        "2026-04-03 07:30:00",
        "3",
        "0.3",
        "TRUE",
        "00042",
        "#N/A",
        "07:30:00",
        *("1.10", "1.125", "5"),
    ]


def test_a_cell_merged_over_rows_counts_in_each():
    rows = [["system", "part"], ["", "Seal"], ["", "Shaft"], ["", "Stem"]]
    records = reading(as_xlsx({"Log": rows}, lambda book: book.worksheets()[0].merge_range("A2:A3", "Pump"))).records
    assert [row["system"] for row in records.answers()] == [["Pump"], ["Pump"], []]
    assert "merged" in records.notes[0]


SHEETS = {
    "Cover": [["Repairs"], ["by the night shift"]],
    "2025": REPAIRS,
    "2026": [["Second year"], [title.upper() for title in REPAIRS[0][::-1]], REPAIRS[1][::-1]],
    "Draft": REPAIRS,
    "Parts": [["part", "price"], ["Seal", "cheap"]],
    "Blank": [],
}
BOOK = as_xlsx(SHEETS, lambda book: book.get_worksheet_by_name("Draft").hide())


def test_sheets_with_the_same_columns_are_joined_and_the_rest_are_named():
    read = reading(BOOK, text=("report",))
    assert (list(read.records.answers()), read.sheets) == ([*ANSWERS, ANSWERS[0]], tuple(SHEETS))
    assert read.records.notes == (
        'The sheets "2025", "2026" have the same columns, so they were joined.',
        'Read "2025", "2026", and not "Cover", "Draft", "Parts". Choose another with the option sheet.',
        'Sheet "2026": Skipped above the header: row 1.',
    )


def test_one_sheet_can_be_chosen(read):
    assert list(read(BOOK, sheet="parts").answers()) == [{"part": ["Seal"], "price": ["cheap"]}]
    assert len(read(BOOK, sheet=2026)) == 1
    with pytest.raises(TaskorderError, match='Did you mean "Parts"'):
        read(BOOK, sheet="Prats")


@pytest.mark.parametrize("start", ["", "% A comment, with commas\r\n\n"])
def test_an_arff_file_is_not_read_as_csv(read, start):
    with pytest.raises(TaskorderError, match=r"ARFF file.*taskorder multilabel"):
        read(start + "@RELATION toy\n@attribute a {0,1}\n@attribute b numeric\n@data\n1,2\n0,3\n")
