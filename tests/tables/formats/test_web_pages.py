import pytest

from taskorder import TaskorderError
from tests.tables.saving import ANSWERS, REPAIRS, answers


def table(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows) + "</table>"


@pytest.mark.parametrize(
    "page",
    [
        table(REPAIRS),
        f"<!DOCTYPE html><body>{table([['Repairs'], ['All sites']])}{table(REPAIRS)}{table([['Generated today']])}",
        f"<html><table><tr><td>{table(REPAIRS)}</td></tr></table>",
        f"<style>td {{ color: red }}</style>{table(REPAIRS)}".encode("utf-16"),
        f'<?xml version="1.0" encoding="windows-1252"?><html>{table(REPAIRS)}'.encode("cp1252"),
    ],
    ids=["bare", "among others", "inside another", "utf-16", "xhtml"],
)
def test_a_table_in_a_page_reads_as_a_plain_one(page):
    assert answers(page, "export.xls") == ANSWERS


def test_a_cell_reads_as_a_browser_shows_it():
    cell = "oil &amp;\n  <b>wa</b>ter<!-- x -->,<br>then&nbsp;smoke<script>go()</script>"
    assert answers(table([["a", "b"], [cell, "007"]]), text=("a", "b")) == [
        {"a": "oil & water,\nthen smoke", "b": "007"}
    ]


def test_spanning_cells_keep_the_others_in_their_columns():
    page = "<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td>2<td>3<tr><td>5<td>6<tr><td colspan=2>7<td>9</table>"
    rows = [list(each.values()) for each in answers(page, text=("a", "b", "c"))]
    assert rows == [["1", "2", "3"], ["1", "5", "6"], ["7", "", "9"]]


def test_a_table_is_chosen_as_a_sheet():
    assert answers(table(REPAIRS) + table([["a"], ["b"]]), sheet="Table 2") == [{"a": ["b"]}]


def test_a_span_past_the_limit_is_refused():
    with pytest.raises(TaskorderError, match="5,000"):
        answers("<table><tr><td colspan=9000000>a</table>")
