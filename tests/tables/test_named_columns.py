"""The options that name the id, the date, numbers and the header."""

import json

import pytest
from click.testing import CliRunner

from taskorder import TaskorderError, read_records
from taskorder.cli.inspecting import inspect
from taskorder.forms import flat
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import read_content
from taskorder.tables.settings_file import SettingsFile, dump
from tests.tables.saving import REPAIRS, answers, as_csv, as_xlsx, reading

HEADER = ["serial", "ticket", "due", "opened", "crew"]
TICKETS = [
    HEADER,
    *([f"S{n}", f"T{n}", f"2026-05-{n}" if n > 25 else "n/a", f"2026-04-{n}", n % 2] for n in range(10, 30)),
]


def through_settings(rows, written, **options):
    settings = SettingsFile.parse(written, "form.toml")
    records = reading(rows, **vars(settings.read_options(ReadOptions(**options)))).records
    return settings.applied_to_records(records)


def test_the_fullest_date_orders_the_records():
    assert reading(TICKETS).records.dated_by() == "opened"


def test_a_blank_does_not_unseat_the_first_date():
    rows = [["opened", "changed"], ["", "2026-05-01"], *([f"2026-04-{n:02}", "2026-05-02"] for n in range(1, 31))]
    assert reading(rows).records.dated_by() == "opened"


def test_a_form_that_was_stored_without_a_named_date_keeps_its_first():
    stored = flat.dump(reading(TICKETS).records.form)
    for field in stored["fields"]:
        del field["dates_records"]
    assert flat.load(Form, stored).date_field.name == "due"


def test_a_named_date_that_most_records_lack_orders_nothing():
    records = reading(TICKETS, date="due").records
    assert (records.form.date_field.name, records.dated_by()) == ("due", None)


def test_a_named_id_is_the_only_one():
    fields = reading(TICKETS, id="ticket").records.form.fields
    assert [field.name for field in fields if field.kind is Kind.ID] == ["ticket"]


def test_read_records_takes_the_options(tmp_path):
    (tmp_path / "t.csv").write_bytes(as_csv(TICKETS[1:]))
    form = read_records(tmp_path / "t.csv", header="none", id="column 2", date="column 4", numbers="column 5").form
    assert [field.kind for field in form.fields] == ["text", "id", "date", "date", "number"]


def test_inspect_takes_the_options_and_names_the_date(tmp_path):
    (tmp_path / "t.csv").write_bytes(as_csv([list("abcde"), *TICKETS]))
    flags = ["--header", "2", "--id", "ticket", "--date", "opened", "--numbers", "crew", "--json"]
    report = json.loads(CliRunner().invoke(inspect, [str(tmp_path / "t.csv"), *flags]).stdout)
    assert (report["rows"], report["dated_by"], report["fields"][4]["kind"]) == (20, "opened", "number")


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_xlsx({"Log": rows})])
def test_the_header_is_counted_with_blank_rows(save):
    assert answers(save([[], list("abcde"), [], *REPAIRS]), header=4) == answers(REPAIRS)


def test_columns_without_a_header_are_not_gathered():
    assert list(answers("a,b\nb,\nc,a\n", header="none")[0]) == ["column 1", "column 2"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TICKETS, {"header": 0}, "number of a row, from 1"),
        (TICKETS, {"header": "first"}, "number of a row, from 1"),
        (TICKETS, {"header": 10**30}, "a row from 1 to 21"),
        (TICKETS, {"id": "tiket"}, 'Did you mean "ticket"'),
        (TICKETS, {"id": "crew", "numbers": ("crew",)}, "Keep it in one"),
        (TICKETS, {"date": "serial"}, '"S10", .* are no dates'),
        ("a,b\nc,d,e\nf,g\n", {"header": "none"}, "Row 2 .* most rows have 2"),
    ],
)
def test_a_wrong_option_names_its_cause(content, options, message):
    with pytest.raises(TaskorderError, match=message):
        reading(content, **options)


def test_a_settings_file_takes_the_options():
    written = b'[reading]\nheader = "none"\nid = "column 2"\ndate = "column 3"\nnumbers = ["column 5"]'
    form = through_settings([[*row, "north"] for row in TICKETS[1:]], written).form
    assert [field.kind for field in form.fields] == ["text", "id", "date", "date", "number", "single"]
    assert form.date_field.name == "column 3"


def test_a_settings_file_keeps_the_date():
    written = dump(reading(TICKETS).records.form, [], ReadOptions())
    assert through_settings(TICKETS, written).form.date_field.name == "opened"


def test_an_option_overrules_the_date_of_a_settings_file():
    assert through_settings(TICKETS, b'[reading]\ndate = "opened"', date="due").form.date_field.name == "due"


def test_a_settings_file_of_the_first_format_keeps_its_first_date():
    written = b'format = 1\n[[fields]]\nname = "due"\nkind = "date"\n[[fields]]\nname = "opened"\nkind = "date"'
    assert through_settings(TICKETS, written).form.date_field.name == "due"


CODED = [["ticket", "site"], *([f"WO-{number}", "north"] for number in range(9))]
WITH_ID = b'[[fields]]\nname = "ticket"\nkind = "id"\n'


def id_field_with(settings, **options):
    parsed = SettingsFile.parse(settings, "form.toml")
    read = read_content(as_csv(CODED), "t.csv", parsed.read_options(ReadOptions(**options)))
    return parsed.applied_to_records(read.records).form.id_field


def test_id_none_leaves_no_id():
    assert reading(CODED, id="none").records.form.id_field is None


def test_a_column_named_none_can_be_the_id():
    assert reading([["none", "site"], *CODED[1:]], id="none").records.form.id_field.name == "none"


def test_id_none_overrules_a_settings_file():
    assert id_field_with(WITH_ID, id="none") is None


def test_a_settings_file_can_say_id_none():
    assert id_field_with(b'[reading]\nid = "none"') is None


def test_a_named_id_overrules_id_none_in_a_settings_file():
    assert id_field_with(b'[reading]\nid = "none"', id="ticket").name == "ticket"


def test_id_none_is_written_to_a_settings_file():
    content = dump(reading(CODED, id="none").records.form, [1], ReadOptions(id="none"))
    assert SettingsFile.parse(content, "form.toml").read_options(ReadOptions()).id == "none"
