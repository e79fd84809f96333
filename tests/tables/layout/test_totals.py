import random

import pytest

from tests.tables.saving import reading

SITES = ["north", "south", "north", "east", "north", "south"]
COSTS = ["455.78", "673.86", "399.50", "512.40", "151.90", "369.89"]
HEADER = ["day", "report", "site", "cost"]
DATED = [[f"2026-01-1{n}", f"pump {n} leaks", SITES[n], COSTS[n]] for n in range(6)]
NAMED = [[name, cost] for name, cost in zip("abcdef", COSTS, strict=True)]


def count(rows):
    return len(reading(rows).records)


@pytest.mark.parametrize(
    "below",
    [
        [["Összesen", "", "", "2563.33"]],
        [["Yhteensä", "6 kpl", "", "2 563,33 €"]],
        [["", "", "Toplam", "2,563.34"]],
        [["Razem", "", "", "2563.33"], ["Średnia", "", "", "427.22"], ["Liczba", "6", "", ""]],
        [["合計", "", "", "2563.33"], [], ["Source: the log"]],
        [[], ["", "", "north", 3], ["", "", "south", 2], ["", "", "east", 1]],
        [["north", 3, "", ""], ["south", 2, "", ""], ["east", 1, "", ""], ["west", 0, "", ""], ["Alle", 6, "", ""]],
        [["", "Ort", "Anzahl", ""], ["", "north", 3, ""], ["", "south", 2, ""]],
        [[], ["", "Ort", "Anzahl", "%"], ["", "North:", 3, "50%"], ["", "South:", 2, "33%"], ["", "Alle", 6, ""]],
        [["Σύνολο", "", "", "2563.33"], [], ["", "", "north", "1007.18"], ["", "", "south", "1043.75"]],
    ],
)
def test_what_sums_up_the_records_is_skipped_in_any_language(below):
    assert count([HEADER, *DATED, *below]) == 6


def test_a_total_may_be_shaped_like_a_record():
    assert count([["item", "cost"], *NAMED, ["Celkem", "2563.33"]]) == 6


def test_a_total_may_stand_first():
    assert count([HEADER, ["Celkem", "", "", "2563.33"], *DATED]) == 6


def test_three_decimals_add_up_as_a_fraction():
    assert count([["item", "kg"], ["a", "1.250"], ["b", "0.5"], ["c", "2.125"], ["d", "3"], ["Celkem", "6.875"]]) == 4


def test_subtotals_are_known_by_their_sums():
    def total(figure):
        return ["Részösszeg", "", "", figure]

    groups = [DATED[0], total("455.78"), *DATED[1:3], total("1073.36"), *DATED[3:], total("1034.19")]
    assert count([HEADER, *groups, total("2563.33")]) == 6


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *DATED, ["2026-01-20", "", "", "2563.33"]],
        [HEADER, *DATED, ["unknown", "", "", "17.50"]],
        [HEADER, *DATED, ["", "", "north", 2], ["", "", "south", 5]],
        [["item", "n"], ["a", 1], ["b", 2], ["c", 3], ["d", 6]],
        [["item", "n"], ["a", 125], ["b", -125], ["c", 70], ["d", -70], ["e", 345], ["f", 345]],
        [["no", "item", "n"], *([n, "a", 10] for n in range(1, 7)), [7, "b", 60]],
        [["item", "cost"], *NAMED, ["g", "2563.33"], ["h", "12.00"]],
    ],
    ids=["with a date", "no sum", "no counts", "a small sum", "amounts that cancel", "numbered", "before a record"],
)
def test_a_row_in_doubt_is_a_record(rows):
    assert count(rows) == len(rows) - 1


def test_sparse_records_with_small_numbers_are_kept():
    chance = random.Random(0)

    def record():
        words = [chance.choice(["", *options]) for options in (["leak", "hum", "rust"], SITES[:2], ["Red", "Blue"])]
        return [*words, chance.randint(1, 4)]

    tables = [[["fault", "site", "crew", "hours"], *(record() for _ in range(12))] for _ in range(60)]
    assert {count(rows) for rows in tables} == {12}
