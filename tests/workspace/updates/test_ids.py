"""A row never overwrites a record that merely has the same id."""

import pytest

from taskorder import TaskorderError
from taskorder.tables.options import ReadOptions
from taskorder.workspace import importing, records
from taskorder.workspace.changesets import listing, reverting
from taskorder.workspace.updates.ids import DoubtfulIdError

FAULTS = ["brake pads worn", "oil leak under engine", "wiper blade torn", "battery will not hold", "horn is silent"]


def table(title, rows):
    return importing.File("visits.csv", "\n".join([f"{title},day,fault,bay", *rows]).encode())


def visits(title="plate", **options):
    rows = [
        f"AB-{number}X,2026-01-{number + 1:02},{FAULTS[number % 5]} on car {number},{'NS'[number % 2]}"
        for number in range(20)
    ]
    return table(title, rows), ReadOptions(text=("fault",), **options)


def add(workspace, *rows, title="plate", **options):
    return importing.into(workspace, "visits", table(title, rows), ReadOptions(**options))


def count(workspace, imported):
    return records.count(workspace, imported.stored.id, records.EVERY)


ANOTHER_VISIT = "AB-3X,2026-02-20,exhaust rattles when idling,N"


def test_a_plate_that_comes_back_stops_the_import(workspace):
    importing.into(workspace, "visits", *visits())
    with pytest.raises(DoubtfulIdError, match=r'"plate" does not seem.*--id none.*--id "plate"'):
        add(workspace, ANOTHER_VISIT, "AB-4X,2026-01-05,horn is silent on car 4,S")


def test_so_does_one_that_comes_back_within_the_file(workspace):
    importing.into(workspace, "visits", *visits())
    with pytest.raises(DoubtfulIdError):
        add(workspace, "CD-1X,2026-02-01,door hangs low,N", "CD-1X,2026-02-20,exhaust rattles when idling,N")


@pytest.mark.parametrize(("said", "stored"), [("none", 21), ("plate", 20)])
def test_the_person_says_which_is_meant(workspace, said, stored):
    importing.into(workspace, "visits", *visits())
    assert count(workspace, add(workspace, ANOTHER_VISIT, id=said)) == stored


@pytest.mark.parametrize(("said", "stored"), [("none", 22), ("plate", 20)])
def test_that_holds_for_the_next_file(workspace, said, stored):
    importing.into(workspace, "visits", *visits())
    add(workspace, ANOTHER_VISIT, id=said)
    assert count(workspace, add(workspace, "AB-5X,2026-03-02,mirror is cracked,S")) == stored


@pytest.mark.parametrize(
    "row",
    [
        "AB-3X,2026-02-20,battery will not hold on car 3,N",
        "AB-3X,2026-01-04,battery will not hold on car 3 and was replaced,S",
        "AB-3X,,,N",
    ],
)
def test_an_edited_record_is_updated(workspace, row):
    importing.into(workspace, "visits", *visits())
    assert add(workspace, row).report.changed == 1


def test_a_record_may_be_reworded_under_a_column_that_is_called_an_id(workspace):
    importing.into(workspace, "visits", *visits("id"))
    assert add(workspace, "AB-3X,2026-01-04,flat accumulator,S", title="id").report.changed == 1


def test_a_named_id_is_doubted_when_most_rows_speak_against_it(workspace):
    importing.into(workspace, "visits", *visits(id="plate"))
    with pytest.raises(DoubtfulIdError):
        add(workspace, *(f"AB-{number}X,2026-02-20,exhaust rattles when idling,N" for number in range(5)))


@pytest.mark.parametrize("rounded", [["4.1002E+15"] * 3, ['"4,1002E+15"'], [f"41002003004005{n}0" for n in range(3)]])
def test_ids_that_a_spreadsheet_has_rounded_stop_the_import(workspace, rounded):
    importing.into(workspace, "visits", *visits())
    with pytest.raises(TaskorderError, match='a spreadsheet has rounded the ids in "plate"'):
        add(workspace, *(f"{written},2026-02-20,door hangs low,N" for written in rounded))


def undo_latest(workspace, form_id, skipped=0):
    [listed] = listing.newest(workspace, form_id, most=1, offset=skipped)
    return str(reverting.revert(workspace, form_id, listed.changeset.id, None))


def test_undoing_the_file_that_dropped_the_id_gives_it_back(workspace):
    form_id = importing.into(workspace, "visits", *visits()).stored.id
    assert '"plate" stops being the id' in " ".join(add(workspace, ANOTHER_VISIT, id="none").report.notes)
    assert undo_latest(workspace, form_id).endswith('"plate" is the id again.')
    assert add(workspace, "AB-4X,2026-01-05,horn is silent on car 4,S").report.changed == 1


def test_the_id_stays_away_while_a_later_file_rests_on_that(workspace):
    form_id = importing.into(workspace, "visits", *visits()).stored.id
    add(workspace, ANOTHER_VISIT, id="none")
    add(workspace, "AB-4X,2026-03-01,door will not lock,S")
    assert '"plate" is still not the id' in undo_latest(workspace, form_id, skipped=1)


def test_a_column_that_is_not_the_forms_id_is_not_silently_passed_over(workspace):
    importing.into(workspace, "visits", *visits(id="none"))
    with pytest.raises(TaskorderError, match='"plate" is not the id of "visits"'):
        add(workspace, ANOTHER_VISIT, id="plate")
