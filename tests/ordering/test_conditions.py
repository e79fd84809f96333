"""For random conditions and sections, every order is valid, and replay equals walking an entry."""

import random
from dataclasses import replace
from itertools import groupby, permutations

import numpy as np
import pytest

from taskorder.assistant_state import AssistantState
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field, Logic, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.models import registry
from taskorder.ordering import exact, lop, methods, rules
from taskorder.ordering.entropy import Entropies
from taskorder.ordering.preferences import by_replay
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.scoring.metrics import Metric
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.suggester import Suggester

SECTIONS = [(), ("A",), ("A",), ("A", "B"), ("A", "B"), (), ("C",), ("C",)]


def random_field(rng, at, fields, section):
    kind = Kind.NUMBER if at in (2, 5) else rng.choice([Kind.SINGLE, Kind.MULTI])
    gates = rng.sample(fields, min(at, rng.choice([0, 1, 1, 2])))
    tests = [
        rng.choice(["selected(${%s}, 'a')", "${%s} != 'b'"] if gate.is_choice else ["${%s} > 0"]) % gate.name
        for gate in gates
    ]
    values = () if kind is Kind.NUMBER else ("a", "b", "c")
    return Field(
        at,
        f"f{at}",
        kind,
        choices=Choices(values=values),
        logic=Logic(condition=rng.choice([" and ", " or "]).join(tests), section=section),
    )


@pytest.fixture(scope="module", params=range(8))
def records(request):
    rng = random.Random(request.param)
    fields = []
    for at, section in enumerate(SECTIONS):
        fields.append(random_field(rng, at, fields, section if request.param % 2 else ()))
    leanings = [rng.randrange(3) for _ in range(40)]
    rows = [
        [(rng.choice([own, own, 0]),) if field.is_choice else str(rng.randrange(3)) for field in fields]
        for own in leanings
    ]
    return Records.from_rows(Form("random", tuple(fields)), rows)


@pytest.fixture(scope="module")
def replayer(records):
    return Replayer(registry.fit(ModelName.SVM, records, 0), records)


def adaptive(form):
    return Adaptation(150, dict.fromkeys(range(len(form.fields)), 0.5))


def is_valid(form, sequence):
    late = [form.fields[each] for each in sequence if each in form.dependencies.late]
    runs = [
        path
        for depth in (1, 2)
        for path, _ in groupby(each.logic.section[:depth] for each in late)
        if len(path) == depth
    ]
    needs = form.dependencies.needs
    return len(runs) == len(set(runs)) and all(needs[each] <= set(sequence[:at]) for at, each in enumerate(sequence))


def test_every_method_asks_a_conditions_fields_first_and_keeps_sections_together(records, replayer):
    form = records.form
    constraints = rules.constraints_of(form)
    preferences = by_replay(replayer, [Metric.UTILITY], 2, 0)
    orders = list(methods.fixed_orders(preferences, Entropies.of(records), constraints).values())
    orders += exact.best_orders(replayer, [Metric.UTILITY], constraints).values()
    orders += methods.random_orders(10, constraints, 0).tolist()
    for order in orders:
        walk = Walk(replayer.suggester, order)
        assert is_valid(form, walk.sequence)
        assert [each for each in walk.sequence if each in walk.choices] == walk.choices


@pytest.mark.parametrize("hidden", [1, 7])
def test_a_hidden_list_moves_no_other(records, replayer, hidden):
    form = records.form.with_field(replace(records.form.fields[hidden], presence=Presence.HIDDEN))
    suggester = Suggester(form, replayer.suggester.model)
    for order in methods.random_orders(10, rules.constraints_of(form), 0).tolist():
        assert Walk(suggester, order).choices == rules.asked(form, rules.to_ids(form, order))


def test_the_solver_finds_the_best_order_that_is_allowed(records):
    constraints = rules.constraints_of(records.form)
    weights = np.random.default_rng(0).random((6, 6))
    best = max(lop.value_of(weights, list(order)) for order in permutations(range(6)) if constraints.allows(order))
    assert lop.solve(weights, constraints).value == pytest.approx(best)


@pytest.mark.parametrize("varies", [False, True])
def test_replay_equals_walking_an_entry(records, replayer, varies):
    form = records.form
    order = rules.mended(form, [field.id for field in reversed(form.choice_fields)])
    assistant = AssistantState.of(form, replayer.suggester.model, order, adaptive(form))
    orders = assistant.start(adaptive=varies).walk.orders(replayer)
    replay = replayer.replay(orders)
    for row, answers in enumerate(records.answers()):
        entry = assistant.start({name: answers[name] for name in ("f2", "f5")}, adaptive=varies)
        walked = []
        while step := entry.next():
            walked.append((step.field, pytest.approx(step.suggestions[0].probability, abs=1e-4)))
            entry.answer(step.field, answers[step.field])
        asked = [at for at in orders[row] if replay.answered[row, at]]
        assert walked == [(form.choice_fields[at].name, replay.confidence[row, at]) for at in asked]


def test_a_blank_that_does_not_apply_is_not_learned_as_none():
    gate = Field(0, "gate", Kind.SINGLE, choices=Choices(values=("yes", "no")))
    form = Form("form", (gate, replace(gate, id=1, name="then").with_logic(condition="${gate} = 'yes'")))
    assert list(Records.from_rows(form, [[(0,), ()], [(1,), ()]]).applicable().columns[1]) == [(), None]
