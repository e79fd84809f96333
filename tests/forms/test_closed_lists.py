"""A closed list offers what its code list has, and not what only past records have."""

import pytest

import taskorder
from taskorder.forms import editions, edits, flat
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.form import Form
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile, dump

ROWS = "text,industry\n" + "grows wheat,111\nkeeps cows,112\nsaws logs,321\n" * 4
CLOSED = '[[fields]]\nname = "industry"\nkind = "single"\nclosed = true\n'
CODE_LIST = '[fields.code_list]\nname = "list"\ncodes = [{code = "111"}, {code = "112"}]'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "records.csv").write_text(ROWS)
    return lambda **options: taskorder.read_records(tmp_path / "records.csv", text=["text"], **options)


@pytest.fixture
def records(read, tmp_path):
    (tmp_path / "list.csv").write_text("code,title\n111,Crops\n112,Animals\n")
    return read(codes={"industry": tmp_path / "list.csv"})


@pytest.fixture
def field(records):
    return records.form.field("industry")


def offered(field):
    return {field.choices.values[value_id] for value_id in field.choices.on_offer}


def edition(*codes):
    return Edition("next", tuple(map(Code, codes)))


def test_a_new_record_cannot_have_a_code_of_history_alone(field):
    assert "retired" in field.problem(field.parse("321"))


def test_history_keeps_its_code(records):
    assert list(records.answers())[2]["industry"] == ["321"]


def test_the_note_says_that_history_keeps_it(records):
    assert any('lacks "321". The records keep them' in note for note in records.notes)


def test_it_is_not_suggested(records):
    step = taskorder.train(records, model="most-frequent").start({"text": "saws logs"}).suggest("industry", k=None)
    assert {suggestion.value for suggestion in step.suggestions} == {"111", "112"}


def test_an_entry_takes_it_all_the_same(records):
    entry = taskorder.train(records, model="most-frequent").start()
    entry.answer("industry", "321")
    assert entry.values["industry"] == ["321"]


@pytest.mark.parametrize("code", ["321", "999"])
def test_a_lead_can_add_a_code(field, code):
    assert offered(edits.with_new_values(field, [code])) == {"111", "112", code}


def test_a_lead_can_bring_it_back(records, field):
    assert "321" in offered(edits.restored(records.form, field.id, field.choices.retired).field("industry"))


def test_a_code_that_a_lead_added_outlasts_an_edition(field):
    added = edits.with_new_values(field, ["999"])
    assert offered(editions.with_edition(added, edition("111"), closed=True)) == {"111", "999"}


def test_an_edition_that_lists_it_offers_it(field):
    assert offered(editions.with_edition(field, edition("111", "321"), closed=True)) == {"111", "321"}


@pytest.mark.parametrize(("closed", "expected"), [(False, {"111", "112", "321"}), (True, {"111"})])
def test_only_a_closed_list_keeps_history_out(read, closed, expected):
    loaded = editions.with_edition(read().form.field("industry"), edition("111"))
    assert offered(loaded.with_choices(closed=closed)) == expected


def test_a_form_of_an_earlier_format_is_mended(records):
    stored = flat.dump(records.form)
    stored["fields"][1]["retired"] = []
    del stored["fields"][1]["extras"]
    assert offered(flat.load(Form, stored).field("industry")) == {"111", "112"}


@pytest.mark.parametrize(
    "settings",
    [CLOSED + CODE_LIST, CLOSED + 'values = ["111", "112"]', f'format = 2\n{CLOSED}values = ["321"]\n{CODE_LIST}'],
)
def test_a_settings_file_closes_a_list_to_history(read, settings):
    applied = SettingsFile.parse(settings.encode(), "form.toml").applied_to_records(read())
    assert offered(applied.form.field("industry")) == {"111", "112"}


def test_a_settings_file_carries_a_code_that_a_lead_added(records, field):
    content = dump(records.form.with_field(edits.with_new_values(field, ["999"])), [1], ReadOptions())
    form = SettingsFile.parse(content, "form.toml").applied_to(Form("new", ()))
    assert offered(form.field("industry")) == {"111", "112", "999"}
