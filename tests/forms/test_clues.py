"""Numbers and further dates as evidence, on dependencies that nothing else reveals."""

import random
from datetime import date, timedelta

import pytest

import taskorder
from taskorder.forms.numbers import amount_of

PLANTED = {
    "sign": lambda amount, days: amount < 0,
    "size": lambda amount, days: abs(amount) >= 1000,
    "roundness": lambda amount, days: amount % 1 == 0,
    "lateness": lambda amount, days: days < 0,
}


def invoices(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        amount = rng.choice([-1, 1]) * round(10 ** rng.uniform(1, 5), rng.choice([-1, 2]))
        issued = date(2024, 1, 1) + timedelta(rng.randrange(300))
        days = rng.randrange(-30, 30)
        known = {"issued": str(issued), "due": str(issued + timedelta(days)), "amount": f"{amount:.2f}"}
        yield known, {name: "AB"[rule(amount, days)] for name, rule in PLANTED.items()}


def test_planted_dependencies_are_learned(read):
    assistant = taskorder.train(read([known | truth for known, truth in invoices(400, seed=0)], choices=list(PLANTED)))
    cases = list(invoices(50, seed=1))
    right = {
        name: sum(assistant.start(known).suggest(name).preselected == [truth[name]] for known, truth in cases)
        for name in PLANTED
    }
    assert min(right.values()) >= 48, right


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        ("1 234,5", 1234.5),
        ("12-", -12),
        ("kr.5", 5),
        (".5", 0.5),
        ("1.234.567", 1234567),
        ("1234.567", 1234.567),
        ("1,234.567", 1234.567),
        ("9e999", None),
    ],
)
def test_an_amount_is_read_as_it_is_written(cell, amount):
    assert amount_of(cell) == amount
