import json
import random

import pytest

from taskorder.forms.kinds import Kind
from tests.tables.saving import answers, reading

PLAIN = ["Leak", "Noise", "Heat", "Smoke", "Rust"]
WITH_COMMAS = ["Leak", "Noise, hum, or rattle", "Heat (motor, pump)", "Seal, shaft", "Seal, lip", "Over $1,000"]


def picks(options, seed=0, count=80):
    """Ticked in the options' order, as on a survey."""
    rng = random.Random(seed)
    return [sorted(rng.sample(options, rng.choice([0, 1, 1, 2, 3])), key=options.index) for _ in range(count)]


def faults(header, rows, **options):
    """The field "faults" of a table that has these columns after an id."""
    return [row["faults"] for row in answers([*header, *([n, *row] for n, row in enumerate(rows))], **options)]


def in_one_cell(cells, **options):
    return faults([["id", "faults"]], [[cell] for cell in cells], **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("options", "write"),
    [
        *((PLAIN, mark.join) for mark in ("|", " | ", ";", "; ", ",", ", ", ";#", "\n", "\r\n")),
        *((WITH_COMMAS, write) for write in (", ".join, ";".join, json.dumps, repr)),
        (WITH_COMMAS, lambda values: ",".join(f'"{value}"' if "," in value else value for value in values)),
        (PLAIN, lambda values: "".join(f"{value};" for value in values)),
        (PLAIN, lambda values: ";#".join(f"{value};#{PLAIN.index(value)}" for value in values)),
        (PLAIN, lambda values: repr(values).replace(",", "")),
        (PLAIN, lambda values: "{" + ",".join(values) + "}"),
        (PLAIN, lambda values: f"c({json.dumps(values)[1:-1]})" if values[1:] else "".join(values)),
        (["leak", "loud_noise", "heat", "smoke"], " ".join),
        (["sla-breach", "2fa", "#VIP", "refund"], " ".join),
        (PLAIN, lambda values: json.dumps([{"id": 7, "name": value} for value in values])),
        (["Oil leak", "Hot pump", "Dull blade"], lambda values: "[" + ", ".join(f"u{v!r}" for v in values) + "]"),
        (["Oil leak", *PLAIN], lambda values: "{" + ",".join(values).replace("Oil leak", '"Oil leak"') + "}"),
        (["1", "2", "3", "10"], ", ".join),
    ],
)
def test_values_in_one_cell(options, write, seed):
    picked = picks(options, seed)
    assert in_one_cell(map(write, picked)) == picked


@pytest.mark.parametrize(
    "values",
    [
        ["Seal, shaft", "Seal, lip", "Bearing, shaft", "Impeller"],
        ["Seal", "Seal, shaft", "Seal, lip", "Bearing", "Bearing, thrust"],
        ["Smith, Ann", "Smith, Bo", "Lee, Ann", "Lee, Kim"],
        ["Portland, OR", "Portland, ME", "Salem, OR"],
        ["Yes", "No", "Yes, sometimes", "No, never"],
        ["1,5", "2,5", "1", "2", "5"],
        ["N/A", "I/O", "A", "O"],
        ["Fire", "Smoke", "Fire / Smoke", "Health", "Safety", "Health & Safety"],
        ["Seal", "Shaft", "Seal, Shaft", *PLAIN],
        ["Hardware | Printer", "Hardware | Laptop", "Software | Mail"],
        ["light blue", "dark blue", "blue", "red"],
        ["[none]", "[0, 10]", "[11, 20]"],
    ],
)
def test_single_values_are_never_split(values):
    assert in_one_cell(values * 10) == [[value] for value in values * 10]


def test_prose_is_never_split():
    cells = [f"Pump {n} leaked, so we stopped; the crew of shift {n * 7} came, too late" for n in range(40)]
    assert in_one_cell(cells) == cells


def test_a_forced_kind_decides_about_splitting():
    single, multi = (("faults", Kind.SINGLE),), (("faults", Kind.MULTI),)
    assert in_one_cell(["a|b", "a", "b"], kinds=single, separator="|") == [["a|b"], ["a"], ["b"]]
    assert in_one_cell(['["a"]', '["a", "b"]'], kinds=single) == [["a"], ['["a", "b"]']]
    assert in_one_cell(["a, b", "c, d"], kinds=multi) == [["a", "b"], ["c", "d"]]
    assert in_one_cell(["a, b; c", "d"], kinds=multi) == [["a, b", "c"], ["d"]]
    assert in_one_cell(["a / b", "a", "N/A", "b"], kinds=multi)[0] == ["a", "b"]
    assert in_one_cell(["N/A", "C++"], kinds=multi) == [["N/A"], ["C++"]]


@pytest.mark.parametrize(
    "titles",
    [
        ["faults"] * 3,
        ["faults", "faults.1", "faults.2"],
        *([title.format(n) for n in range(3)] for title in ("faults {}", "faults[{}]", "faults/{}", "faults ({})")),
    ],
)
def test_repeated_columns(titles):
    picked = picks(PLAIN)
    assert faults([["id", *titles]], [[*values, "", "", ""][:3] for values in picked]) == picked


@pytest.mark.parametrize(
    ("title", "yes", "no"),
    [
        ("faults/{}", "1", "0"),
        ("faults.{}", "TRUE", "FALSE"),
        ("faults_{}", "1.0", "0.0"),
        ("faults [{}]", "Yes", "No"),
        ("faults (choice={})", "Checked", "Unchecked"),
        ("faults: {}", "x", ""),
        ("faults - {}", "{}", ""),
    ],
)
def test_a_column_for_each_option(title, yes, no):
    picked = picks(PLAIN)
    rows = [[yes.format(option) if option in values else no for option in PLAIN] for values in picked]
    assert faults([["id", *map(title.format, PLAIN)]], rows) == picked


@pytest.mark.parametrize("options", [WITH_COMMAS, list("12345")])
def test_options_under_their_question(options):
    picked = picks(options)
    header = [["id", "faults", *[""] * len(options), "Site"], ["", *options, "Other (please specify)", "Response"]]
    rows = [[*(option * (option in values) for option in options), "", "North"] for values in picked]
    assert faults(header, rows) == picked


def test_numbered_columns_that_each_hold_one_option():
    picked = picks(PLAIN)
    header = [["id", *(f"faults_{n}" for n in range(len(PLAIN)))]]
    assert faults(header, [[option * (option in values) for option in PLAIN] for values in picked]) == picked


def test_missing_cells_are_the_empty_places_of_a_list():
    picked = picks(PLAIN)
    rows = [[*values, "NA", "NA", "NA"][:3] for values in picked]
    assert faults([["id", *["faults"] * 3]], rows, missing=("NA",)) == [values or None for values in picked]


def test_options_beside_their_summary():
    options = ["Oil leak", "Leak", "Noise/hum"]
    rows = [["Oil leak Noise/hum", 1, 0, 1], ["Leak", "", "", ""], ["Leak Dropped option", 0, 1, 0]]
    header = [["id", "faults", *(f"faults/{option}" for option in options)]]
    assert faults(header, rows) == [["Oil leak", "Noise/hum"], ["Leak"], ["Leak", "Dropped option"]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("is_open,is_late,is_paid\n1,0,1\n0,0,1\n", {}),
        ("Address 1,Address 2\nMain St,Flat 2\nHigh St,\n", {}),
        ("ok 1,ok 2\nYes,\nYes,Yes\n,Yes\n", {}),
        ("country,country\nFR,DE\nDE,DE\n", {}),
        ("Comment,Comment\nthe pump leaks badly,we changed the seal\nthe valve is stuck,\n", {}),
        ("tag,tag\na,b\nb,\n", {"choices": ("tag (2)",)}),
        ("q/a,q/b\n1,0\n1,1\n", {"choices": ("q/a",)}),
    ],
)
def test_columns_that_only_look_alike_stay_apart(text, options):
    assert len(reading(text, **options).records.form.fields) == text.partition("\n")[0].count(",") + 1


@pytest.mark.parametrize("mark", [" / ", " + ", "、", "；", "\t", "\x1d", " • ", "<br>", "::"])
def test_an_unusual_separator_is_found_and_noted(mark):
    picked = picks(PLAIN)
    read = reading([["row", "faults"], *([n, mark.join(values)] for n, values in enumerate(picked))])
    assert [row["faults"] for row in read.records.answers()] == picked
    assert "option separator" in read.records.notes[0]
    assert read.reasons["faults"] == "its cells hold several values"


def test_separators_may_be_mixed():
    picked = picks(PLAIN)
    assert in_one_cell([", ", "; "][n % 2].join(values) for n, values in enumerate(picked)) == picked


@pytest.mark.parametrize(("mark", "count"), [("; ", 1), (", ", 8)])
def test_a_few_lists_among_many_values(mark, count):
    parts = [f"Part {letter}{number}" for letter in "ABCDEFGH" for number in range(9)]
    picked = [[part] for part in parts * 3] + [parts[n : n + 2] for n in range(count)]
    assert in_one_cell(map(mark.join, picked)) == picked


def test_the_names_of_a_few_groups_are_not_lists():
    parts = [f"Part {number}" for number in range(40)]
    values = [*parts, *(", ".join(parts[n : n + 2]) for n in (0, 5, 10, 15))]
    assert in_one_cell(values * 3) == [[value] for value in values * 3]


def test_a_value_keeps_its_slash_among_lists_that_are_joined_by_one():
    picked = [*picks(PLAIN), ["N/A"]]
    assert in_one_cell(map("/".join, picked)) == picked


@pytest.mark.parametrize("cells", [["3;#Pump", "7;#Valve"], ["Pump;", "Valve;"], ["['Pump']", "['Valve']"]])
def test_confirming_the_guessed_kind_changes_nothing(cells):
    confirmed = in_one_cell(cells * 3, kinds=(("faults", Kind.SINGLE),))
    assert confirmed == in_one_cell(cells * 3) == [["Pump"], ["Valve"]] * 3
