from taskorder.forms.records import Provenance
from taskorder.workspace import queue, records
from taskorder.workspace.backlog import reviewing
from taskorder.workspace.backlog.reviewing import Verdict
from tests.support.backlog import PARTLY_SURE, WHOLLY_SURE, claim, code, enqueue
from tests.support.entering import CREW, REPAIRS, SYMPTOMS, SYSTEM


def review(workspace, field_id, right=True):
    [(value_ids, group)] = reviewing.groups(workspace, REPAIRS, field_id).items()
    ids = [each.item_id for each in group]
    verdict = Verdict(field_id, value_ids, ids, []) if right else Verdict(field_id, value_ids, [], ids)
    return reviewing.store(workspace, REPAIRS, verdict, "ann")


def test_the_largest_group_comes_first_and_in_it_the_least_sure(workspace):
    enqueue(workspace, "valve,,,", "pump,,,", "pump pump valve,,,", "pump,Motor,,")
    groups = reviewing.groups(workspace, REPAIRS, SYSTEM).values()
    assert [[each.text for each in group] for group in groups] == [["pump pump valve", "pump"], ["valve"]]


def test_a_confirmed_answer_is_not_asked_again(workspace):
    enqueue(workspace, PARTLY_SURE)
    review(workspace, SYSTEM)
    draft = claim(workspace)
    assert (draft.answers[SYSTEM], draft.provenance) == (["Pump"], {SYSTEM: Provenance.PASSED})


def test_a_proposal_that_was_turned_down_is_neither_listed_nor_coded_again(workspace):
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    review(workspace, SYSTEM, right=False)
    code(workspace, saves_unseen=True)
    assert reviewing.groups(workspace, REPAIRS, SYSTEM) == {}
    assert set(claim(workspace).coded) == {SYMPTOMS, CREW}


def test_the_last_blank_saves_the_record_and_undo_puts_it_back(workspace):
    enqueue(workspace, WHOLLY_SURE)
    *_, last = [review(workspace, field_id) for field_id in (SYSTEM, SYMPTOMS, CREW)]
    assert [row.author for row in records.newest(workspace, REPAIRS, records.ENTERED, 9).rows] == ["ann"]
    reviewing.undo(workspace, REPAIRS, last, "ann")
    assert (records.count(workspace, REPAIRS, records.ENTERED), queue.count(workspace, REPAIRS)) == (0, 1)


def test_a_record_that_was_claimed_meanwhile_is_left_to_its_holder(workspace):
    enqueue(workspace, PARTLY_SURE)
    [(value_ids, [listed])] = reviewing.groups(workspace, REPAIRS, SYSTEM).items()
    claim(workspace)
    assert not reviewing.store(workspace, REPAIRS, Verdict(SYSTEM, value_ids, [listed.item_id], []), "bob").confirmed
