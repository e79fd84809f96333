import uuid

import pytest

from taskorder.changes.change import Act
from taskorder.changes.content import Arrival, Origin
from taskorder.changes.task import Standing
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.ui.records import record_history
from taskorder.workspace import forms, importing, models, queue, records
from taskorder.workspace.backlog import proposing, ranking, runs
from taskorder.workspace.changesets import listing, reverting
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Confirmation
from taskorder.workspace.filling.walking import Passing
from tests.support.backlog import PARTLY_SURE, WHOLLY_SURE, claim, code, code_by_hand, enqueue
from tests.support.entering import CREW, PART, REPAIRS, SYMPTOMS, SYSTEM, answer, key_of, latest, reopen, save, shown
from tests.support.exports import file_of, table_of


def passed(workspace, draft, passing=Passing.NONE):
    outlook = walking.look_ahead(walking.assistant_of(workspace, draft), draft, passing, {})
    return {field_id: step.preselected for field_id, step in outlook.passed.items()}


def save_as_the_page_does(workspace, draft):
    posted = [
        Confirmation(uuid.uuid4().hex, at, each, replaces=None if draft.task else each, passed=True)
        for at, each in passed(workspace, draft).items()
    ]
    record_id = save(workspace, drafts.confirm(workspace, key_of(draft), posted))
    return latest(workspace, record_id).content


def the_run(workspace):
    [listed] = listing.newest(workspace, REPAIRS, [Act.CODING], most=9)
    return listed.changeset


@pytest.fixture
def unseen(workspace):
    """The id of a record that was saved with no one looking."""
    enqueue(workspace, WHOLLY_SURE)
    code(workspace, saves_unseen=True)
    [record_id] = records.ids(workspace, REPAIRS, records.SAVED_HERE, 9)
    return record_id


def test_sure_answers_are_passed_and_the_rest_is_left(workspace):
    enqueue(workspace, PARTLY_SURE)
    code(workspace, saves_unseen=True)
    assert passed(workspace, claim(workspace)) == {SYSTEM: ["Pump"], SYMPTOMS: ["leak"]}


def test_a_filled_cell_is_never_touched(workspace):
    enqueue(workspace, "pump leak found today,Valve,,")
    code(workspace)
    draft = claim(workspace)
    assert (shown(draft)[SYSTEM], SYSTEM in passed(workspace, draft)) == (["Valve"], False)


def test_save_confirms_coded_answers_which_check_nothing(workspace):
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    record = save_as_the_page_does(workspace, claim(workspace))
    assert ({record.origin(at) for at in (SYSTEM, SYMPTOMS, CREW)}, record.tested_steps) == ({Origin.PASSED}, ())


def test_a_record_with_a_new_value_is_not_saved_unseen(workspace):
    enqueue(workspace, "pump leak found today,,Sprocket,Red")
    code(workspace, saves_unseen=True)
    assert queue.count(workspace, REPAIRS) == 1


def test_an_unseen_record_is_not_learned_from(workspace, unseen):
    lessons = models.current(workspace, forms.get(workspace, REPAIRS)).suggester.experience.lessons
    assert (lessons, unseen in records.load_with_ids(workspace, REPAIRS, records.LEARNED_FROM)[0]) == ((), False)


def test_an_export_names_the_coded_fields_only_if_there_are_any(workspace, unseen):
    *_, imported, coded = table_of(workspace, REPAIRS, records.EVERY).answers()
    assert (imported["coded automatically"], coded["coded automatically"]) == ([], ["system", "symptoms", "crew"])
    assert len(table_of(workspace, REPAIRS, records.LEARNED_FROM).columns) == 5


def test_reopening_and_saving_makes_an_unseen_record_an_entered_one(workspace, unseen):
    record = save_as_the_page_does(workspace, reopen(workspace, unseen))
    assert (record.arrival, record.coded) == (Arrival.ENTERED, [])


def test_a_record_that_is_claimed_during_the_run_is_left_to_its_holder(workspace, monkeypatch):
    enqueue(workspace, WHOLLY_SURE)
    hold = proposing.with_duplicate_held
    monkeypatch.setattr(proposing, "with_duplicate_held", lambda *given: claim(workspace) and hold(*given))
    code(workspace, saves_unseen=True)
    assert records.count(workspace, REPAIRS, records.SAVED_HERE) == 0


def test_a_correction_counts_against_its_run(workspace, unseen):
    save(workspace, answer(workspace, reopen(workspace, unseen), {CREW: ["Red"]}))
    run = the_run(workspace)
    assert runs.since(forms.get(workspace, REPAIRS).form, run, runs.aftermath(workspace, run)) == (
        "People have since seen 1 of its 3 answers, and corrected 1: crew 1. "
        "That leaves 0% right among those that they saw. The run has missed its 95%."
    )


def test_a_waiting_answer_that_a_person_replaces_counts_against_its_run(workspace):
    enqueue(workspace, WHOLLY_SURE, WHOLLY_SURE)
    code(workspace)
    save_as_the_page_does(workspace, answer(workspace, claim(workspace), {CREW: ["Red"]}))
    found = runs.aftermath(workspace, the_run(workspace))
    assert (found.filled.total(), found.seen, found.corrected) == (6, 3, {CREW: 1})


def test_an_export_keeps_what_was_coded_beside_a_correction(workspace, unseen):
    save(workspace, answer(workspace, reopen(workspace, unseen, "bob"), {CREW: ["Red"]}))
    [row] = table_of(workspace, REPAIRS, records.SAVED_HERE, with_audit=True).answers()
    assert (row["crew"], row["taskorder: crew as coded"], row["taskorder: saved by"]) == (["Red"], "Blue", "bob")
    assert (row["taskorder: coding run"], float(row["taskorder: crew confidence"]) > 0.85) == (
        str(the_run(workspace).id),
        True,
    )


def test_the_columns_of_an_audit_do_not_become_fields(workspace, unseen):
    table = table_of(workspace, REPAIRS, records.SAVED_HERE, with_audit=True)
    content = file_of(workspace, REPAIRS, table)
    importing.add_file(workspace, REPAIRS, importing.File("back.csv", content), ReadOptions())
    assert len(forms.get(workspace, REPAIRS).form.fields) == 5


def test_a_confirmed_answer_still_shows_its_run_after_an_undo(workspace, unseen):
    save_as_the_page_does(workspace, reopen(workspace, unseen))
    reverting.revert(workspace, REPAIRS, the_run(workspace).id, "lead")
    [row] = table_of(workspace, REPAIRS, records.SAVED_HERE, with_audit=True).answers()
    assert (row["taskorder: crew as coded"], row["taskorder: coding run"].endswith("(undone)")) == ("Blue", True)


def test_a_coded_answer_that_no_longer_applies_is_not_passed(workspace):
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: field.with_logic(condition="${system} = 'Pump'"))
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    draft = claim(workspace)
    assert [CREW in passed(workspace, own) for own in (draft, answer(workspace, draft, {SYSTEM: ["Valve"]}))] == [
        True,
        False,
    ]


def test_history_says_what_became_of_each_coded_answer(workspace):
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    save_as_the_page_does(workspace, answer(workspace, claim(workspace), {CREW: ["Red"]}))
    [record_id] = records.ids(workspace, REPAIRS, records.ENTERED, 9)
    events = [row[2:5] for row in record_history.rows(workspace, forms.get(workspace, REPAIRS), record_id)]
    assert ["Corrected crew", "Blue (coded automatically)", "Red"] in events
    assert ["Confirmed system", "Pump (coded automatically)", "Pump"] in events


def test_undoing_puts_an_unseen_record_back_as_it_came(workspace, unseen):
    reverting.revert(workspace, REPAIRS, the_run(workspace).id, "lead")
    draft = claim(workspace)
    assert (passed(workspace, draft), shown(draft)[PART]) == ({}, ["Impeller"])
    assert records.count(workspace, REPAIRS, records.SAVED_HERE) == 0


def test_undoing_keeps_a_record_that_a_person_has_saved_since(workspace, unseen):
    save_as_the_page_does(workspace, reopen(workspace, unseen))
    reverting.revert(workspace, REPAIRS, the_run(workspace).id, "lead")
    assert (records.ids(workspace, REPAIRS, records.ENTERED, 9), queue.count(workspace, REPAIRS)) == ([unseen], 0)


def test_what_teaches_most_can_be_served_first(workspace):
    enqueue(workspace, WHOLLY_SURE, "something odd,,,")
    ranking.rank(workspace, silent, REPAIRS, by_doubt=True)
    assert shown(claim(workspace))[0] == "something odd"


def test_an_assigned_record_is_not_saved_unseen(workspace):
    enqueue(workspace, WHOLLY_SURE)
    [(task, _)] = queue.listed(workspace, REPAIRS, Standing.WAITING, 1)
    queue.assign(workspace, REPAIRS, Standing.WAITING, [task.id], "bob")
    code(workspace, saves_unseen=True)
    assert set(claim(workspace, "bob").coded) == {SYSTEM, SYMPTOMS, CREW}


def test_coded_answers_stay_out_of_a_stored_record_until_it_leaves_the_queue(tickets):
    tickets.add("T-2,,", queue=True)
    code_by_hand(tickets, tickets.number_of("T-2"), {2: (0,)})
    assert tickets.crews()["T-2"] is None


def test_a_coded_answer_in_a_stored_record_is_not_learned_from(tickets):
    tickets.add("T-2,,", queue=True)
    code_by_hand(tickets, tickets.number_of("T-2"), {2: (0,)}, saves_unseen=True)
    learned = records.load(tickets.workspace, tickets.id, records.LEARNED_FROM)
    assert (tickets.crews()["T-2"], learned.columns[2][1]) == ([tickets.form.fields[2].choices.values[0]], None)
