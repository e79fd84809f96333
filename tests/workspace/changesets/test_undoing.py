"""An undo gives what the record would be had that act never come."""

import pytest

from taskorder import TaskorderError
from taskorder.changes.change import Act
from taskorder.changes.task import Standing
from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.workspace import forms, queue, records
from taskorder.workspace.changesets import committing, listing, reverting, staging
from tests.support.backlog import code_by_hand
from tests.support.entering import on_offer
from tests.support.tickets import CREW, TICKET


class Killed(BaseException):
    pass


@pytest.fixture
def kill_after(monkeypatch):
    """Let so many pieces of two records be stored, and end the work at the next."""
    monkeypatch.setattr(staging, "PIECE_ROWS", 2)
    store = committing.store

    def kill_after(pieces):
        fates = iter([store] * pieces + [None])

        def store_or_die(*arguments):
            if (fate := next(fates, store)) is None:
                raise Killed
            return fate(*arguments)

        monkeypatch.setattr(committing, "store", store_or_die)
        return pytest.raises(Killed)

    return kill_after


def crews_on_offer(tickets):
    return on_offer(tickets.workspace)["tickets", "crew"]


def delete(tickets, ticket, deleted=True):
    number = tickets.number_of(ticket) if deleted else ticket
    seen, _ = records.with_versions(tickets.workspace, tickets.id, number)
    records.set_deleted(tickets.workspace, tickets.id, seen, deleted, None)
    return number


def test_undoing_takes_back_what_was_added_and_changed(tickets, monkeypatch):
    monkeypatch.setattr(staging, "PIECE_ROWS", 2)
    before = tickets.listed()
    assert tickets.add(*(f"T-{number},W,Green" for number in range(8, 16))).changed == 5
    tickets.undo()
    assert tickets.listed() == before


def test_undoing_keeps_later_work_by_people(tickets):
    tickets.add("T-1,N,Green", "T-20,N,Green")
    for ticket in ("T-1", "T-20"):
        tickets.correct(ticket, ["Red"])
    tickets.undo()
    assert (tickets.listed()[0][2], tickets.crews()["T-20"]) == ({"site": ["S"], "crew": ["Red"]}, ["Red"])


def test_an_undo_says_what_it_left_and_why(tickets):
    tickets.add("T-1,S,Green", "T-3,S,Green", "T-20,N,Green", "T-21,N,Green")
    for ticket in ("T-1", "T-20"):
        tickets.correct(ticket, ["Red"])
    assert str(tickets.undo()) == (
        "Moved to Deleted: 1 record. Changed back: 1 record. "
        "Kept, as a person has worked on them or another import has them too: 1 record. "
        "Left as they are, as later changes have replaced or repeated its answers: 1 record. "
        "If one is wrong, correct it."
    )


def test_imports_can_be_undone_in_any_order(tickets):
    before = tickets.listed()
    tickets.add("T-1,S,Green", "T-20,N,Red")
    tickets.add("T-1,S,Pink", "T-20,N,Red")
    tickets.undo(1)
    assert (tickets.crews()["T-1"], tickets.crews()["T-20"]) == (["Pink"], ["Red"])
    tickets.undo()
    assert tickets.listed() == before


@pytest.mark.parametrize("source", ["file", "put"])
def test_an_answer_that_a_later_source_repeats_stays(tickets, source):
    tickets.add("T-1,S,Green")
    tickets.add("T-1,S,Green", "T-20,,") if source == "file" else tickets.put("T-1", crew="Green")
    tickets.undo(1)
    assert tickets.crews()["T-1"] == ["Green"]


def test_an_answer_that_was_taken_in_a_conflict_goes_with_its_file(tickets):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    tickets.settle(takes_imported=True)
    tickets.undo()
    assert (tickets.crews()["T-1"], tickets.conflicts()) == (["Red"], [])


def test_an_earlier_files_conflict_is_open_again(tickets):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    tickets.add("T-1,S,Pink")
    tickets.undo()
    assert tickets.conflicts() == [("T-1", ["Red"], ["Green"])]


def test_a_settlement_can_be_undone(tickets):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    tickets.settle(takes_imported=True)
    tickets.undo(acts=[Act.TAKE])
    assert tickets.conflicts() == [("T-1", ["Red"], ["Green"])]


def test_undoing_a_save_lets_the_import_through_that_it_held_back(tickets):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    tickets.undo(acts=[Act.SAVE])
    assert (tickets.crews()["T-1"], tickets.conflicts()) == (["Green"], [])


@pytest.mark.parametrize("since", ["updated", "undeleted"])
def test_a_coding_runs_answers_leave_a_record_that_has_moved_on(tickets, since):
    tickets.add("T-20,N,", queue=True)
    [(_, waiting)] = queue.listed(tickets.workspace, tickets.id, Standing.WAITING, 1)
    code_by_hand(tickets, waiting.id, {CREW: (0,)}, saves_unseen=True)
    tickets.add("T-20,S,") if since == "updated" else delete(tickets, delete(tickets, "T-20"), deleted=False)
    tickets.undo(acts=[Act.CODING])
    assert tickets.claim().answers.keys() == {0, 1}


def saved_unseen(tickets):
    tickets.add("T-20,N,", queue=True)
    [(_, waiting)] = queue.listed(tickets.workspace, tickets.id, Standing.WAITING, 1)
    code_by_hand(tickets, waiting.id, {CREW: tickets.form.fields[CREW].parse("Red")}, saves_unseen=True)


@pytest.mark.parametrize("source", ["file", "put"])
def test_a_coded_answer_that_the_source_only_has_from_us_goes_with_its_run(tickets, source):
    saved_unseen(tickets)
    for day in range(2):
        tickets.add("T-20,N,Red", f"T-3{day},,") if source == "file" else tickets.put("T-20", crew="Red")
    tickets.undo(acts=[Act.CODING])
    tickets.put("T-20", crew="Red")
    assert (tickets.crews()["T-20"], tickets.conflicts()) == (None, [])


def test_a_field_that_was_added_since_puts_no_coded_record_back_into_the_queue(tickets):
    saved_unseen(tickets)
    forms.edit(tickets.workspace, tickets.id, lambda form: edits.add_field(form, "shift", Kind.SINGLE, ["Day"]))
    tickets.put("T-20", site="S")
    tickets.undo(acts=[Act.PUT])
    assert (tickets.crews()["T-20"], tickets.claim()) == (["Red"], None)


def test_an_undone_file_can_be_imported_again(tickets):
    tickets.add("T-20,N,Green")
    tickets.undo()
    assert (tickets.add("T-20,N,Green").added, tickets.crews()["T-20"]) == (1, ["Green"])


def test_undoing_a_queued_file_leaves_what_someone_has_begun(tickets):
    tickets.add("T-20,N,", "T-21,N,", queue=True)
    held = tickets.claim()
    undone = tickets.undo()
    assert (undone.removed, undone.built_on, tickets.claim()) == (1, 1, None)
    assert tickets.save(held, {CREW: ["Red"]}) == tickets.number_of("T-20")


def test_an_undo_gives_no_id_to_two_records(tickets):
    delete(tickets, "T-1")
    tickets.save(tickets.open(), {TICKET: "T-1"})
    assert (tickets.undo(acts=[Act.DELETION]).id_taken, len(tickets.listed())) == (1, 12)


def test_nothing_is_undone_twice(tickets):
    [first] = tickets.changesets()
    tickets.undo()
    with pytest.raises(TaskorderError, match="undone already"):
        reverting.revert(tickets.workspace, tickets.id, first.changeset.id, None)


def test_values_that_only_an_undone_file_brought_leave_the_list(tickets):
    tickets.add("T-1,S,Green", "T-20,N,Pink")
    tickets.correct("T-3", ["Pink"])
    tickets.undo()
    assert sorted(crews_on_offer(tickets)) == ["Blue", "Pink", "Red"]


def test_a_value_leaves_with_the_last_file_that_has_it(tickets):
    tickets.add("T-20,N,Green")
    tickets.add("T-21,N,Green")
    tickets.undo(1)
    tickets.undo()
    assert "Green" not in crews_on_offer(tickets)


def test_a_value_that_a_lead_lists_again_outlasts_later_undos(tickets):
    tickets.add("T-20,N,Green")
    tickets.undo()
    forms.edit_field(tickets.workspace, tickets.id, CREW, lambda field: edits.with_new_values(field, ["Green"]))
    tickets.add("T-21,N,Red")
    tickets.undo()
    assert "Green" in crews_on_offer(tickets)


def test_an_undeleted_record_brings_its_value_back(tickets):
    tickets.add("T-20,N,Green")
    number = tickets.number_of("T-20")
    tickets.undo()
    delete(tickets, number, deleted=False)
    assert (tickets.crews()["T-20"], "Green" in crews_on_offer(tickets)) == (["Green"], True)


UPDATES = [f"T-{number},W,Green" for number in range(6, 16)]


def test_an_import_that_was_cut_off_is_flagged(tickets, kill_after):
    with kill_after(1):
        tickets.add(*UPDATES)
    assert "cut off: import the file again" in tickets.changesets()[-1].remark


def test_an_import_that_was_cut_off_and_repeated_needs_one_undo(tickets, kill_after):
    before = tickets.listed()
    with kill_after(1):
        tickets.add(*UPDATES)
    tickets.add(*UPDATES)
    assert list(tickets.crews().values()).count(["Green"]) == 10
    tickets.undo()
    assert (tickets.listed(), len(tickets.changesets())) == (before, 1)


def test_a_half_done_undo_is_flagged_and_can_be_finished(tickets, kill_after):
    before = tickets.listed()
    tickets.add(*UPDATES)
    with kill_after(1):
        tickets.undo()
    assert tickets.changesets()[-1].remark.startswith("Half undone")
    tickets.undo()
    assert tickets.listed() == before


def test_puts_that_change_nothing_are_not_listed(tickets):
    for _ in range(3):
        tickets.put("T-1", crew="Blue")
    assert [listed.changeset.act for listed in listing.newest(tickets.workspace, tickets.id, most=9)] == [Act.FILE]
