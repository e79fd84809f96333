"""Cells that look like one kind and are another."""

import pytest

from taskorder.forms.kinds import Kind
from tests.tables.saving import answers, as_json_lines, reading

KEYWORDS = [[f"topic {n}{letter}" for letter in "abcd"[: 2 + n % 3]] for n in range(12)]
JOBS = ["Planned repairs", "Urgent repairs", "Safety checks"]
SENTENCES = [f"the belt of conveyor {n} slips when it is cold" for n in range(25)]


def read(cells, title="x", **options):
    return reading([[title, "site"], *([cell, "a"] for cell in cells)], **options).records


def values(records):
    return [next(iter(answers.values())) for answers in records.answers()]


@pytest.mark.parametrize(
    ("title", "cells", "kind"),
    [
        ("x", [f"WO 2026/{n:03}" for n in range(9)], Kind.ID),
        ("x", [f"12 {n}" for n in range(300, 309)], Kind.ID),
        ("x", [f"12 {n}" for n in range(300, 990, 23)], Kind.NUMBER),
        ("Ticket ID", ["7", "1203", "88", "41", "950"], Kind.ID),
        ("recordId", ["qwxz", "abtr", "pl mn", "ZZ", "k.k"], Kind.ID),
        ("fluid", ["oil", "water", "brine", "glycol", "steam"], Kind.SINGLE),
        ("Site ID", ["north", "south"] * 5, Kind.SINGLE),
        ("x", [f"Plant and tools > {job} > Parts of kind {n}" for n, job in enumerate(JOBS * 5)], Kind.SINGLE),
        ("x", [f"Plant {top} / {job} / Parts from stock" for top in "abcde" for job in JOBS], Kind.SINGLE),
        ("x", [f"Pump: leaks at seal {n}" for n in range(12)], Kind.TEXT),
        ("x", [f"Pump > {sentence}" for sentence in SENTENCES], Kind.TEXT),
        ("金額", [f"{n * 137}元" for n in range(1, 12)], Kind.NUMBER),
        ("金额", [str(554_104_366 + n**7) for n in range(1, 12)], Kind.NUMBER),
        ("Ár", [f"{n * 7} 565 Ft" for n in range(1, 12)], Kind.NUMBER),
        ("Số tiền", [f"{n * 37}.000 ₫" for n in range(1, 12)], Kind.NUMBER),
        ("x", SENTENCES * 3, Kind.TEXT),
        ("x", SENTENCES * 20, Kind.SINGLE),
        ("x", SENTENCES[:6] * 3, Kind.SINGLE),
        ("x", [f'{{"name": "Kim {n}", "age": {n}}}' for n in range(12)], Kind.TEXT),
    ],
)
def test_kinds(title, cells, kind):
    assert read(cells, title).form.fields[0].kind is kind


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Red#Blue", "Red", "Blue", "Blue#Green", "Green"], ["Red", "Blue"]),
        (["C#", "F#", "C", "F"], ["C#"]),
        (["Line #1", "Line #2", "Line"], ["Line #1"]),
        (['{"labels": ["a", "b"]}', "a", "b"], ["a", "b"]),
        (['{"choices": ["a", "b"]}', *"abcdefgh"], ["a", "b"]),
        (['{"id": 3, "value": "High"}', '{"id": 4, "value": "Low"}'], ["High"]),
        (["[{'id': 1, 'name': 'Drama'}, {'id': 2, 'name': 'War'}]", "[]"], ["Drama", "War"]),
        (['{"nodes": [{"name": "bug"}, {"name": "ui"}]}', '{"nodes": []}'], ["bug", "ui"]),
    ],
)
def test_values_of_the_first_cell(cells, expected):
    assert values(read(cells))[0] == expected


@pytest.mark.parametrize(
    ("title", "mark", "options"), [("Author Keywords", "; ", {}), ("tags", ",", {}), ("x", ";", {"choices": ("x",)})]
)
def test_rare_keywords_come_apart_where_the_title_or_the_user_says_so(title, mark, options):
    assert values(read(map(mark.join, KEYWORDS), title, **options)) == KEYWORDS


def test_other_short_phrases_stay_text_with_a_note():
    assert "name it in the option choices" in read(map("; ".join, KEYWORDS)).notes[0]


@pytest.mark.parametrize(
    "twins", [["Seal", "seal."], ["AB1", "ＡＢ１"], ["ポンプ", "ﾎﾟﾝﾌﾟ"], ["Question/Help", "Question / Help"]]
)
def test_near_twins_stay_apart_with_a_note(twins):
    records = read(twins * 3)
    assert set(records.form.fields[0].choices.values) == set(twins)
    assert "merge them" in records.notes[0]


def test_a_decimal_that_may_be_two_codes_gets_a_note():
    assert "2,3 was read as one number" in read(["2,3", "1,3", "1", "2", "3"] * 2).notes[0]


@pytest.mark.parametrize("cells", [["1,5", "2,5", "1", "2", "5"], ["m2", "m²"], ["1,2", "7,25", "1", "2"]])
def test_what_is_not_in_doubt_gets_no_note(cells):
    assert read(cells * 3).notes == ()


@pytest.mark.parametrize("first", [0, 1])
def test_json_that_wraps_only_its_longer_lists_is_one_field(first):
    cells = [{"choices": ["a", "b"]}, "a", None, {"choices": []}]
    expected = [["a", "b"], ["a"], None, []]
    content = as_json_lines([["tags", "site"], *([cell, "x"] for cell in cells[first:] + cells[:first])])
    assert answers(content, "t.jsonl") == [
        {"tags": tags, "site": ["x"]} for tags in expected[first:] + expected[:first]
    ]
