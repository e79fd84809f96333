"""A form's calculations, conditions, lists and checks hold, whatever a change comes from."""

import pytest

from taskorder.changes.change import Act
from taskorder.errors import InputError
from taskorder.forms.logic.functions import FUNCTIONS, Function
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile
from taskorder.workspace import forms, importing, records
from taskorder.workspace.changesets import conflicts, listing, reverting
from taskorder.workspace.updates import exchange

SETTINGS = b"""
format = 2
fields = [
    { name = "id", kind = "id" },
    { name = "system", kind = "single", values = ["Pump", "Valve"], closed = true },
    { name = "part", kind = "single", values = ["Seal", "Stem"], closed = true, parent = "system", under = { Seal = ["Pump"], Stem = ["Valve"] } },
    { name = "leak", kind = "single", values = ["yes", "no"], condition = "${system} = 'Pump'" },
    { name = "hours", kind = "number", checks = [{ test = ". <= 24", message = "A day has 24 hours." }] },
    { name = "total", kind = "number", calculation = "${hours} * 10" },
    { name = "tag", kind = "text", checks = [{ test = "regex(., '[a-z]+')" }] },
]
"""  # noqa: E501


class Orders:
    def __init__(self, workspace):
        self.workspace = workspace
        file = importing.File("first.csv", b"id,system,part,leak,hours,total\nW-1,Pump,Seal,yes,2,20.00\n")
        self.id = importing.into(workspace, "orders", file, ReadOptions(), SettingsFile.parse(SETTINGS, "s")).stored.id

    def add(self, ticket, **values):
        file = importing.File("more.csv", f"id,{','.join(values)}\n{ticket},{','.join(values.values())}\n".encode())
        return importing.add_file(self.workspace, self.id, file, ReadOptions()).report

    def put(self, ticket, **values):
        return exchange.put(self.workspace, self.id, ticket, values, None)

    def post(self, ticket, **values):
        return exchange.post(self.workspace, self.id, {"id": ticket, **values}, None)

    def settle(self):
        listed = conflicts.unsettled(self.workspace, self.id)
        return conflicts.settle(self.workspace, self.id, listed, None, takes_imported=True)

    def __getitem__(self, ticket):
        return next(
            row for row in records.load(self.workspace, self.id, records.EVERY).answers() if row["id"] == ticket
        )


@pytest.fixture
def orders(workspace):
    return Orders(workspace)


@pytest.fixture(params=["add", "put"])
def update(request, orders):
    return getattr(orders, request.param)


@pytest.mark.parametrize("sent", [{}, {"total": "999"}])
@pytest.mark.parametrize("source", ["add", "put", "post"])
def test_a_new_record_is_calculated(orders, source, sent):
    getattr(orders, source)("W-2", hours="5", **sent)
    assert orders["W-2"]["total"] == "50"


def test_a_total_that_is_right_keeps_its_spelling(orders):
    assert orders["W-1"]["total"] == "20.00"


def test_a_total_that_cannot_be_worked_out_is_kept_in_history(orders):
    orders.add("W-2", total="35")
    assert orders["W-2"]["total"] == "35"


def test_a_file_is_told_of_the_totals_that_were_replaced(orders):
    assert (
        'Replaced by the form\'s calculation: 1 answer in "total".' in orders.add("W-2", hours="5", total="999").notes
    )


def test_an_update_is_calculated(orders, update):
    update("W-1", hours="7", total="20")
    assert orders["W-1"]["total"] == "70"


def test_an_update_clears_what_no_longer_applies_or_fits(orders, update):
    update("W-1", system="Valve")
    assert (orders["W-1"]["leak"], orders["W-1"]["part"]) == (None, None)


def test_a_put_names_what_it_cleared(orders):
    assert [field.name for field in orders.put("W-1", system="Valve").cleared] == ["part", "leak"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"hours": "30"}, "A day has 24 hours"),
        ({"system": "Fan"}, "only listed values"),
        ({"system": "Pump", "part": "Stem"}, "does not go with"),
        ({"system": "Valve", "leak": "no"}, "does not apply"),
    ],
)
@pytest.mark.parametrize(("source", "ticket"), [("put", "W-1"), ("put", "W-2"), ("post", "W-2")])
def test_a_program_is_refused(orders, source, ticket, values, cause):
    with pytest.raises(InputError, match=cause):
        getattr(orders, source)(ticket, **values)


def test_history_that_fails_a_check_is_kept_with_a_note(orders):
    notes = " ".join(orders.add("W-1", hours="30").notes)
    assert (orders["W-1"]["hours"], "the form would refuse them" in notes) == ("30", True)


def test_what_a_record_had_wrong_already_stops_no_other_change(orders):
    orders.add("W-1", hours="30")
    orders.put("W-1", hours="30", leak="no")
    assert orders["W-1"]["leak"] == ["no"]


def test_a_settled_conflict_is_calculated(orders):
    orders.post("W-2", hours="5")
    orders.put("W-2", hours="6")
    orders.settle()
    assert orders["W-2"]["total"] == "60"


def test_an_imported_answer_that_fails_a_check_cannot_be_taken(orders):
    orders.post("W-2", hours="5")
    orders.add("W-2", hours="30")
    assert (orders.settle().refusals, orders["W-2"]["hours"]) == (['W-2: "hours": A day has 24 hours.'], "5")


def test_an_undo_brings_back_what_was_cleared_and_calculated(orders):
    before = orders["W-1"]
    orders.add("W-1", system="Valve", hours="7")
    [listed] = listing.newest(orders.workspace, orders.id, [Act.FILE], most=1)
    reverting.revert(orders.workspace, orders.id, listed.changeset.id, None)
    assert orders["W-1"] == before


def test_no_pattern_is_matched_under_the_write_lock(orders, monkeypatch):
    matched = []

    def write_meanwhile(*_):
        forms.edit_settings(orders.workspace, orders.id, retrain_after=len(matched))
        matched.append(True)
        return True

    monkeypatch.setitem(FUNCTIONS, "regex", Function(write_meanwhile, 2, 2))
    orders.put("W-1", tag="x")
    orders.post("W-2", tag="y")
    assert len(matched) >= 2
