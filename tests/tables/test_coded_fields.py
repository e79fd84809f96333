import random

import pytest

from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.tables.coded_fields import for_export
from tests.support.samples import BODY_PARTS, INJURIES

PAIRED = "Nature,NatureTitle\n" + "111,Fractures\n1311,Amputations\n" * 3


@pytest.mark.parametrize("header", ["Nature,NatureTitle", "dept_code,dept", "Part no,Part description"])
def test_a_code_column_beside_its_titles_is_one_field(read, header):
    [field] = read(PAIRED.replace("Nature,NatureTitle", header)).form.choice_fields
    assert field.choices.captions(["111"]) == ["111 Fractures"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PAIRED, {"choices": ["NatureTitle"]}),
        (PAIRED.replace("NatureTitle", "Ward"), {}),
        (PAIRED + "111,Burns\n111,Burns\n", {}),
    ],
)
def test_other_neighbours_stay_two_fields(read, text, options):
    assert len(read(text, **options).form.choice_fields) == 2


def test_an_export_keeps_the_title_column_true(read):
    form = read(PAIRED).form
    code = (form.fields[0].choices.value_id("111"),)
    rows = [(code, None), (code, "Amputations"), (code, "Fractures (closed)")]
    assert list(for_export(Records.from_rows(form, rows), False).columns[1]) == ["Fractures", "Fractures", rows[2][1]]


def test_an_export_can_add_labels(read, tmp_path):
    (tmp_path / "parts.csv").write_text(BODY_PARTS)
    first, *_ = for_export(read(INJURIES, codes={"part": tmp_path / "parts.csv"}), True).answers()
    assert list(first.items())[1:] == [("part", ["11"]), ("part label", "Skull")]


def kind_of(read, numbers):
    return read("x\n" + "\n".join(map(str, numbers))).form.fields[0].kind


def test_recurring_codes_of_several_lengths_are_a_list(read):
    draw = random.Random(0)
    codes = draw.sample(range(10, 3000), 60)
    assert kind_of(read, draw.choices(codes, [1 / rank for rank in range(1, 61)], k=600)) is Kind.SINGLE


@pytest.mark.parametrize(
    "quantity",
    [
        lambda draw: int(abs(draw.gauss(40, 20))),
        lambda draw: int(draw.expovariate(0.1)),
        lambda draw: 50 * int(draw.expovariate(0.1)),
        lambda draw: 10 * int(draw.expovariate(0.1)) + 9,
        lambda draw: 12 * int(draw.expovariate(0.1)),
    ],
    ids=["ages", "counts", "heights", "prices", "dozens"],
)
def test_recurring_quantities_stay_numbers(read, quantity):
    draw = random.Random(0)
    assert kind_of(read, [quantity(draw) for _ in range(600)]) is Kind.NUMBER


def test_an_option_that_nobody_ticked_is_on_its_list(read):
    [field] = read("Fault/Leak,Fault/Noise,Fault/Fire\n1,0,0\n1,1,0\n").form.fields
    assert field.choices.values == ("Leak", "Noise", "Fire")
