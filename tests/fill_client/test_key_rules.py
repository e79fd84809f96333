"""Python's side of key_rules.json. key-rules.test.js is JavaScript's."""

import json
from operator import itemgetter
from pathlib import Path

import pytest

from taskorder.evaluation.keys import Picker, typed_keys
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field, Need
from taskorder.forms.kinds import Kind
from taskorder.forms.spelling import search_key, value_key
from taskorder.forms.value_search import rows_are_numbered

CASES = json.loads(Path(__file__).with_name("key_rules.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES["spellings"], ids=itemgetter("text"))
def test_the_keys_of_a_spelling(case):
    assert value_key(case["text"]) == case["valueKey"]
    assert search_key(case["text"]) == case["searchKey"]


@pytest.mark.parametrize("name", CASES["lists"])
def test_whether_rows_are_numbered(name):
    listed = CASES["lists"][name]
    assert rows_are_numbered(listed["values"], Kind(listed.get("kind", "single"))) == listed["numbered"]


@pytest.mark.parametrize("case", CASES["entries"], ids=itemgetter("rule"))
def test_the_fewest_keys(case):
    """The values are likeliest first. Where `ticked` is null, it is the page without suggestions."""
    values = tuple(CASES["lists"][case["list"]]["values"])
    field = Field(
        0, "field", Kind(case["kind"]), need=Need(case.get("need", "optional")), choices=Choices(values=values)
    )
    ranked = range(len(values))
    picker = Picker(field, ranked)
    answer = list(map(values.index, case["answer"]))
    if case["ticked"] is None:
        keys = picker.unaided(answer)
    else:
        keys = picker.aided(ranked, list(map(values.index, case["ticked"])), answer)
    assert " ".join(keys) == case["keys"]


@pytest.mark.parametrize("case", CASES["typed"]["entries"], ids=itemgetter("rule"))
def test_the_fewest_keys_in_a_typed_field(case):
    typed, answer = CASES["typed"], case["answer"]
    keys = typed_keys(
        typed["suggestions"],
        case["isPreselected"],
        typed["completions"],
        answer,
        lambda own: own.lower() == answer.lower(),
    )
    assert " ".join(keys) == case["keys"]
