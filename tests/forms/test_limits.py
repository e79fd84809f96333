"""Every way into a form keeps to the files' limits, so that what it accepts can be exported and read back."""

import pytest

from taskorder import TaskorderError
from taskorder.forms import edits, limits
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.tables import matching
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile
from tests.support.exports import content_of

TEXT = Field(0, "report", Kind.TEXT)
TAGS = Field(1, "tags", Kind.MULTI, choices=Choices(values=("a", "b")))
FORM = Form("log", (TEXT, TAGS))
TOO_LONG = "x" * (limits.MAX_CELL_LENGTH + 1)


def with_settings(values):
    return SettingsFile(fields=[{"name": "tags", "kind": "multi", "values": values}]).applied_to(FORM)


def with_file(values):
    content = "\n".join(["tags", *values]).encode()
    return matching.fitted(matching.read_for(FORM, content, "more.csv", ReadOptions(), False), FORM)


WAYS_TO_ADD_VALUES = {
    "record": lambda values: edits.with_listed(FORM, [None, tuple(values)]),
    "editor": lambda values: edits.with_values(TAGS, values),
    "settings": with_settings,
    "file or queue": with_file,
}


@pytest.mark.parametrize(
    ("field", "given"),
    [(TEXT, TOO_LONG), (TAGS, TOO_LONG), (TAGS, [f"value {number}" for number in range(120_000)])],
    ids=["text", "value", "values"],
)
def test_an_answer_longer_than_a_cell_is_refused(field, given):
    with pytest.raises(TaskorderError, match="more than 1,000,000 characters"):
        field.parse(given)


@pytest.mark.parametrize("way", WAYS_TO_ADD_VALUES)
def test_a_list_does_not_grow_past_the_limit(monkeypatch, way):
    monkeypatch.setattr(limits, "MAX_VALUES", 4)
    WAYS_TO_ADD_VALUES[way](["a", "c", "d"])
    with pytest.raises(TaskorderError, match="more than 4 values"):
        WAYS_TO_ADD_VALUES[way](["c", "d", "e"])


@pytest.mark.parametrize("way", WAYS_TO_ADD_VALUES)
def test_a_value_longer_than_a_cell_joins_no_list(way):
    with pytest.raises(TaskorderError, match="more than 1,000,000 characters"):
        WAYS_TO_ADD_VALUES[way]([TOO_LONG])


def test_a_value_is_not_renamed_to_more_than_a_cell():
    with pytest.raises(TaskorderError, match="more than 1,000,000 characters"):
        edits.renamed(TAGS, 0, TOO_LONG)


def test_a_list_that_is_too_long_already_still_takes_its_own_values(monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 1)
    assert edits.with_listed(FORM, [None, ("b",)]) == (FORM, (None, (1,)))


def test_a_form_has_no_more_fields_than_a_file_has_columns(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    with pytest.raises(TaskorderError, match="at most 2 fields"):
        edits.add_field(FORM, "third", Kind.TEXT)


def test_a_record_longer_than_a_line_is_refused():
    form = Form("wide", tuple(Field(number, f"text {number}", Kind.TEXT) for number in range(6)))
    with pytest.raises(TaskorderError, match="more than 10,000,000 characters"):
        edits.with_listed(form, ['"' * 900_000] * 6)


@pytest.mark.parametrize("ending", [".csv", ".jsonl"])
def test_the_longest_answers_read_back(ending):
    text = TEXT.parse("=" + "x" * (limits.MAX_CELL_LENGTH - 1))
    tags = TAGS.parse("|" + "x" * (limits.MAX_CELL_LENGTH - 5))
    form, cells = edits.with_listed(FORM, [text, tags])
    exported = content_of(Records.from_rows(form, [cells]), ending)
    read = matching.read_for(form, exported, f"log{ending}", ReadOptions(), False)
    assert list(read.answers()) == [{"report": text, "tags": list(tags)}]


def test_xlsx_refuses_a_text_that_a_spreadsheet_would_cut():
    content_of(Records.from_rows(FORM, [("😀" * 16_383 + "x", ())]), ".xlsx")
    with pytest.raises(TaskorderError, match='"report" in row 2 has more than the 32,767'):
        content_of(Records.from_rows(FORM, [("😀" * 16_384, ())]), ".xlsx")
