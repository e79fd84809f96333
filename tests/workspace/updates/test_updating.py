import pytest

from taskorder import TaskorderError
from taskorder.forms.kinds import Kind
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, queue, records, staging
from taskorder.workspace.backlog import finishing, proposing
from taskorder.workspace.filling import saving
from taskorder.workspace.updates import clashes
from tests.support.entering import REPAIRS
from tests.support.tickets import CREW, SITE, TICKET, export


def disputes(tickets):
    return clashes.unsettled(tickets.workspace, tickets.id)


def test_new_ids_are_added_changed_ones_revised_and_the_rest_left(tickets):
    done = tickets.add("T-1,S,Green", "T-3,S,red", "T-20,N,Red")
    assert (done.added, done.changed, done.left, len(tickets.listed())) == (1, 1, 1, 13)
    assert tickets.crews()["T-1"] == ["Green"]


def test_a_preview_tells_the_same_and_stores_nothing(tickets):
    before = tickets.listed()
    plan = importing.preview(
        tickets.workspace, tickets.id, export("T-1,S,Green", "T-20,,"), ReadOptions(), False, False
    )
    assert (len(plan.added), plan.changed, tickets.listed()) == (1, 1, before)


def test_a_blank_wipes_nothing(tickets):
    assert (tickets.add("T-1,,").changed, tickets.crews()["T-1"]) == (0, ["Blue"])


def test_of_two_rows_with_one_id_the_last_counts(tickets):
    tickets.add("T-20,N,Red", "T-20,N,Blue")
    assert [row["crew"] for ticket, _, row in tickets.listed() if ticket == "T-20"] == [["Blue"]]


@pytest.mark.parametrize("given", [["Red"], []])
def test_an_answer_given_here_stays_and_its_clash_is_listed(tickets, given):
    tickets.correct("T-1", given)
    tickets.add("T-1,N,Green")
    assert [(each.name, each.ours, each.theirs) for each in disputes(tickets)] == [("T-1", given, ["Green"])]
    assert tickets.listed()[0][2] == {"site": ["N"], "crew": given}


@pytest.mark.parametrize(("take_theirs", "crew"), [(True, "Green"), (False, "Red")])
def test_a_settled_clash_is_not_listed_again(tickets, take_theirs, crew):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    clashes.settle(tickets.workspace, tickets.id, disputes(tickets), take_theirs, None)
    tickets.add("T-1,S,Green", "T-20,,")
    assert (disputes(tickets), tickets.crews()["T-1"]) == ([], [crew])


def test_a_deleted_record_stays_deleted(tickets):
    [row] = records.with_ids(tickets.workspace, tickets.id, [tickets.number_of("T-1")]).rows
    records.set_deleted(tickets.workspace, tickets.id, row, True, None)
    assert (tickets.add("T-1,S,Green").left, "T-1" in tickets.crews()) == (1, False)


def test_a_person_cannot_save_an_id_twice(tickets):
    with pytest.raises(TaskorderError, match='has the id "T-1" already'):
        tickets.save(tickets.open(), {TICKET: "T-1"})


def test_a_released_program_still_adds_a_record_whatever_its_id(tickets):
    name = forms.get(tickets.workspace, tickets.id).form.id_field.name
    first = tickets.number_of("T-1")
    assert saving.submit(tickets.workspace, tickets.id, {name: "T-1"}, None, None) != first


def test_an_id_that_a_person_saves_during_an_import_is_stored_once(tickets, monkeypatch):
    store = staging.store
    steps = [lambda: tickets.save(tickets.open(), {TICKET: "T-20", CREW: ["Blue"]})]
    monkeypatch.setattr(staging, "store", lambda *given: (store(*given), steps and steps.pop()()))
    monkeypatch.setattr(importing, "_spare_ids", lambda *_: 5)
    tickets.add("T-20,N,Red")
    assert [row for ticket, _, row in tickets.listed() if ticket == "T-20"] == [{"site": ["N"], "crew": ["Blue"]}]


def test_duplicates_from_before_a_field_was_the_id_stay_and_are_pointed_out(tickets):
    forms.set_kind(tickets.workspace, tickets.id, TICKET, Kind.IGNORED)
    tickets.add("T-1,N,Red")
    forms.set_kind(tickets.workspace, tickets.id, TICKET, Kind.ID)
    notes = " ".join(tickets.add("T-1,N,Green").notes)
    assert ('more than one record with the id "T-1"' in notes, len(tickets.listed())) == (True, 13)


@pytest.mark.parametrize(("skips", "added"), [(False, 2), (True, 1)])
def test_without_an_id_the_lead_chooses_whether_repeats_are_added(workspace, skips, added):
    saving.submit(workspace, REPAIRS, {"report": "fan", "crew": "Red"}, None, None)
    file = importing.File("more.csv", b"report,crew\nfan,red\nfan,red\n")
    assert importing.add_file(workspace, REPAIRS, file, ReadOptions(), skips_repeats=skips).added == added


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


def test_imports_can_be_undone_in_any_order(tickets):
    before = tickets.listed()
    tickets.add("T-1,S,Green", "T-20,N,Red")
    tickets.add("T-1,S,Pink", "T-20,N,Red")
    tickets.undo(1)
    assert (tickets.crews()["T-1"], tickets.crews()["T-20"]) == (["Pink"], ["Red"])
    tickets.undo()
    assert tickets.listed() == before


def test_an_undone_file_can_be_imported_again(tickets):
    tickets.add("T-20,N,Red")
    tickets.undo()
    assert tickets.add("T-20,N,Red").added == 1


def test_an_id_is_queued_once_whatever_became_of_it(tickets):
    tickets.add("T-20,N,", "T-21,N,", "T-22,N,", queue=True)
    tickets.save(tickets.claim(), {})
    tickets.claim()
    assert tickets.add("T-20,S,", "T-21,S,", "T-22,S,", "T-23,S,", queue=True).added == 1


def test_a_queued_row_asks_for_the_blanks_of_its_record_and_completes_it(tickets):
    assert tickets.add("T-1,,", "T-2,,", queue=True).added == 1
    draft = tickets.claim()
    assert draft.answers == {TICKET: "T-2", SITE: ["N"]}
    assert (tickets.save(draft, {CREW: ["Red"]}), tickets.crews()["T-2"]) == (tickets.number_of("T-2"), ["Red"])


def test_a_persons_none_for_an_imported_blank_is_not_overwritten(tickets):
    tickets.add("T-2,,", queue=True)
    tickets.save(tickets.claim(), {CREW: []})
    assert tickets.add("T-2,N,Red").clashes == 1


def test_a_coded_answer_in_a_known_record_is_not_learned_from(tickets):
    tickets.add("T-2,,", queue=True)
    [waiting] = queue.listed(tickets.workspace, tickets.id, queue.Standing.WAITING, 1)
    form = forms.get(tickets.workspace, tickets.id)
    with tickets.workspace.writing() as transaction:
        [item] = proposing.items_with_ids(transaction, form, [waiting.id])
        item.coded[CREW] = [0]
        finishing.store(transaction, form, [(item, finishing.content_of(form.form, item))], None)
    learned = records.load(tickets.workspace, tickets.id, records.LEARNED_FROM)
    assert (tickets.crews()["T-2"], learned.columns[CREW][1]) == ([form.form.fields[CREW].choices.values[0]], None)


def test_undoing_a_queued_file_leaves_what_someone_has_begun(tickets):
    tickets.add("T-20,N,", "T-21,N,", queue=True)
    tickets.claim()
    undone = tickets.undo()
    assert (undone.removed, undone.kept, tickets.claim()) == (1, 1, None)


@pytest.mark.parametrize(("named", "stored"), [(None, 61), ("ticket", 60)])
def test_a_first_file_keeps_different_rows_under_an_id_that_was_only_guessed(workspace, named, stored):
    file = export(*(f"T-{number},N,Red" for number in range(60)), "T-1,S,Blue")
    assert importing.into(workspace, "new", file, ReadOptions(id=named)).added == stored
