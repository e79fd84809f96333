import codecs
import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from taskorder import TaskorderError
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.forms.spelling import value_key
from taskorder.tables import writing
from taskorder.tables.formats import delimited
from taskorder.tables.formats.formulas import guard, unguard
from taskorder.tables.formats.xlsx_marks import mark_of
from taskorder.tables.grid import Mark
from tests.support.exports import content_of
from tests.tables.formats.test_fuzz import CELLS, SCALE
from tests.tables.saving import REPAIRS, answers, as_csv, as_zip, reading

FORM = Form(
    "f",
    (
        Field(0, "=report", Kind.TEXT),
        Field(1, "tags", Kind.MULTI, choices=Choices(values=("+1", "a|b", "c"))),
        Field(2, "cost", Kind.NUMBER),
    ),
)


def test_csv_has_a_bom_and_no_formula():
    records = Records.from_rows(FORM, [("=A1+K2 relay", (), "-1.5"), ("#N/A", None, "-1+1"), ("@x", (), None)])
    expected = "\ufeff'=report,tags,\"cost\"\r\n'=A1+K2 relay,,-1.5\r\n'#N/A,,'-1+1\r\n'@x,,\r\n"
    assert content_of(records).decode() == expected


def test_json_tells_none_from_not_answered():
    lines = content_of(Records.from_rows(FORM, [("", (), "1"), (None, None, "2")]), ".jsonl").splitlines()
    assert [(row["=report"], row["tags"]) for row in map(json.loads, lines)] == [("", []), (None, None)]


@given(st.text("'=+-@# \ta1"))
def test_guarding_is_undone_exactly(cell):
    assert unguard(guard(cell)) == cell


def written(records, ending):
    return content_of(records, ending), "t" + ending


def read_back(records, ending):
    return answers(*written(records, ending), kinds=tuple((field.name, field.kind) for field in records.form.fields))


TEXTS = st.sampled_from([*CELLS, "_x0041_x0042_", "_x0041\0", "<r>a</r>", "\r", "\ufeff", "sep=;"]) | st.text(
    st.characters(codec="utf-8"), max_size=8
)
LABELS = TEXTS.map(str.strip).filter(value_key)


@st.composite
def any_records(draw, kinds=tuple(Kind), unanswered=False):
    fields, cells = [], []
    for name in draw(st.lists(LABELS.filter(lambda name: name[0] != "\ufeff"), min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(kinds))
        values, cell = (), TEXTS.filter(lambda text: text != "46115")  # a date field reads that as a day
        if kind in (Kind.SINGLE, Kind.MULTI):
            values = tuple(draw(st.lists(LABELS, min_size=1, max_size=5, unique_by=value_key)))
            most = 1 if kind is Kind.SINGLE else draw(st.sampled_from([1, 3]))
            cell = st.lists(st.integers(0, len(values) - 1), max_size=most, unique=True).map(tuple)
        fields.append(Field(len(fields), name, kind, choices=Choices(values=values)))
        cells.append(cell | st.none() if unanswered else cell)
    return Records.from_rows(Form("t", tuple(fields)), draw(st.lists(st.tuples(*cells), max_size=8)))


@settings(max_examples=150 * SCALE)
@given(any_records())
def test_csv_reads_back_exactly(records):
    assert read_back(records, ".csv") == list(records.answers())


@settings(max_examples=25 * SCALE)
@given(any_records())
def test_xlsx_reads_back_exactly(records):
    assert read_back(records, ".xlsx") == list(records.answers())


@settings(max_examples=60 * SCALE)
@given(any_records(unanswered=True))
def test_json_lines_read_back_exactly(records):
    assert read_back(records, ".jsonl") == list(records.answers())


@settings(max_examples=100 * SCALE)
@given(any_records(kinds=(Kind.MULTI,)).filter(len))
def test_lists_read_back_with_no_separator_or_list_of_values(records):
    names = tuple(field.name for field in records.form.fields)
    assert answers(*written(records, ".csv"), choices=names) == list(records.answers())


@settings(max_examples=100 * SCALE)
@given(st.lists(LABELS, min_size=2, max_size=9, unique_by=value_key), st.data())
def test_lists_read_back_with_no_options(values, data):
    picks = st.lists(st.integers(0, len(values) - 1), min_size=1, unique=True).map(tuple)
    cells = [(0, 1), *data.draw(st.lists(picks, max_size=3))]
    records = Records.from_rows(
        Form("t", (Field(0, "x", Kind.MULTI, choices=Choices(values=tuple(values))),)), [[cell] for cell in cells]
    )
    assert answers(*written(records, ".csv")) == list(records.answers())


@pytest.mark.parametrize(
    "reports",
    [["the pump leaks | see the last report"], ["the log says on|off", *(f"pump {n} leaks oil" for n in range(9))]],
)
def test_text_with_a_pipe_stays_text(reports):
    records = Records.from_rows(Form("t", (Field(0, "x", Kind.TEXT),)), [[report] for report in reports])
    assert answers(*written(records, ".csv")) == list(records.answers())


@pytest.mark.parametrize("ending", writing.WRITERS)
@pytest.mark.parametrize("kind", [Kind.SINGLE, Kind.MULTI])
def test_one_value_a_cell_is_not_split_at_its_own_separators(kind, ending):
    values = ("a", "b", "a; b", "b; a")
    records = Records.from_rows(
        Form("t", (Field(0, "x", kind, choices=Choices(values=values)),)), [[(n,)] for n in range(4)] * 3
    )
    assert answers(*written(records, ending)) == read_back(records, ending) == list(records.answers())
    assert answers(*written(records, ending), separator="|") == list(records.answers())


@pytest.mark.parametrize("ending", writing.WRITERS)
def test_records_that_look_like_layout_come_back(ending):
    form = Form("t", tuple(Field(n, name, Kind.TEXT) for n, name in enumerate(["a", "b 1", "b 2"])))
    rows = [("a", "b 1", "b 2"), ("_x0041_x0042_", "_x0041\0", "<r>&</r>"), ("Total", "3", ""), ("", "", "")]
    records = Records.from_rows(form, rows)
    assert read_back(records, ending) == list(records.answers())


def test_an_ordinary_table_comes_out_as_it_went_in():
    last_title = REPAIRS[0][-1].encode()
    expected = codecs.BOM_UTF8 + as_csv(REPAIRS).replace(last_title, b'"%s"' % last_title, 1)
    assert content_of(reading(REPAIRS).records) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["a", "b", "c"], 'a,"b","c"\r\nx,x,x\r\n'),
        (["a", "b", "c", "d, e"], 'a,"b","c","d, e"\r\nx,x,x,x\r\n'),
        (["a", "b"], '"a","b"\r\nx,"x"\r\n'),
        (["a"], '"a"\r\n"x"\r\n'),
    ],
)
def test_plain_rows_are_marked_in_the_header_if_it_has_room(header, expected):
    assert writing.write_rows(Path("t.csv"), header, [["x"] * len(header)]).decode("utf-8-sig") == expected


@pytest.mark.parametrize("header", ['"tags","x"\r\n', '"tags",x\r\n', 'tags,"x"\n', 'tags,"x, y"\r\n'])
def test_other_programs_quotes_are_no_mark(header):
    content = (header + "a; b,1\r\na,1\r\nb,1\r\n").encode("utf-8-sig")
    assert answers(content)[0]["tags"] == ["a", "b"]


def sheet_rows(content):
    return load_workbook(io.BytesIO(content)).get_sheet_by_index(0).to_python()


def test_xlsx_has_real_numbers_and_dates_but_no_formula_or_link():
    form = Form("t", (Field(0, "=a", Kind.TEXT), Field(1, "n", Kind.NUMBER), Field(2, "d", Kind.DATE)))
    rows = [("=A1+K2 relay", "-1.5", "2026-04-03"), ("#N/A", "1.10", "3/4/26"), ("https://a.example\x1b", "+1", "")]
    content = content_of(Records.from_rows(form, rows), ".xlsx")
    assert sheet_rows(content) == [
        ["=a", "n", "d"],
        ["=A1+K2 relay", -1.5, date(2026, 4, 3)],
        ["#N/A", 1.1, "3/4/26"],
        list(rows[2]),
    ]
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert [mark for mark in (b"<f>", b"hyperlink", b"\x1b") if mark in sheet] == []


def test_text_that_looks_like_a_workbooks_own_markup_survives_xlsx():
    records = Records.from_rows(Form("t", (Field(0, "report", Kind.TEXT),)), [["<r>a & <b></r>"]])
    assert sheet_rows(content_of(records, ".xlsx")) == [["report"], ["<r>a & <b></r>"]]


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_plain_rows_keep_their_own_separator(ending):
    content = writing.write_rows(Path("t" + ending), ["tags", "x", "y"], [[tags, 1, 2] for tags in ("a; b", "a", "b")])
    assert answers(content)[0]["tags"] == ["a", "b"]


def test_xlsx_numbers_add_up_and_keep_their_zeros():
    numbers = ["12.50", "12.5", "3.00", "-0.50", "0.0", "100", "100.0", "0.00010"]
    others = ["-0.0", "007", "01.50", "1.", ".50", "0.000010", "1,50"]
    records = Records.from_rows(Form("t", (Field(0, "n", Kind.NUMBER),)), [[cell] for cell in numbers + others])
    assert [row[0] for row in sheet_rows(content_of(records, ".xlsx"))[1:]] == [*map(float, numbers), *others]
    assert read_back(records, ".xlsx") == list(records.answers())


def test_plain_rows_in_each_format():
    text, xlsx, jsonl = (
        writing.write_rows(Path("t" + ending), ["a", "sure"], iter([["@x", -0.25], [None, float("nan")], ["b", 1]]))
        for ending in writing.WRITERS
    )
    assert answers(text, text=("a", "sure")) == [
        {"a": "@x", "sure": "-0.25"},
        {"a": "", "sure": ""},
        {"a": "b", "sure": "1"},
    ]
    assert b"'@x" in text
    assert sheet_rows(xlsx) == [["a", "sure"], ["@x", -0.25], ["", ""], ["b", 1]]
    assert jsonl == b'{"a": "@x", "sure": -0.25}\n{"a": null, "sure": null}\n{"a": "b", "sure": 1}\n'


@pytest.mark.parametrize(
    ("name", "header", "cell", "message"),
    [
        ("t.doc", "ab", "", "End the name with"),
        ("t.jsonl", "aa", "", 'called "a"'),
        pytest.param("t.xlsx", "ab", "x" * 40_000, '"b" in row 2 has more than the 32,767', id="long"),
        pytest.param("t.xlsx", "ab", "\ud800", "half a character", id="half in xlsx"),
        pytest.param("t.csv", "ab", "\ud800", "half a character", id="half in csv"),
    ],
)
def test_what_cannot_be_written_names_the_cause(name, header, cell, message):
    with pytest.raises(TaskorderError, match=message):
        writing.write_rows(Path(name), list(header), [["x", cell]])


@pytest.mark.parametrize("cell", ["-", "--", "+", "+/-", "->", "@", "-5", "-1.234,50 €", "-1e-3"])
def test_a_cell_with_nothing_to_run_gets_no_apostrophe(cell):
    assert guard(cell) == cell


@pytest.mark.parametrize("cell", ["==", "--A1", "-A$1", "-EUR5", "-1+1", "+4930123", "- pump", "@SUM(1)", "\t-", "'--"])
def test_a_cell_that_could_run_or_change_gets_an_apostrophe(cell):
    assert guard(cell) == "'" + cell


def test_the_apostrophes_of_earlier_releases_still_come_off():
    assert answers("a,b\n'--,'-5\n", text=("a", "b")) == [{"a": "--", "b": "-5"}]


def test_plain_rows_can_be_written_without_the_guard():
    content = writing.write_rows(Path("t.csv"), ["=a", "b", "c"], [["=A1", "@x", 1]], guarded=False)
    assert content.decode("utf-8-sig") == '=a,"b","c"\r\n=A1,@x,1\r\n'


@given(st.integers(1, 3).flatmap(lambda n: st.lists(st.lists(st.text('a,"\n', max_size=2), min_size=n, max_size=n))))
def test_another_program_reads_just_the_rows_of_a_marked_csv(rows):
    for mark in Mark:
        assert (
            list(csv.reader(io.StringIO(b"".join(delimited.write(rows, mark)).decode("utf-8-sig"), newline=""))) == rows
        )


def with_a_total_by_openpyxl(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    book.active.append(["Total", None, None, None, 43.5])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def with_a_total_in_place(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    row = b'<row r="5"><c r="E5"><v>43.5</v></c></row></sheetData>'
    return as_zip({name: part.replace(b"</sheetData>", row) for name, part in parts.items()})


@pytest.mark.parametrize("edit", [with_a_total_by_openpyxl, with_a_total_in_place])
def test_an_edited_workbook_is_read_like_any_other(edit):
    assert len(answers(edit(content_of(reading(REPAIRS).records, ".xlsx")))) == 3


def test_an_edited_workbook_of_the_first_release_bears_no_mark():
    content = (Path(__file__).with_name("released_exports") / "all.xlsx").read_bytes()
    assert (mark_of(content), mark_of(with_a_total_by_openpyxl(content))) == (Mark.LITERAL, Mark.NONE)


def test_a_quoted_title_above_another_programs_table_is_no_mark():
    content = '"Repairs"\r\npart;crew\r\nSeal;Red\r\nStem;Red\r\n'.encode("utf-8-sig")
    assert list(answers(content)[0]) == ["part", "crew"]
