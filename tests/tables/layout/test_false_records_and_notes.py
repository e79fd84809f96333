import pytest

from tests.tables.saving import reading

ORDERS = [["order", "site", "cost"], *([f"A-{n}", "north", 10 * n + 1] for n in range(1, 7))]


@pytest.mark.parametrize(
    ("below", "records"),
    [
        ([["", "", 216], [], ["", 6, ""]], 6),
        ([["Total", "", 216], ["", "", 36]], 6),
        ([["", "", 4], ["", "", 220]], 7),
        ([["", "", 17]], 7),
    ],
    ids=["a sum and a count", "a mean below a total", "a bare record and its sum", "a bare record"],
)
def test_bare_numbers_are_totals_if_they_sum_up_the_records(below, records):
    assert len(reading([*ORDERS, *below]).records) == records


@pytest.mark.parametrize(
    "content",
    [
        "hours,Urgent\n1.5,Urgent\n2,Normal\n3,Urgent\n",
        "a;b;;\nx;y\nz;w\n",
        'a,b\n"x, y" ,z\n"v","w"\t\n',
    ],
    ids=["a title that is also a value", "separators after the header", "spaces after quotes"],
)
def test_harmless_habits_get_no_note(content):
    assert reading(content).records.notes == ()


def test_spaces_after_quotes_leave_no_quotes_in_the_cell():
    assert reading('a,b\n"x, y" ,z\n', text=("a",)).records.columns[0][0] == "x, y"
