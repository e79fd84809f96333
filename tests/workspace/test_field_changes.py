"""A trained form goes on working, and its history stays, when a field is put away or changes between list and typed."""

from dataclasses import replace

import pytest

from taskorder import TaskorderError
from taskorder.api import screens
from taskorder.forms.field import Need, Presence
from taskorder.forms.kinds import Kind
from taskorder.workspace import field_edits, forms, models, records
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Key
from taskorder.workspace.filling.walking import Passing
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, entered, save, submit


def change(workspace, field_id, **settings):
    forms.edit_field(workspace, REPAIRS, field_id, lambda field: replace(field, **settings))


def history(workspace):
    return list(records.load(workspace, REPAIRS, records.EVERY).answers())


def entry_with(workspace, **known):
    return models.current(workspace, forms.get(workspace, REPAIRS)).start(known)


@pytest.mark.parametrize("presence", [Presence.CONTEXT, Presence.HIDDEN, Presence.RETIRED])
def test_a_field_that_is_put_away_is_not_asked_or_required_and_keeps_its_history(workspace, presence):
    submit(workspace, report="pump", system="Pump")
    before = history(workspace)
    answer(workspace, "a", {REPORT: "valve stem"})
    change(workspace, SYSTEM, presence=presence, need=Need.REQUIRED)
    draft = drafts.get(workspace, Key(REPAIRS, "a"))
    assert {step.field for step in walking.as_entry(workspace, draft).proposals()} == {"part", "symptoms", "crew"}
    assert SYSTEM not in screens.screen(workspace, draft, "review", Passing.ALL)["draft"]["steps"]
    save(workspace, draft)
    assert history(workspace)[:-1] == before


@pytest.mark.parametrize(("presence", "guides"), [(Presence.HIDDEN, True), (Presence.RETIRED, False)])
def test_only_a_retired_field_stops_guiding_suggestions(workspace, presence, guides):
    change(workspace, SYSTEM, presence=presence)
    assert (entry_with(workspace, system="Pump").suggest("part") != entry_with(workspace).suggest("part")) is guides


def test_a_parent_cannot_be_retired(workspace):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    with pytest.raises(TaskorderError, match='"part" depends on "system"'):
        change(workspace, SYSTEM, presence=Presence.RETIRED)


def test_a_list_becomes_typed_and_a_list_again(workspace):
    submit(workspace, crew="Red")
    before = history(workspace)
    field_edits.set_kind(workspace, REPAIRS, CREW, Kind.TEXT)
    submit(workspace, report="pump", crew="Night shift")
    assert [each["crew"] for each in entered(workspace)] == ["Red", "Night shift"]
    assert "crew" not in [step.field for step in entry_with(workspace, report="pump").proposals()]
    field_edits.set_kind(workspace, REPAIRS, CREW, Kind.SINGLE)
    assert (history(workspace)[:-1], history(workspace)[-1]["crew"]) == (before, ["Night shift"])
    assert len(entry_with(workspace, report="pump").suggest("crew").suggestions) == 3


def test_an_open_draft_follows_a_change_of_kind(workspace):
    answer(workspace, "a", {REPORT: "odd noise", CREW: ["Red"]})
    field_edits.set_kind(workspace, REPAIRS, REPORT, Kind.SINGLE)
    field_edits.set_kind(workspace, REPAIRS, CREW, Kind.TEXT)
    save(workspace, drafts.get(workspace, Key(REPAIRS, "a")))
    assert [(each["report"], each["crew"]) for each in entered(workspace)] == [(["odd noise"], "Red")]


def test_several_stored_values_never_become_one(workspace):
    field_edits.set_kind(workspace, REPAIRS, SYMPTOMS, Kind.TEXT)
    with pytest.raises(TaskorderError, match="several values"):
        field_edits.set_kind(workspace, REPAIRS, SYMPTOMS, Kind.SINGLE)


def test_a_draft_with_several_values_where_one_is_now_taken_can_be_mended(workspace):
    field_edits.set_kind(workspace, REPAIRS, CREW, Kind.MULTI)
    answer(workspace, "a", {REPORT: "odd noise", CREW: ["Red", "Blue"]})
    field_edits.set_kind(workspace, REPAIRS, CREW, Kind.SINGLE)
    shown = screens.screen(workspace, drafts.get(workspace, Key(REPAIRS, "a")), "review", Passing.NONE)
    assert "takes one value" in shown["draft"]["problems"][CREW]
    save(workspace, answer(workspace, "a", {CREW: ["Blue"]}))
    assert entered(workspace)[0]["crew"] == ["Blue"]


def test_a_refused_edit_stores_nothing_of_it(workspace):
    before = forms.get(workspace, REPAIRS)

    def with_a_parent_and_one_value(field):
        return replace(field, kind=Kind.SINGLE, label="Signs").with_choices(parent=CREW)

    with pytest.raises(TaskorderError, match="several values"):
        field_edits.save(workspace, REPAIRS, SYMPTOMS, with_a_parent_and_one_value)
    assert forms.get(workspace, REPAIRS) == before


@pytest.mark.parametrize("kind", [Kind.DATE, Kind.NUMBER])
def test_words_do_not_become_dates_or_numbers(workspace, kind):
    with pytest.raises(TaskorderError, match="Most stored answers would not fit"):
        field_edits.set_kind(workspace, REPAIRS, PART, kind)
