import pytest

from taskorder import TaskorderError
from taskorder.errors import ConflictError
from taskorder.forms.kinds import Kind
from taskorder.tables.options import ReadOptions
from taskorder.workspace import field_edits, importing, records
from taskorder.workspace.changesets import staging
from taskorder.workspace.updates import exchange, loading
from tests.support.entering import REPAIRS, shown
from tests.support.tickets import CREW, SITE, TICKET, export


def test_new_ids_are_added_changed_ones_revised_and_the_rest_left(tickets):
    done = tickets.add("T-1,S,Green", "T-3,S,red", "T-20,N,Red")
    assert (done.added, done.changed, done.left, len(tickets.listed())) == (1, 1, 1, 13)
    assert tickets.crews()["T-1"] == ["Green"]


def test_a_preview_tells_the_same_and_stores_nothing(tickets):
    before = tickets.listed()
    report = importing.preview(tickets.workspace, tickets.id, export("T-1,S,Green", "T-20,,"), ReadOptions())
    assert (report.added, report.changed, tickets.listed()) == (1, 1, before)


def test_a_blank_wipes_nothing(tickets):
    assert (tickets.add("T-1,,").changed, tickets.crews()["T-1"]) == (0, ["Blue"])


def test_of_two_rows_with_one_id_the_last_counts(tickets):
    tickets.add("T-20,N,Red", "T-20,N,Blue")
    assert [row["crew"] for ticket, _, row in tickets.listed() if ticket == "T-20"] == [["Blue"]]


@pytest.mark.parametrize("given", [["Red"], []])
def test_an_answer_given_here_stays_and_its_conflict_is_listed(tickets, given):
    tickets.correct("T-1", given)
    tickets.add("T-1,N,Green")
    assert tickets.conflicts() == [("T-1", given, ["Green"])]
    assert tickets.listed()[0][2] == {"site": ["N"], "crew": given}


@pytest.mark.parametrize(("take_theirs", "crew"), [(True, "Green"), (False, "Red")])
def test_a_settled_conflict_is_not_listed_again(tickets, take_theirs, crew):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Green")
    tickets.settle(take_theirs)
    tickets.add("T-1,S,Green", "T-20,,")
    assert (tickets.conflicts(), tickets.crews()["T-1"]) == ([], [crew])


def test_a_deleted_record_stays_deleted(tickets):
    [row] = records.with_ids(tickets.workspace, tickets.id, [tickets.number_of("T-1")]).rows
    records.set_deleted(tickets.workspace, tickets.id, row, True, None)
    assert (tickets.add("T-1,S,Green").left, "T-1" in tickets.crews()) == (1, False)


def test_a_person_cannot_save_an_id_twice(tickets):
    with pytest.raises(TaskorderError, match='has the id "T-1" already'):
        tickets.save(tickets.open(), {TICKET: "T-1"})


def test_a_program_cannot_post_an_id_twice(tickets):
    with pytest.raises(ConflictError, match='has the id "T-1" already'):
        exchange.post(tickets.workspace, tickets.id, {"ticket": "T-1"}, None)


def test_the_id_of_a_queued_record_is_in_use_too(tickets):
    tickets.add("T-20,N,", queue=True)
    with pytest.raises(ConflictError, match="is in the queue already"):
        tickets.save(tickets.open(), {TICKET: "T-20"})


def test_a_source_that_repeats_its_old_answer_overwrites_no_correction(tickets):
    tickets.correct("T-1", ["Red"])
    assert (tickets.add("T-1,S,Blue").conflicts, tickets.crews()["T-1"]) == (0, ["Red"])


def test_a_source_that_has_repeated_an_answer_may_change_it(tickets):
    tickets.correct("T-1", ["Red"])
    tickets.add("T-1,S,Red")
    assert (tickets.add("T-1,S,Green").conflicts, tickets.crews()["T-1"]) == (0, ["Green"])


def test_text_from_a_queue_file_is_not_a_persons(tickets):
    tickets.add("T-20,N,", queue=True)
    tickets.save(tickets.claim(), {CREW: ["Red"]})
    assert (tickets.add("T-20,S,").conflicts, tickets.listed()[-1][2]["site"]) == (0, ["S"])


def test_an_id_that_a_person_saves_during_an_import_is_stored_once(tickets, monkeypatch):
    store = staging.store
    steps = [lambda: tickets.save(tickets.open(), {TICKET: "T-20", CREW: ["Blue"]})]
    monkeypatch.setattr(staging, "store", lambda *given: (store(*given), steps and steps.pop()()))
    monkeypatch.setattr(loading, "_spare_ids", lambda *_: 5)
    tickets.add("T-20,N,Red")
    assert [row for ticket, _, row in tickets.listed() if ticket == "T-20"] == [{"site": ["N"], "crew": ["Blue"]}]


def test_duplicates_from_before_a_field_was_the_id_stay_and_are_pointed_out(tickets):
    field_edits.set_kind(tickets.workspace, tickets.id, TICKET, Kind.IGNORED)
    tickets.add("T-1,N,Red")
    field_edits.set_kind(tickets.workspace, tickets.id, TICKET, Kind.ID)
    notes = " ".join(tickets.add("T-1,N,Green").notes)
    assert ('more than one record with the id "T-1"' in notes, len(tickets.listed())) == (True, 13)


@pytest.mark.parametrize(("skips", "added"), [(False, 2), (True, 1)])
def test_without_an_id_the_lead_chooses_whether_repeats_are_added(workspace, skips, added):
    exchange.post(workspace, REPAIRS, {"report": "fan", "crew": "Red"}, None, None)
    file = importing.File("more.csv", b"report,crew\nfan,red\nfan,red\n")
    assert importing.add_file(workspace, REPAIRS, file, ReadOptions(), skips_repeats=skips).report.added == added


def test_an_id_is_queued_once_whatever_became_of_it(tickets):
    tickets.add("T-20,N,", "T-21,N,", "T-22,N,", queue=True)
    tickets.save(tickets.claim(), {})
    tickets.claim()
    assert tickets.add("T-20,S,", "T-21,S,", "T-22,S,", "T-23,S,", queue=True).added == 1


def test_a_queued_row_asks_for_the_blanks_of_its_record_and_completes_it(tickets):
    assert tickets.add("T-1,,", "T-2,,", queue=True).added == 1
    draft = tickets.claim()
    assert shown(draft) == {TICKET: "T-2", SITE: ["N"]}
    assert (tickets.save(draft, {CREW: ["Red"]}), tickets.crews()["T-2"]) == (tickets.number_of("T-2"), ["Red"])


def test_a_persons_none_for_an_imported_blank_is_not_overwritten(tickets):
    tickets.add("T-2,,", queue=True)
    tickets.save(tickets.claim(), {CREW: []})
    assert tickets.add("T-2,N,Red").conflicts == 1


def test_a_queue_row_that_fills_a_records_last_blank_is_stored(tickets):
    assert (tickets.add("T-2,S,Red", queue=True).added, tickets.listed()[1][2]) == (0, {"site": ["N"], "crew": ["Red"]})


def test_a_queued_record_that_a_later_file_completes_is_not_handed_out(tickets):
    tickets.add("T-20,N,", queue=True)
    tickets.add("T-20,N,Red")
    assert (tickets.claim(), tickets.crews()["T-20"]) == (None, ["Red"])


@pytest.mark.parametrize(("named", "stored"), [(None, 61), ("ticket", 60)])
def test_a_first_file_keeps_different_rows_under_an_id_that_was_only_guessed(workspace, named, stored):
    file = export(*(f"T-{number},N,Red" for number in range(60)), "T-1,S,Blue")
    assert importing.into(workspace, "new", file, ReadOptions(id=named)).report.added == stored
