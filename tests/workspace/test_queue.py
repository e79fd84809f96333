from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from taskorder import TaskorderError
from taskorder.changes.task import Priority, Standing
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, queue, records
from taskorder.workspace.filling import drafts, saving, walking
from taskorder.workspace.filling.drafts import Key
from taskorder.workspace.importing import File
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, entered, save, shown, submit


def enqueue(workspace, count=1):
    text = "report,system,part,crew\n" + "".join(f"pump {n},Turbine,Impeller,\n" for n in range(count))
    importing.add_file(workspace, REPAIRS, File("q.csv", text.encode()), ReadOptions(), queue=True)


def claim(workspace, name):
    return queue.claim(workspace, Key(REPAIRS, name, name)) and drafts.get(workspace, Key(REPAIRS, name))


def test_only_blanks_are_asked_and_filled_cells_are_evidence(workspace):
    enqueue(workspace)
    assert (
        records.count(workspace, REPAIRS, records.EVERY),
        forms.get(workspace, REPAIRS).form.fields[SYSTEM].choices.value_id("Turbine"),
    ) == (400, None)
    draft = claim(workspace, "ann")
    assert shown(draft) == {REPORT: "pump 0", SYSTEM: ["Turbine"], PART: ["Impeller"]}
    assert walking.as_entry(workspace, draft).suggest("crew").preselected == ["Blue"]
    assert save(workspace, draft) == save(workspace, draft)
    assert (entered(workspace)[0]["system"], queue.count(workspace, REPAIRS, Standing.DONE)) == (["Turbine"], 1)


def test_two_people_never_get_the_same_record(workspace):
    enqueue(workspace, 15)
    with ThreadPoolExecutor(20) as pool:
        taken = [shown(draft)[REPORT] for draft in pool.map(lambda n: claim(workspace, f"p{n}"), range(20)) if draft]
    assert sorted(taken) == sorted(f"pump {n}" for n in range(15))


def test_an_expired_claim_passes_on_with_its_answers_and_makes_one_record(workspace, monkeypatch):
    enqueue(workspace)
    claim(workspace, "ann")
    assert not claim(workspace, "bob")
    monkeypatch.setattr(drafts, "CLAIM_LASTS", timedelta(seconds=-1))
    late = answer(workspace, "ann", {CREW: ["Red"]}, "ann")
    taken = claim(workspace, "bob")
    assert shown(taken)[CREW] == ["Red"]
    with pytest.raises(TaskorderError, match="someone else has taken it"):
        save(workspace, late)
    save(workspace, taken)
    assert len(entered(workspace)) == 1


def test_a_parked_record_waits_with_its_note_until_it_is_put_back(workspace):
    enqueue(workspace)
    claim(workspace, "ann")
    queue.park(workspace, Key(REPAIRS, "ann"), "Ask the night crew")
    [(item, _)] = queue.listed(workspace, REPAIRS, Standing.PARKED, 9)
    assert (item.note, item.holder, claim(workspace, "bob")) == ("Ask the night crew", "ann", False)
    queue.put_back(workspace, REPAIRS, Standing.PARKED, [item.id])
    assert shown(claim(workspace, "bob"))[REPORT] == "pump 0"


def test_a_colleague_cannot_use_a_held_record_by_its_link(workspace):
    enqueue(workspace)
    held = claim(workspace, "ann")
    with pytest.raises(TaskorderError, match="a draft of ann"):
        saving.save(workspace, Key(REPAIRS, held.row.id, "bob"), held.row.revision)
    assert queue.count(workspace, REPAIRS, Standing.CLAIMED) == 1


def test_a_fresh_claim_is_among_its_holders_unfinished_records(workspace):
    enqueue(workspace)
    held = claim(workspace, "ann")
    assert [each.row.id for each in drafts.unfinished(workspace, REPAIRS, "ann")] == [held.row.id]


def test_a_lost_claim_is_known_before_save(workspace, monkeypatch):
    monkeypatch.setattr(drafts, "CLAIM_LASTS", timedelta(seconds=-1))
    enqueue(workspace)
    lost = claim(workspace, "ann")
    assert lost.loss is None
    claim(workspace, "bob")
    assert "someone else has taken it" in drafts.get(workspace, Key(REPAIRS, "ann")).loss


def waiting_ids(workspace):
    return [task.id for task, _ in queue.listed(workspace, REPAIRS, Standing.WAITING, 9)]


def test_a_high_priority_is_handed_out_first(workspace):
    enqueue(workspace, 3)
    queue.prioritise(workspace, REPAIRS, Standing.WAITING, waiting_ids(workspace)[2:], Priority.HIGH)
    assert shown(claim(workspace, "ann"))[REPORT] == "pump 2"


def test_an_assigned_record_goes_to_its_person_alone(workspace):
    enqueue(workspace)
    queue.assign(workspace, REPAIRS, Standing.WAITING, waiting_ids(workspace), "bob")
    assert (claim(workspace, "ann"), shown(claim(workspace, "bob"))[REPORT]) == (False, "pump 0")


def test_a_removed_record_cannot_be_saved_until_it_is_put_back(workspace):
    enqueue(workspace)
    ids = waiting_ids(workspace)
    held = claim(workspace, "ann")
    queue.remove(workspace, REPAIRS, Standing.CLAIMED, ids)
    with pytest.raises(TaskorderError, match="removed from the queue"):
        save(workspace, held)
    queue.put_back(workspace, REPAIRS, Standing.REMOVED, ids)
    assert save(workspace, held)


def test_the_queue_is_searched_by_words_and_values(workspace):
    enqueue(workspace, 3)
    assert [
        record.content.answers[REPORT]
        for _, record in queue.listed(workspace, REPAIRS, Standing.WAITING, 9, "IMPÉLLER 1")
    ] == ["pump 1"]


def held_ids(workspace):
    return [task.id for task, _ in queue.listed(workspace, REPAIRS, Standing.CLAIMED, 9)]


@pytest.fixture(params=["released", "assigned to another"])
def lost(request, workspace):
    """Ann has answered once more after a lead took her record from her."""
    enqueue(workspace)
    held = claim(workspace, "ann")
    if request.param == "released":
        queue.put_back(workspace, REPAIRS, Standing.CLAIMED, held_ids(workspace))
    else:
        queue.assign(workspace, REPAIRS, Standing.CLAIMED, held_ids(workspace), "bob")
    return answer(workspace, held, {CREW: ["Red"]})


def test_a_lost_record_is_told_at_the_next_answer(lost):
    assert "went back to the queue" in saving.obstacle(lost)


def test_an_answer_does_not_win_a_lost_record_back(workspace, lost):
    assert held_ids(workspace) == []


def test_a_lost_record_cannot_be_saved(workspace, lost):
    with pytest.raises(TaskorderError, match="went back to the queue"):
        save(workspace, lost)


def test_what_was_typed_in_a_lost_record_goes_to_its_next_holder(workspace, lost):
    assert shown(claim(workspace, "bob"))[CREW] == ["Red"]


def test_what_was_typed_after_another_took_the_record_can_be_saved_as_a_correction(workspace, lost):
    save(workspace, claim(workspace, "bob"))
    save(workspace, answer(workspace, lost, {SYMPTOMS: ["leak"]}))
    assert [row["symptoms"] for row in entered(workspace)] == [["leak"]]


def test_a_record_from_the_queue_is_listed_after_those_that_were_saved_before_it(workspace):
    enqueue(workspace)
    earlier = submit(workspace, report="typed")
    assert save(workspace, claim(workspace, "ann")) > earlier
