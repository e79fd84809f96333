"""Short stories in which two sources, or a source and an undo, meet in one record."""

import pytest

from taskorder.changes.change import Act
from taskorder.errors import ConflictError, InputError
from taskorder.workspace import queue
from taskorder.workspace.backlog import coding, proposing
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Key
from tests.support.faults import Faults


@pytest.fixture
def faults(workspace):
    return Faults(workspace)


@pytest.mark.parametrize("wrong", [{"hours": "9"}, {"state": "lost"}, {"site": "S", "crew": "Red"}])
def test_a_put_cannot_finish_a_queued_record_that_breaks_a_rule(faults, wrong):
    faults.enqueue({"ticket": "T-1"} | wrong)
    with pytest.raises(InputError):
        faults.put("T-1", **wrong)


def test_a_closed_list_does_not_offer_a_queue_rows_value_once_a_file_finishes_the_record(faults):
    faults.enqueue({"ticket": "T-1", "state": "lost"})
    faults.add({"ticket": "T-1", "report": "leak"})
    assert faults.offered("state") == {"open", "fixed"}


def test_an_answer_that_was_changed_and_changed_back_still_meets_the_old_one_from_outside(faults):
    faults.put("T-1", hours="1")
    for hours in "213":
        faults.correct("T-1", hours=hours)
    assert faults.put("T-1", hours="1").conflicts == []


def test_clearing_an_answer_that_was_changed_and_changed_back_is_a_conflict(faults):
    faults.put("T-1", hours="1")
    for hours in "21":
        faults.correct("T-1", hours=hours)
    assert [field.name for field in faults.put("T-1", hours="").conflicts] == ["hours"]


@pytest.mark.parametrize("source", ["put", "file"])
def test_a_new_parent_from_outside_brings_its_child_though_a_person_corrected_the_old_one(faults, source):
    faults.put("T-1", site="N", crew="Red")
    faults.correct("T-1", crew="Blue")
    moved = {"ticket": "T-1", "site": "S", "crew": "Green"}
    faults.put(**moved) if source == "put" else faults.add(moved)
    assert faults.answers("T-1")["crew"] == "Green"


def test_a_parents_new_value_clears_the_child_as_a_listed_one_does(faults):
    faults.put("T-1", site="N", crew="Red")
    faults.put("T-1", site="W")
    assert faults.answers("T-1")["crew"] is None


def test_a_queue_row_fills_a_blank_that_the_form_once_cleared(faults):
    faults.put("T-1", state="fixed", cause="Wear")
    faults.put("T-1", state="open")
    faults.put("T-1", state="fixed")
    faults.enqueue({"ticket": "T-1", "cause": "Dirt"})
    assert faults.answers("T-1")["cause"] == "Dirt"


def test_a_calculation_that_the_outside_repeats_is_not_handed_back_again(faults):
    faults.put("T-1", hours="1")
    faults.correct("T-1", hours="2")
    faults.put("T-1", hours="2", cost="20")
    assert faults.record("T-1").content.pending.outside == {}


def test_undoing_a_coding_run_leaves_what_a_later_run_repeated(faults):
    faults.enqueue({"ticket": "T-1"})
    for _ in range(2):
        faults.code(lambda record: {"site": "N"})
    faults.undo(1)
    assert list(faults.record("T-1").content.pending.coded) == [faults.form.field("site").id]


def test_a_coding_run_that_was_cut_off_and_repeated_is_one_complete_changeset(faults, monkeypatch):
    monkeypatch.setattr(coding, "_PIECE_RECORDS", 1)
    faults.enqueue(*({"ticket": f"T-{number}"} for number in range(6)))
    changes = iter([proposing.with_duplicate_held] * 3)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(proposing, "with_duplicate_held", lambda *given: next(changes)(*given))
        faults.code(lambda record: {"site": "N"})
    cut_off = faults.changesets()[-1]
    faults.code(lambda record: {"site": "N"})
    [run] = [listed for listed in faults.changesets() if listed.changeset.act is Act.CODING]
    assert (bool(cut_off.remark), run.remark, run.summary) == (True, "", "Coded 6 answers in the queue at 95%")


def test_a_value_that_an_undo_brought_back_leaves_with_the_last_file_that_had_it(faults):
    faults.add({"ticket": "T-1", "state": "fixed", "cause": "Frost"})
    faults.add({"ticket": "T-2", "state": "fixed", "cause": "Frost"})
    faults.put("T-2", cause="Wear")
    for position in (0, 2, 1):
        faults.undo(position)
    assert "Frost" not in faults.offered("cause")


def test_one_undo_gives_an_id_to_one_record_only(faults):
    faults.put("T-1", report="leak")
    faults.correct("T-1", ticket="T-2")
    faults.put("T-1", report="noise")
    faults.correct("T-1", ticket="T-3")
    faults.add({"ticket": "T-2", "hours": "1"}, {"ticket": "T-3", "hours": "1"})
    for position in (1, 3, 4):
        faults.undo(position)
    assert [bool(faults.record(ticket)) for ticket in ("T-1", "T-2", "T-3")].count(True) == 2


def test_a_draft_whose_task_an_undo_took_away_is_not_saved_as_a_new_record(faults, workspace):
    faults.put("T-1", site="N", crew="Red")
    faults.enqueue({"ticket": "T-1"})
    queue.claim(workspace, key := Key(faults.id, "held"))
    draft = faults.answer(drafts.get(workspace, key), {"state": "open"})
    faults.put("T-1", state="open")
    for position in (2, 1):
        faults.undo(position)
    with pytest.raises(ConflictError, match="no longer in the queue"):
        faults.save(draft)


def test_a_value_leaves_with_its_queue_file_though_a_later_file_put_it_on_the_list(faults):
    faults.add({"ticket": "T-1", "state": "fixed", "cause": "Frost"}, queue=True)
    faults.add({"ticket": "T-1", "report": "leak"})
    faults.undo(0)
    assert "Frost" not in faults.offered("cause")


def test_a_person_who_types_a_new_parent_is_asked_for_the_child_again(faults):
    faults.put("T-1", site="N", crew="Red")
    with pytest.raises(InputError, match="Answer it again"):
        faults.correct("T-1", site="W")
