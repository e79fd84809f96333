import json

from hypothesis import given
from hypothesis import strategies as st

from taskorder.form import Field, Form, Kind
from taskorder.records import Records
from taskorder.tables import writing
from taskorder.tables.formulas import guard, unguard
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import read_content

FORM = Form(
    "f",
    (Field(0, "=report", Kind.TEXT), Field(1, "tags", Kind.MULTI, ("+1", "a|b", "c")), Field(2, "cost", Kind.NUMBER)),
)


def test_csv_has_a_bom_and_no_formula():
    records = Records.from_rows(FORM, [("=A1+K2 relay", (), "-1.5"), ("#N/A", None, "-1+1"), ("@x", (), None)])
    expected = "\ufeff'=report,tags,cost\r\n'=A1+K2 relay,,-1.5\r\n'#N/A,,'-1+1\r\n'@x,,\r\n"
    assert writing.to_csv(records).decode() == expected


def test_json_tells_none_from_not_answered():
    lines = writing.to_json_lines(Records.from_rows(FORM, [("", (), "1"), (None, None, "2")])).splitlines()
    assert [(row["=report"], row["tags"]) for row in map(json.loads, lines)] == [("", []), (None, None)]


@given(st.text("'=+-@# \ta1"))
def test_guarding_is_undone_exactly(cell):
    assert unguard(guard(cell)) == cell


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1, max_size=5))
def test_export_then_import_gives_the_same_values(texts):
    records = Records.from_rows(FORM, [(text, (0, 1), "-2.5") for text in texts])
    again = read_content(writing.to_csv(records), "f.csv", ReadOptions(text=("=report", "cost"))).records
    assert list(again.answers()) == list(records.answers())
