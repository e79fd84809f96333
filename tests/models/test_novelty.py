"""Forms with few records, and values that training never saw."""

import random

import numpy as np

import taskorder
from tests.support import samples


def test_a_new_payee_gets_the_odds_of_new_payees(read):
    """Regular payees mostly mean travel. One that comes up once may mean anything."""
    rng = random.Random(0)
    regular = [{"payee": f"Taxi {at % 4}", "account": "Travel"} for at in range(200)]
    once = [{"payee": f"Shop {at}", "account": rng.choice("ABCDE")} for at in range(50)]
    assistant = taskorder.train(read(regular + once, choices=["payee", "account"]))
    assert assistant.start({"payee": "Never seen"}).suggest("account").preselected == []
    assert assistant.start({"payee": "Taxi 1"}).suggest("account").preselected == ["Travel"]


def test_a_few_records_teach_the_text(read):
    assistant = taskorder.train(read(samples.repairs(12), text=["report"]))
    ticked = [assistant.start({"report": name.lower()}).suggest("system").preselected for name in samples.SYSTEMS]
    assert ticked == [[name] for name in samples.SYSTEMS]


def test_with_no_records_a_value_is_found_by_its_name(read):
    assistant = taskorder.train(read(samples.repairs(50), text=["report"]).take(np.arange(0)))
    assert assistant.start({"report": "the gasket is torn"}).suggest("part").preselected == ["Gasket"]


def test_a_field_whose_values_never_repeat_leaves_most_of_the_chance_to_a_new_one(read):
    rows = [{"note": "the same words", "code": f"v{at}"} for at in range(10)]
    step = taskorder.train(read(rows, text=["note"], choices=["code"])).start({"note": "the same words"}).next()
    assert sum(each.probability for each in step.suggestions) < 0.2
