"""What a lead can decide about fields and their lists, as a person filling the form meets it."""

from dataclasses import replace

import pytest

from taskorder import TaskorderError
from taskorder.api import screens
from taskorder.forms import edits
from taskorder.forms.field import Need
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile, dump
from taskorder.workspace import field_edits, forms, importing, lists, models, records
from taskorder.workspace.filling import drafts, suggestions, walking
from taskorder.workspace.filling.drafts import Key
from taskorder.workspace.updates import exchange
from tests.support.entering import (
    CREW,
    PART,
    REPAIRS,
    REPORT,
    SYMPTOMS,
    SYSTEM,
    answer,
    entered,
    reopen,
    save,
    shown,
    submit,
)


def change(workspace, field_id, closed=False, **settings):
    forms.edit_field(workspace, REPAIRS, field_id, lambda field: replace(field, **settings).with_choices(closed=closed))


def offered(workspace, field, **known):
    step = models.current(workspace, forms.get(workspace, REPAIRS)).start(known).suggest(field, k=None)
    return {each.value: each.probability for each in step.suggestions}


def test_a_retired_value_leaves_the_suggestions_and_stays_on_records(workspace):
    record_id = submit(workspace, system="Pump")
    forms.edit_field(workspace, REPAIRS, SYSTEM, lambda field: edits.retired(field, [field.choices.value_id("Pump")]))
    assert set(offered(workspace, "system", report="pump")) == {"Valve", "Motor"}
    with pytest.raises(TaskorderError, match="retired"):
        submit(workspace, system="pump")
    save(workspace, answer(workspace, reopen(workspace, record_id, None), {CREW: ["Red"]}))
    assert (entered(workspace)[0]["system"], entered(workspace)[0]["crew"]) == (["Pump"], ["Red"])


def test_a_merge_joins_records_and_probabilities_and_can_be_undone(workspace):
    submit(workspace, symptoms=["heat", "smoke"])
    heat, smoke = map(forms.get(workspace, REPAIRS).form.fields[SYMPTOMS].choices.value_id, ["heat", "smoke"])
    forms.edit(workspace, REPAIRS, lambda form: edits.merge(form, SYMPTOMS, [heat], smoke))
    assert entered(workspace)[0]["symptoms"] == ["smoke"]
    assert (chances := offered(workspace, "symptoms", report="heat"))["smoke"] > 0.5
    assert "heat" not in chances
    forms.edit(workspace, REPAIRS, lambda form: edits.restored(form, SYMPTOMS, [heat]))
    assert entered(workspace)[0]["symptoms"] == ["heat", "smoke"]


def test_a_rename_never_makes_two_values_alike(workspace):
    with pytest.raises(TaskorderError, match="merge them"):
        forms.edit_field(
            workspace, REPAIRS, CREW, lambda field: edits.renamed(field, field.choices.value_id("Red"), "BLUE")
        )


@pytest.mark.parametrize(
    ("settings", "refused", "accepted"),
    [
        ({"need": Need.REQUIRED}, [None, []], ["Red"]),
        ({"need": Need.REQUIRED_IF_APPLICABLE}, [None], []),
        ({"closed": True}, [["Green"]], ["red"]),
    ],
)
def test_save_waits_for_a_valid_answer_and_loses_nothing(workspace, settings, refused, accepted):
    change(workspace, CREW, **settings)
    answer(workspace, "a", {REPORT: "pump"})
    for given in refused:
        with pytest.raises(TaskorderError, match='"crew"'):
            save(workspace, answer(workspace, "a", {CREW: given}))
    save(workspace, answer(workspace, "a", {CREW: accepted}))
    assert [row["report"] for row in entered(workspace)] == ["pump"]


def test_added_fields_are_asked_and_checked_even_in_open_drafts(workspace):
    answer(workspace, "a", {SYSTEM: [], PART: [], SYMPTOMS: [], CREW: []})
    for name, kind in (("shift", Kind.SINGLE), ("day", Kind.DATE), ("hours", Kind.NUMBER)):
        forms.edit(workspace, REPAIRS, lambda form, name=name, kind=kind: edits.add_field(form, name, kind, ["Night"]))
    assert walking.as_entry(workspace, drafts.get(workspace, Key(REPAIRS, "a"))).next().suggestions[0].value == "Night"
    with pytest.raises(TaskorderError, match=r"takes a date.*takes a number"):
        submit(workspace, day="2026-02-30", hours="two")
    submit(workspace, day="2026-02-28", hours=2.5)
    assert [row["hours"] for row in records.load(workspace, REPAIRS, records.EVERY).answers()][-2:] == [None, "2.5"]


def test_a_dependent_list_is_proposed_narrowed_and_asked_after_its_parent(workspace):
    assert [(each.parent, each.child) for each in lists.proposals(workspace, forms.get(workspace, REPAIRS))] == [
        (SYSTEM, PART)
    ]
    forms.set_order(workspace, REPAIRS, [PART, CREW, SYSTEM, SYMPTOMS])
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    assert forms.get(workspace, REPAIRS).order == [CREW, SYSTEM, PART, SYMPTOMS]
    submit(workspace, system="Pump", part="Casing")
    assert set(offered(workspace, "part", system="Valve")) == {"Stem", "Gasket"}
    assert "Casing" in offered(workspace, "part", system="Pump")


def test_changing_a_parent_reopens_only_what_no_longer_fits_at_any_depth(workspace):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    field_edits.set_parent(workspace, REPAIRS, CREW, PART)

    def next_after(answers):
        step = walking.as_entry(workspace, answer(workspace, "a", answers)).next()
        return step and step.field

    assert next_after({SYSTEM: ["Pump"], PART: ["Impeller"], CREW: ["Blue"], SYMPTOMS: []}) is None
    assert next_after({SYSTEM: ["Valve"]}) == "part"
    with pytest.raises(TaskorderError, match='"part" does not fit'):
        save(workspace, draft := drafts.get(workspace, Key(REPAIRS, "a")))
    assert shown(draft)[PART] == ["Impeller"]
    assert next_after({SYSTEM: ["Pump"]}) is None
    assert next_after({SYSTEM: ["Valve"], PART: ["Gasket"]}) is None  # Blue does gaskets too
    assert next_after({PART: ["Stem"]}) == "crew"


def test_an_answer_carries_over_from_ones_own_previous_record(workspace):
    change(workspace, CREW, carry_over=True)
    for author, crew in (("ann", "Red"), ("bob", "Blue")):
        save(workspace, answer(workspace, author, {CREW: [crew]}, author))
    fresh = drafts.get(workspace, Key(REPAIRS, "new", "ann"))
    assert (shown(fresh, suggestions.carried(workspace, fresh)), fresh.answers) == ({CREW: ["Red"]}, {})


def test_a_form_without_history_suggests_what_was_used_most(workspace):
    stored = importing.create_empty(
        workspace, edits.add_field(Form("fresh", ()), "site", Kind.SINGLE, ["North", "South"])
    )
    assert models.current(workspace, stored).start().next().preselected == []
    for site in ("South", "South", "East"):
        exchange.post(workspace, stored.id, {"site": site}, None, None)
    step = models.current(workspace, forms.get(workspace, stored.id)).start().next()
    assert ([each.value for each in step.suggestions], step.preselected) == (["South", "East", "North"], ["South"])


def crew(workspace):
    return forms.get(workspace, REPAIRS).form.fields[CREW]


def rename_red(workspace):
    forms.edit_field(
        workspace, REPAIRS, CREW, lambda field: edits.renamed(field, field.choices.value_id("Red"), "Crimson")
    )


def settings_of(workspace):
    stored = forms.get(workspace, REPAIRS)
    return SettingsFile.parse(dump(stored.form, stored.order, ReadOptions()), "form.toml")


def add_crew(workspace, name):
    return importing.add_file(
        workspace, REPAIRS, importing.File("more.csv", f"report,crew\nx,{name}".encode()), ReadOptions()
    )


def test_an_old_name_in_a_file_is_the_renamed_value(workspace):
    rename_red(workspace)
    add_crew(workspace, "red")
    assert set(crew(workspace).choices.values) == {"Crimson", "Blue"}


def test_an_old_name_in_settings_is_the_renamed_value(workspace):
    earlier = settings_of(workspace)
    rename_red(workspace)
    forms.edit(workspace, REPAIRS, earlier.applied_to)
    assert set(crew(workspace).choices.values) == {"Crimson", "Blue"}


def test_settings_carry_a_renaming_to_another_form(workspace):
    earlier = forms.get(workspace, REPAIRS).form
    rename_red(workspace)
    assert settings_of(workspace).applied_to(earlier).fields[CREW] == crew(workspace)


def test_an_import_keeps_what_a_closed_list_lacks_without_offering_it(workspace):
    change(workspace, CREW, closed=True)
    done = add_crew(workspace, "Green")
    *_, last = records.load(workspace, REPAIRS, records.EVERY).answers()
    assert (last["crew"], set(offered(workspace, "crew"))) == (["Green"], {"Red", "Blue"})
    assert 'closed list, and lacks "Green"' in done.report.notes[-1]


def test_correcting_only_the_text_leaves_a_merge_undoable(workspace):
    record_id = submit(workspace, report="pmup", crew="Red")
    red, blue = map(crew(workspace).choices.value_id, ["Red", "Blue"])
    forms.edit(workspace, REPAIRS, lambda form: edits.merge(form, CREW, [red], blue))
    save(workspace, answer(workspace, reopen(workspace, record_id, None), {REPORT: "pump"}))
    forms.edit(workspace, REPAIRS, lambda form: edits.restored(form, CREW, [red]))
    assert entered(workspace)[0]["crew"] == ["Red"]


@pytest.mark.parametrize("merged_first", [False, True])
def test_bringing_back_a_parent_parts_what_its_merge_joined(workspace, merged_first):
    pump, valve = map(forms.get(workspace, REPAIRS).form.fields[SYSTEM].choices.value_id, ["Pump", "Valve"])
    steps = [
        lambda: field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM),
        lambda: forms.edit(workspace, REPAIRS, lambda form: edits.merge(form, SYSTEM, [pump], valve)),
    ]
    for step in reversed(steps) if merged_first else steps:
        step()
    assert "Impeller" in offered(workspace, "part", system="Valve")
    forms.edit(workspace, REPAIRS, lambda form: edits.restored(form, SYSTEM, [pump]))
    assert set(offered(workspace, "part", system="Valve")) == {"Stem", "Gasket"}


def test_a_required_list_with_nothing_under_its_parent_is_not_asked_or_missed(workspace):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    change(workspace, PART, need=Need.REQUIRED, closed=True)
    forms.edit_field(workspace, REPAIRS, SYSTEM, lambda field: edits.with_values(field, ["Boiler"]))
    assert (
        walking.as_entry(workspace, answer(workspace, "a", {SYSTEM: ["Boiler"], SYMPTOMS: [], CREW: []})).next() is None
    )
    submit(workspace, system="Boiler")
    assert entered(workspace)[0]["part"] is None


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda form: edits.with_new_values(edits.retired(form.fields[CREW], [0, 1]), ["red"]), "is retired"),
        (lambda form: edits.with_new_values(form.fields[CREW], ["red"]), "has these values already"),
        (lambda form: edits.merge(form, CREW, [0], 0), "into itself"),
        (lambda form: edits.add_field(form, "Crew", Kind.TEXT), 'there is "crew" already'),
    ],
)
def test_an_edit_that_would_do_nothing_or_confuse_is_refused(workspace, edit, message):
    with pytest.raises(TaskorderError, match=message):
        edit(forms.get(workspace, REPAIRS).form)


def test_uses_leave_out_a_record_once_it_is_deleted(workspace):
    def uses():
        return lists.uses(workspace, forms.get(workspace, REPAIRS), crew(workspace)).total()

    before = uses()
    records.set_deleted(workspace, REPAIRS, records.with_ids(workspace, REPAIRS, [1]).rows[0], True, None)
    assert uses() == before - 1


def test_the_review_remarks_on_another_parents_value_in_an_open_list(workspace):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    answer(workspace, "a", {SYSTEM: ["Pump"]})
    screen = screens.screen(workspace, answer(workspace, "a", {PART: ["Stem"]}), "review", walking.Passing.NONE)
    assert screen["review"]["strays"] == {PART: "“Stem” goes with another “system”: Valve."}
