"""Columns whose cells all differ: which are ids, and which are not."""

import random

import pytest

from taskorder.forms.kinds import Kind
from tests.tables.saving import reading

COUNT = range(1, 31)
SPREAD = random.Random(0).sample(range(1000, 9999), 60)
MINUTES = sorted(random.Random(0).sample(range(6 * 60, 18 * 60), 40))


def read(title, cells, **options):
    return reading([[title, "site"], *([str(cell), "a"] for cell in cells)], **options).records


def kind_of(title, cells, **options):
    return read(title, cells, **options).form.fields[0].kind


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("No.", COUNT),
        ("id", COUNT),
        ("番号", COUNT),
        ("Unnamed: 0", range(30)),
        ("Unnamed: 0", sorted(random.Random(0).sample(range(900), 30))),
        ("Lfd. Nr.", [n for n in range(3, 60) if n % 7 and not 20 < n < 40]),
        ("#", COUNT[::-1]),
        ("x", random.Random(0).sample(COUNT, 30)),
        ("x", [f"{n}." for n in COUNT]),
        ("x", [f"#{n}" for n in COUNT]),
        ("x", [f"{n}.0" for n in COUNT]),
        ("x", [f"{n:03}" for n in COUNT]),
        ("x", [f"{n:,}" for n in range(1, 1200)]),
        ("م", [str(n).translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")) for n in COUNT]),
    ],
)
def test_a_count_of_the_rows_is_ignored(title, cells):
    assert kind_of(title, cells) is Kind.IGNORED


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("x", SPREAD),
        ("x", sorted(SPREAD)),
        ("x", sorted(n * 37 for n in SPREAD)),
        ("x", range(50_000, 53_000, 100)),
        ("x", [n * 100_000 for n in SPREAD]),
        ("x", [f"{n / 100:.2f}" for n in sorted(SPREAD)]),
        ("x", [f"${n}" for n in SPREAD]),
        ("Salary", [50_000 + n for n in SPREAD]),
    ],
)
def test_amounts_that_all_differ_are_numbers(title, cells):
    assert kind_of(title, cells) is Kind.NUMBER


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("x", [f"₫{n}" for n in SPREAD]),
        ("x", [f"R{n}.50" for n in SPREAD]),
        ("x", [f"{n}kg" for n in SPREAD]),
        ("x", [f"{n // 60:02}:{n % 60:02}" for n in MINUTES]),
        ("x", [f"{n // 60}:{n % 60:02}:07" for n in MINUTES]),
        ("x", [f"{n // 60}h{n % 60:02}" for n in MINUTES]),
        ("x", [f"{n // 60:02}.{n % 60:02}" for n in MINUTES]),
        ("x", [f"9:{n:02} PM" for n in COUNT]),
        ("x", [f"{n // 60:02}{n % 60:02}" for n in MINUTES]),
        ("Start time", [f"09{n:02}" for n in COUNT]),
    ],
)
def test_measures_and_times_of_day_are_no_ids(title, cells):
    assert kind_of(title, cells) is not Kind.ID


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("x", [f"WO-{n}" for n in COUNT]),
        ("x", [f"7 {100 + n}" for n in COUNT]),
        ("x", [4100200300400500 + 100 * n for n in COUNT]),
        ("x", range(1001, 1031)),
        ("x", range(1001, 1500)),
        ("x", sorted(100_000 + n for n in SPREAD)),
        ("x", sorted(random.Random(0).sample(range(2000, 20_000), 1000))),
        ("x", [f"{n:06}" for n in SPREAD]),
        ("Invoice no.", SPREAD),
    ],
)
def test_codes_and_serial_numbers_are_ids(title, cells):
    assert kind_of(title, cells) is Kind.ID


def test_a_count_can_be_named_as_the_id():
    assert kind_of("No.", COUNT, id="No.") is Kind.ID


def test_a_count_under_the_title_id_gets_a_note_with_the_way_on():
    assert "name the column in the option id" in read("id", COUNT).notes[0]


@pytest.mark.parametrize(
    "cells", [["#DIV/0!", *(f"{n}.5" for n in range(11))], [f"{n}．５" for n in "０１２３４５６７８９"]]
)
def test_decimals_are_no_ids_beside_an_error_or_in_full_width(read, cells):
    assert read([{"hours": cell, "site": "N"} for cell in cells]).form.id_field is None


def test_one_negative_number_anywhere_in_a_long_column_shows_that_it_is_no_id(read):
    cells = ["7", "-5", *(str(13 * number) for number in range(1, 12_000))]
    assert read([{"change": cell, "site": "N"} for cell in cells]).form.id_field is None
