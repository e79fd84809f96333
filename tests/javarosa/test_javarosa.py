"""Our expressions and walks beside those of JavaRosa 5.1, whose answers `make.py` has kept."""

import json
import math
import re
import time
from functools import cache
from pathlib import Path

import pytest

from taskorder.forms.logic.scope import Scope
from taskorder.tables.xlsform.questions import import_form
from tests.javarosa import expressions
from tests.support import random_forms


def table(name):
    return list(map(json.loads, Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()))


CALCULATIONS = table("calculations.jsonl")
INTERVIEWS = table("interviews.jsonl")
OURS_ON_PURPOSE = {
    "${late} - ${early} > 0.06": "1",  # JavaRosa drops the time of day even where both sides have one
    "${early} < ${late}": "1",
    "${early} >= ${late}": "0",
    "${late} = ${early}": "0",
    "${early} = ${late}": "0",
    "string(${early})": "2026-03-01T09:00:00",
    "string(${late})": "2026-03-01T10:30:00",
    "round(-1260, -2)": "-1300",  # there it is -1200
    "${day} > '2026-02-01'": "1",  # there a text is no date until date() makes it one
    "max(-1, -2)": "-1",  # there no maximum is below 0
}


@pytest.fixture(scope="module")
def results():
    """List each calculation's result, and that as it reads again."""
    form = random_forms.read(expressions.form_of([row[:2] for row in CALCULATIONS]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        found = Scope.finished(form, parsed(form, expressions.ANSWERS)).calculations
    time.tzset()
    return [[found.get(form.field(f"{part}{at}").id) for part in "cr"] for at in range(len(CALCULATIONS))]


def parsed(form, answers):
    fields = map(form.field, answers)
    return {own.id: own.parse(answers[own.name].split() if own.is_choice else answers[own.name]) for own in fields}


def is_same(ours, theirs):
    """Numbers agree to 14 digits, however they are spelled, and times need not say their zone or their zeros."""
    ours, theirs = (re.sub(r"(T00:00:00)?(\.000)?(Z|\+00:00)?$", "", text or "") for text in (ours, theirs))
    theirs = {"2147483647": "Infinity", "-2147483648": "-Infinity"}.get(theirs, theirs)  # the ends of Java's integers
    if ours == theirs or "." not in theirs:
        return ours == theirs
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-14)
    except ValueError:
        return False


def test_a_calculation_gives_the_same(results):
    pairs = zip(CALCULATIONS, results, strict=True)
    assert [(row, ours) for row, (ours, _) in pairs if not is_same(ours, OURS_ON_PURPOSE.get(row[1], row[2]))] == []


def test_a_calculation_reads_the_same_in_another(results):
    pairs = ((row, ours) for row, (_, ours) in zip(CALCULATIONS, results, strict=True) if row[1] not in OURS_ON_PURPOSE)
    assert [(row, ours) for row, ours in pairs if ours.split("|")[1:] != row[3].split("|")[1:]] == []


@cache
def walks_of(number):
    form = import_form(INTERVIEWS[number]["sheets"], "form.xlsx", "form", None).form
    return [(form, parsed(form, walk["answers"]), walk) for walk in INTERVIEWS[number]["walks"]]


def names(form, field_ids):
    return {form.fields[field_id].name for field_id in field_ids}


@pytest.mark.parametrize("number", range(len(INTERVIEWS)))
class TestAWalk:
    def test_asks_the_same(self, number):
        for form, answers, walk in walks_of(number):
            questions = {name for name in walk["asked"] if not form.field(name).logic.is_note}
            assert names(form, random_forms.asked(form, answers)) == questions

    def test_offers_the_same_labels(self, number):
        for form, answers, walk in walks_of(number):
            for field in map(form.field, walk["offered"]):
                label_of = Scope.finished(form, answers).labelled(field).choices.label_of
                ours = " / ".join(map(label_of, random_forms.offered(form, field, answers))).split(" / ")
                theirs = " / ".join(walk["offered"][field.name]).split(" / ")
                # A label that has an answer in it shows that answer's label here, and its name there.
                assert {label.lower().split(" of")[0] for label in ours} == {
                    label.lower().split(" of")[0] for label in theirs
                }

    def test_refuses_the_same(self, number):
        for form, answers, walk in walks_of(number):
            ours = random_forms.refused(form, answers)
            needed = {field.id for field in form.fields if "not applicable" in field.need and field.id not in answers}
            assert names(form, ours - needed) == set(walk["refused"])

    def test_calculates_the_same(self, number):
        for form, answers, walk in walks_of(number):
            for field_id, result in Scope.finished(form, answers).calculations.items():
                assert is_same(result, walk["values"].get(form.fields[field_id].name, ""))
