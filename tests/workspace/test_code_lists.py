"""A code list in a stored form, through its editions."""

import pytest

from taskorder import TaskorderError
from taskorder.forms import editions
from taskorder.forms.form import Form
from taskorder.tables import code_lists
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile, dump
from taskorder.workspace import forms, importing, lists, models, records
from taskorder.workspace.filling import listings
from taskorder.workspace.importing import File
from taskorder.workspace.updates import exchange
from tests.support.samples import BODY_PARTS, INJURIES

PART = 1
FIRST = code_lists.read_edition(BODY_PARTS.encode(), "2025.csv", [])
SECOND = code_lists.read_edition(
    BODY_PARTS.replace("52,Ankle", "53,Foot and ankle").replace("Skull", "Brain case").encode(), "2026.csv", []
)


@pytest.fixture
def form_id(workspace):
    made = importing.open_file(workspace, File("injuries.csv", INJURIES.encode()), ReadOptions()).stored
    lists.load_edition(workspace, made.id, [PART], FIRST)
    return made.id


def part(workspace, form_id):
    return forms.get(workspace, form_id).form.fields[PART]


def stored_parts(workspace, form_id):
    return [each["part"] for each in records.load(workspace, form_id, records.EVERY).answers()][:3]


def test_a_list_is_stored_whole(workspace, form_id):
    assert editions.edition_of(part(workspace, form_id)) == FIRST


def test_a_new_edition_tells_what_it_would_change(workspace, form_id):
    field = part(workspace, form_id)
    changes = editions.changes(field, SECOND)
    assert ([each.code for each in changes.added], changes.retitled, changes.dropped, changes.unlisted) == (
        ["53"],
        {field.choices.value_id("11"): "Brain case"},
        [field.choices.value_id("52")],
        [],
    )


def test_a_dropped_code_is_retired_and_keeps_its_label(workspace, form_id):
    lists.load_edition(workspace, form_id, [PART], SECOND)
    field = part(workspace, form_id)
    assert list(map(field.choices.caption, field.choices.retired)) == ["44", "52 Ankle"]


def test_a_code_that_an_edition_takes_up_again_comes_back(workspace, form_id):
    for edition in (SECOND, FIRST):
        lists.load_edition(workspace, form_id, [PART], edition)
    field = part(workspace, form_id)
    assert list(map(field.choices.caption, field.choices.retired)) == ["44", "53 Foot and ankle"]


def test_a_table_of_old_and_new_codes_merges_them(workspace, form_id):
    lists.load_edition(workspace, form_id, [PART], SECOND, [("52", "53"), ("11", "11")])
    assert stored_parts(workspace, form_id) == [["11"], ["53"], ["44"]]


@pytest.mark.parametrize("pairs", [[("52", "53"), ("52", "51")], [("11", "12")]], ids=["split", "still listed"])
def test_a_merge_that_would_falsify_records_is_left_out(workspace, form_id, pairs):
    notes = lists.load_edition(workspace, form_id, [PART], SECOND, pairs)
    assert (stored_parts(workspace, form_id), "not merged" in notes[0]) == ([["11"], ["52"], ["44"]], True)


def test_a_failed_load_changes_nothing(workspace, form_id):
    before = forms.get(workspace, form_id)
    with pytest.raises(TaskorderError, match='"99", which is not on the list'):
        lists.load_edition(workspace, form_id, [PART], SECOND, [("52", "99")])
    assert forms.get(workspace, form_id) == before


def test_a_list_travels_in_a_settings_file(workspace, form_id):
    stored = forms.get(workspace, form_id)
    settings = SettingsFile.parse(dump(stored.form, stored.order, ReadOptions()), "form.toml")
    assert settings.applied_to(stored.form) == stored.form
    assert (settings.format, editions.edition_of(settings.applied_to(Form("new", ())).fields[PART])) == (3, FIRST)


def allow_only_the_lowest(workspace, form_id):
    forms.edit_field(workspace, form_id, PART, lambda field: field.with_choices(lowest_only=True))
    return forms.get(workspace, form_id)


def test_only_the_lowest_level_is_suggested_where_a_lead_says_so(workspace, form_id):
    step = models.current(workspace, allow_only_the_lowest(workspace, form_id)).start().suggest("part", k=None)
    assert {each.value for each in step.suggestions} == {"11", "12", "511", "512", "52"}


def test_a_heading_stays_in_the_tree_but_cannot_be_saved(workspace, form_id):
    stored = allow_only_the_lowest(workspace, form_id)
    listed = listings.of_field(workspace, stored, stored.form.fields[PART], None).codes
    assert [each.code for each in listed if not each.is_offered] == ["1", "5", "51"]
    with pytest.raises(TaskorderError, match='"51 Leg" is a heading'):
        exchange.post(workspace, form_id, {"part": "51"}, None, None)


def test_a_listing_tells_what_became_of_codes_that_it_no_longer_offers(workspace, form_id):
    lists.load_edition(workspace, form_id, [PART], SECOND, [("44", "53")])
    stored = forms.get(workspace, form_id)
    listing = listings.of_field(workspace, stored, stored.form.fields[PART], None)
    assert {each.note for each in listing.elsewhere} == {"“44” is now “53 Foot and ankle”.", "“52 Ankle” is retired."}
