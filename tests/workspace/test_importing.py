import pytest

from taskorder import TaskorderError
from taskorder.store import reservations
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, records
from taskorder.workspace.changesets import listing
from taskorder.workspace.importing import File
from tests.support.entering import REPAIRS, on_offer


def add(workspace, text, name="repairs"):
    return importing.into(workspace, name, File("more.csv", text.encode()), ReadOptions())


def last(workspace, form_id=REPAIRS):
    return list(records.load(workspace, form_id, records.EVERY).answers())[-1]


def test_a_further_file_is_matched_by_name_and_all_that_differs_is_noted(workspace):
    text = "CREW,report,cost\ngreen,pump leak,007\nred,valve,1.10\n"
    notes = " ".join(add(workspace, text).report.notes)
    assert last(workspace) == {
        "report": "valve",
        "system": None,
        "part": None,
        "symptoms": None,
        "crew": ["Red"],
        "cost": "1.10",
    }
    assert all(part in notes for part in ('no column "system"', 'no field "cost"', 'New values of "crew": "green"'))
    assert (add(workspace, text).report.added, records.count(workspace, REPAIRS, records.EVERY)) == (0, 402)


def test_a_listed_value_is_never_split(workspace):
    add(workspace, 'parts,site\n"Seal, shaft|Stem",N\nStem,N\n"Seal, shaft",S\n', "parts")
    form_id = add(workspace, 'parts,site\n"Seal, shaft",N\n"stem, seal, shaft",N\n', "parts").stored.id
    assert last(workspace, form_id)["parts"] == ["Stem", "Seal, shaft"]


def test_a_later_export_adds_only_its_new_records(workspace):
    lines = ["ticket,site", *(f"T-{n},{'NS'[n % 2]}" for n in range(12))]
    form_id = add(workspace, "\n".join(lines[:10]), "tickets").stored.id
    assert (
        add(workspace, "\n".join(lines), "tickets").report.added,
        records.count(workspace, form_id, records.EVERY),
    ) == (
        3,
        12,
    )


def test_dates_in_another_format_keep_their_meaning(workspace):
    form_id = add(workspace, "day,site\n25/03/2026,N\n26/03/2026,N\n", "days").stored.id
    add(workspace, "day,site\n03/27/2026,N\n04/03/2026,N\n", "days")
    assert last(workspace, form_id)["day"] == "2026-04-03"


def test_a_failed_import_changes_nothing(workspace, monkeypatch):
    before = on_offer(workspace)
    with pytest.raises(TaskorderError, match="none of the columns"):
        add(workspace, "a,b\n1,2\n")
    monkeypatch.setattr(reservations, "publish", lambda *_: 1 / 0)
    for name in ("repairs", "another"):
        with pytest.raises(ZeroDivisionError):
            add(workspace, "crew,report\ngreen,pump leak\ngreen,valve leak\n", name)
    assert (on_offer(workspace), len(listing.newest(workspace, REPAIRS, most=9))) == (before, 1)


def test_deleting_a_form_leaves_the_others(workspace):
    forms.delete(workspace, REPAIRS)
    assert [each.form.name for each in forms.every(workspace)] == ["awkward"]
    assert add(workspace, "crew\nRed\nRed\n").stored.id == 3
