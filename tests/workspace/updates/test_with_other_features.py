"""Records with an id, where they meet conditions, review in bulk and changes of kind."""

from dataclasses import replace

import pytest

from taskorder.api import screens
from taskorder.changes.task import Standing
from taskorder.errors import InputError
from taskorder.forms.kinds import Kind
from taskorder.workspace import field_edits, forms, queue
from taskorder.workspace.backlog import reviewing
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.filling.walking import Passing
from taskorder.workspace.updates import exchange
from tests.support.backlog import code_by_hand
from tests.support.entering import shown
from tests.support.tickets import CREW, SITE, TICKET


def change_crew(tickets, condition, closed=False):
    forms.edit_field(
        tickets.workspace,
        tickets.id,
        CREW,
        lambda field: field.with_logic(condition=condition).with_choices(closed=closed),
    )


def make_crew(tickets, kind):
    field_edits.set_kind(tickets.workspace, tickets.id, CREW, kind)


def queued(tickets, row):
    tickets.add(row, queue=True)
    return queue.listed(tickets.workspace, tickets.id, Standing.WAITING, 1)[0].task


def test_a_queued_row_clears_the_answer_whose_condition_it_closes(tickets):
    change_crew(tickets, condition="${site} != 'N'")
    tickets.add("T-20,,Red")
    queued(tickets, "T-20,,")
    tickets.save(tickets.claim(), {SITE: ["N"]})
    assert tickets.crews()["T-20"] is None


def test_a_correction_outlasts_an_earlier_review_in_bulk(tickets):
    tickets.add("T-20,,")
    red = forms.get(tickets.workspace, tickets.id).form.fields[CREW].choices.value_id("Red")
    verdict = reviewing.Verdict(CREW, {queued(tickets, "T-20,,").id: (red,)}, [])
    reviewing.store(tickets.workspace, tickets.id, verdict, None)
    tickets.correct("T-20", ["Blue"])
    tickets.save(tickets.claim(), {SITE: ["N"]})
    assert tickets.crews()["T-20"] == ["Blue"]


def test_an_earlier_holders_answer_overwrites_no_correction_unseen(tickets):
    tickets.add("T-20,,")
    item = queued(tickets, "T-20,,")
    drafts.confirm(tickets.workspace, Key(tickets.id, tickets.claim().row.id), [Confirmation("a", CREW, ["Red"])])
    queue.put_back(tickets.workspace, tickets.id, Standing.CLAIMED, [item.id])
    tickets.correct("T-20", ["Blue"])
    draft = tickets.claim()
    assert [shown(draft, {CREW: side})[CREW] for side in draft.conflicts[CREW]] == [["Blue"], ["Red"]]
    tickets.save(replace(draft, answers={CREW: draft.conflicts[CREW].standing}), {CREW: ["Red"]})
    assert tickets.crews()["T-20"] == ["Red"]


def test_a_put_is_checked_though_it_leaves_out_what_the_condition_reads(tickets):
    change_crew(tickets, condition="${site} = 'S'", closed=True)
    with pytest.raises(InputError, match="only listed values"):
        exchange.put(tickets.workspace, tickets.id, "T-1", {"crew": "Green"}, None)


def test_a_conflict_from_before_its_field_became_a_list_can_be_taken(tickets):
    make_crew(tickets, Kind.TEXT)
    tickets.correct("T-1", "Red")
    tickets.add("T-1,S,Green")
    make_crew(tickets, Kind.SINGLE)
    tickets.settle(takes_imported=True)
    assert tickets.crews()["T-1"] == ["Green"]


def test_undoing_brings_back_a_text_from_before_its_field_became_a_list(tickets):
    make_crew(tickets, Kind.TEXT)
    tickets.add("T-1,S,Green")
    tickets.add("T-1,S,Red")
    make_crew(tickets, Kind.SINGLE)
    tickets.undo()
    assert tickets.crews()["T-1"] == ["Green"]


@pytest.mark.parametrize("kind", [Kind.TEXT, Kind.SINGLE])
def test_a_coded_answer_that_no_longer_fits_its_fields_kind_is_not_passed(tickets, kind):
    make_crew(tickets, Kind.MULTI)
    item = queued(tickets, "T-20,N,")
    code_by_hand(tickets, item.record_id, {CREW: (0, 1)})
    make_crew(tickets, kind)
    assert screens.screen(tickets.workspace, tickets.claim(), "resume", Passing.NONE)["draft"]["passed"] == {}


@pytest.mark.parametrize(
    ("corrected", "typed", "is_taken"),
    [(None, "T-1", True), (None, "T-99", False), ("T-2", "T-1", True), ("T-1", "T-1 ", False)],
)
def test_an_id_in_use_is_named_as_soon_as_it_is_typed(tickets, corrected, typed, is_taken):
    draft = tickets.open(corrected)
    key = Key(tickets.id, draft.row.id, None, draft.row.record_id)
    draft = drafts.confirm(tickets.workspace, key, [Confirmation("a", TICKET, typed, replaces=corrected)])
    problems = screens.screen(tickets.workspace, draft, "next", Passing.NONE)["draft"]["problems"]
    notice = f'Record {tickets.number_of("T-1")} has the id "T-1" already. Give another id, or change that record.'
    notice += " If two records may share it, a lead can make this field a text."
    assert problems == ({TICKET: notice} if is_taken else {})


def test_a_put_of_an_answer_that_does_not_apply_is_refused(tickets):
    change_crew(tickets, condition="${site} = 'elsewhere'")
    with pytest.raises(InputError, match="does not apply"):
        exchange.put(tickets.workspace, tickets.id, "T-new", {"site": "S", "crew": "Red"}, None)
