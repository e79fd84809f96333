from taskorder.changes.content import Origin
from taskorder.changes.task import Standing
from taskorder.workspace import queue, records
from taskorder.workspace.backlog import reviewing
from taskorder.workspace.backlog.reviewing import Verdict
from taskorder.workspace.changesets import reverting
from tests.support.backlog import PARTLY_SURE, WHOLLY_SURE, claim, code, enqueue
from tests.support.entering import CREW, REPAIRS, SYMPTOMS, SYSTEM, shown


def review(workspace, field_id, right=True):
    [(value_ids, group)] = reviewing.groups(workspace, REPAIRS, field_id, "ann").items()
    ids = [each.task_id for each in group]
    verdict = Verdict(field_id, dict.fromkeys(ids, value_ids), []) if right else Verdict(field_id, {}, ids)
    return reviewing.store(workspace, REPAIRS, verdict, "ann")


def test_the_largest_group_comes_first_and_in_it_the_least_sure(workspace):
    enqueue(workspace, "valve,,,", "pump,,,", "pump pump valve,,,", "pump,Motor,,")
    groups = reviewing.groups(workspace, REPAIRS, SYSTEM, "ann").values()
    assert [[each.text for each in group] for group in groups] == [["pump pump valve", "pump"], ["valve"]]


def test_a_confirmed_answer_is_not_asked_again(workspace):
    enqueue(workspace, PARTLY_SURE)
    review(workspace, SYSTEM)
    draft = claim(workspace)
    assert (shown(draft)[SYSTEM], draft.record.content.origin(SYSTEM)) == (["Pump"], Origin.PASSED)


def test_a_proposal_that_was_turned_down_is_neither_listed_nor_coded_again(workspace):
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    review(workspace, SYSTEM, right=False)
    code(workspace, saves_unseen=True)
    assert reviewing.groups(workspace, REPAIRS, SYSTEM, "ann") == {}
    assert set(claim(workspace).coded) == {SYMPTOMS, CREW}


def test_the_last_blank_saves_the_record_and_undo_puts_it_back(workspace):
    enqueue(workspace, WHOLLY_SURE)
    for field_id in (SYSTEM, SYMPTOMS, CREW):
        review(workspace, field_id)
    assert [row.author for row in records.newest(workspace, REPAIRS, records.ENTERED, 9).rows] == ["ann"]
    reverting.revert(workspace, REPAIRS, reviewing.last_of(workspace, REPAIRS, "ann").changeset.id, "ann")
    assert (records.count(workspace, REPAIRS, records.ENTERED), queue.count(workspace, REPAIRS)) == (0, 1)


def test_a_record_that_was_claimed_meanwhile_is_left_to_its_holder(workspace):
    enqueue(workspace, PARTLY_SURE)
    [(value_ids, [listed])] = reviewing.groups(workspace, REPAIRS, SYSTEM, "ann").items()
    claim(workspace)
    assert not reviewing.store(workspace, REPAIRS, Verdict(SYSTEM, {listed.task_id: value_ids}, []), "bob").confirmed


def assign_all(workspace, person):
    task_ids = [task.id for task, _ in queue.listed(workspace, REPAIRS, Standing.WAITING, 9)]
    queue.assign(workspace, REPAIRS, Standing.WAITING, task_ids, person)


def test_a_record_that_is_assigned_to_another_is_not_listed(workspace):
    enqueue(workspace, PARTLY_SURE)
    assign_all(workspace, "bob")
    assert reviewing.groups(workspace, REPAIRS, SYSTEM, "ann") == {}


def test_a_record_that_is_assigned_to_another_meanwhile_is_left(workspace):
    enqueue(workspace, PARTLY_SURE)
    [(value_ids, [listed])] = reviewing.groups(workspace, REPAIRS, SYSTEM, "ann").items()
    assign_all(workspace, "bob")
    assert not reviewing.store(workspace, REPAIRS, Verdict(SYSTEM, {listed.task_id: value_ids}, []), "ann").confirmed
