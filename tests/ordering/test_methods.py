import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import taskorder
from taskorder import TaskorderError
from taskorder.forms.field import Presence
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName, Place, Rule, Settings
from taskorder.models import registry
from taskorder.ordering import exact, methods, rules, subsets, walk
from taskorder.ordering.entropy import Entropies
from taskorder.ordering.preferences import by_replay
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.scoring.metrics import ADDITIVE, Metric, score
from taskorder.scoring.replay import Replayer
from tests.support import samples

COAST, SIZE, TOWN, NOISE = range(4)


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    """The town gives away the coast and the size, and they hardly narrow it down. The noise tells nothing."""
    rng = random.Random(0)
    drawn = [rng.randrange(48) for _ in range(1200)]
    rows = [{"coast": f"c{n % 3}", "size": f"s{n % 4}", "town": f"t{n}", "noise": rng.choice("aab")} for n in drawn]
    records = taskorder.read_records(samples.write_csv(tmp_path_factory.mktemp("towns") / "towns.csv", rows))
    return records, registry.fit(ModelName.DEFAULT, records.take(np.arange(900)), 0)


def replayer_of(towns, **changes):
    records, model = towns
    return Replayer(model, Records(replace(records.form, **changes), records.take(np.arange(900, 1200)).columns))


@pytest.mark.parametrize("as_published", [True, False])
def test_every_metric_finds_a_planted_dependency(towns, as_published):
    for found in by_replay(replayer_of(towns), list(Metric), 6, 0, as_published=as_published).values():
        assert found.margins[TOWN, SIZE] > 2 * found.errors[TOWN, SIZE] > 0
        assert found.margins[TOWN, SIZE] > abs(found.margins[NOISE, SIZE])


@pytest.mark.parametrize("metric", Metric)
def test_the_papers_omega_is_the_mean_of_the_own_scores_of_the_records_with_the_row_first(towns, metric):
    records, model = towns
    coasts = records.columns[COAST].copy()
    coasts[900:930:2] = None  # so that records differ in size, and a pooled score is another
    records = replace(records, columns=(coasts, *records.columns[1:]))
    orders = np.random.default_rng(5).random((30, 4)).argsort(axis=1)
    town_first = np.flatnonzero(orders.argsort(axis=1)[:, TOWN] < orders.argsort(axis=1)[:, SIZE])
    own = [score(Replayer(model, records.take([900 + at])).replay(orders[at]), metric) for at in town_first]
    found = by_replay(Replayer(model, records.take(np.arange(900, 930))), [metric], 1, 5, as_published=True)
    assert found[metric].omega[TOWN, SIZE] == pytest.approx(np.mean(own))


def test_the_forms_omega_pools_every_record_on_both_sides(towns):
    replayer = replayer_of(towns)
    orders = np.random.default_rng(5).random((300, 4)).argsort(axis=1)
    is_town_first = orders.argsort(axis=1)[:, [TOWN]] < orders.argsort(axis=1)[:, [SIZE]]
    by_hand = score(replayer.replay(np.where(is_town_first, orders, orders[:, ::-1])))
    assert by_replay(replayer, [Metric.UTILITY], 1, 5)[Metric.UTILITY].omega[TOWN, SIZE] == pytest.approx(by_hand)


def test_standard_errors_match_the_spread_between_runs(towns):
    replayer = replayer_of(towns)
    runs = [by_replay(replayer, [Metric.UTILITY], 1, seed, as_published=True)[Metric.UTILITY] for seed in range(30)]
    spread = np.std([each.margins[NOISE, SIZE] for each in runs])
    assert np.mean([each.errors[NOISE, SIZE] for each in runs]) == pytest.approx(spread, rel=0.35)


def test_weights_and_costs_count(towns):
    def margin(**changes):
        return by_replay(replayer_of(towns, **changes), [Metric.UTILITY], 3, 0)[Metric.UTILITY].margins[TOWN, SIZE]

    light = tuple(replace(field, weight=0.01) if field.id == SIZE else field for field in towns[0].form.fields)
    assert margin(fields=light) < margin() * 0.8
    assert margin(settings=Settings(addition_cost=9)) != pytest.approx(margin())


def test_ordering_by_conditional_entropy_is_ordering_by_entropy(towns):
    entropies, free = Entropies.of(towns[0]), rules.constraints_of(towns[0].form)
    assert entropies.preferences.omega[TOWN, SIZE] == pytest.approx(0)
    assert np.allclose(entropies.preferences.margins, entropies.own[:, None] - entropies.own)
    assert methods.solve(entropies.preferences, free).order == entropies.decreasing(free) == [TOWN, SIZE, COAST, NOISE]
    assert entropies.by_information_gain(free)[0] == TOWN


@pytest.mark.parametrize("own_rules", [(), (Rule(SIZE, Place.BEFORE, TOWN), Rule(NOISE, Place.AT, 2))])
def test_the_exact_optimum_equals_brute_force(towns, own_rules):
    replayer = replayer_of(towns, rules=own_rules)
    constraints = rules.constraints_of(replayer.form)
    replays = [replayer.replay(list(order)) for order in permutations(range(4)) if constraints.allows(order)]
    for metric, order in exact.best_orders(replayer, ADDITIVE, constraints).items():
        assert constraints.allows(order)
        assert score(replayer.replay(order), metric) == pytest.approx(max(score(each, metric) for each in replays))
    with pytest.raises(TaskorderError, match="adds up"):
        exact.best_orders(replayer, [Metric.MACRO_F1], constraints)


def test_the_order_varies_only_for_a_gain_that_is_more_than_chance(towns):
    (records, model), town_last = towns, [COAST, SIZE, NOISE, TOWN]
    assert walk.learn(replayer_of(towns), town_last).boldness > 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        unrelated = Records(records.form, tuple(rng.permutation(column)[:100] for column in records.columns))
        assert walk.learn(Replayer(model, unrelated), town_last).boldness == 0


@pytest.mark.parametrize(
    "own_rules",
    [(Rule(TOWN, Place.LAST),), (Rule(NOISE, Place.FIRST), Rule(SIZE, Place.BEFORE, TOWN)), (Rule(TOWN, Place.AT, 3),)],
)
def test_every_method_obeys_the_rules(towns, own_rules):
    replayer = replayer_of(towns, rules=own_rules)
    form, constraints = replayer.form, rules.constraints_of(replayer.form)
    fixed = methods.fixed_orders(by_replay(replayer, list(Metric), 1, 0), Entropies.of(towns[0]), constraints)
    bold = Walk(replayer.suggester, fixed[methods.EXPERT], Adaptation(999, {COAST: 1, SIZE: 1}))
    trained = taskorder.train(Records(form, towns[0].take(np.arange(100)).columns))
    orders = [*fixed.values(), *methods.random_orders(50, constraints, 0), *bold.orders(replayer)]
    assert [order for order in orders if rules.broken_by(form, list(order))] == []
    assert rules.broken_by(form, [form.field(name).id for name in trained.order]) == []


@pytest.mark.parametrize(
    ("own_rules", "message"),
    [
        (
            [Rule(TOWN, Place.FIRST), Rule(NOISE, Place.LAST), Rule(SIZE, Place.BEFORE, TOWN)],
            '"town" first; "size" before "town"\\.',
        ),
        ([Rule(TOWN, Place.FIRST), Rule(SIZE, Place.AT, 1)], '"town" first; "size" at position 1'),
        ([Rule(TOWN, Place.BEFORE, SIZE), Rule(SIZE, Place.BEFORE, TOWN)], "contradict each other"),
        ([Rule(TOWN, Place.AT, 9)], "cannot be met with 4 fields"),
    ],
)
def test_contradictory_rules_are_named(towns, own_rules, message):
    with pytest.raises(TaskorderError, match=message):
        rules.constraints_of(replace(towns[0].form, rules=tuple(own_rules)))


@pytest.mark.parametrize("own_rules", [(), (Rule(TOWN, Place.LAST),), (Rule(SIZE, Place.BEFORE, TOWN),)])
def test_only_the_orders_that_obey_the_rules_are_counted(towns, own_rules):
    constraints = rules.constraints_of(replace(towns[0].form, rules=own_rules))
    assert subsets.count_orders(constraints) == sum(map(constraints.allows, permutations(range(4))))


def with_the_town_hidden(towns, **changes):
    form = towns[0].form
    fields = form.with_field(replace(form.fields[TOWN], presence=Presence.HIDDEN)).fields
    return replayer_of(towns, fields=fields, **changes)


def test_a_hidden_list_has_no_preference(towns):
    found = by_replay(with_the_town_hidden(towns), [Metric.UTILITY], 1, 0)[Metric.UTILITY]
    assert not found.margins[TOWN].any()


def test_a_hidden_list_is_known_before_every_step(towns):
    form = with_the_town_hidden(towns).form
    assert set(methods.random_orders(20, rules.constraints_of(form), 0)[:, 0]) == {TOWN}


def test_a_hidden_list_is_no_check_of_sureness(towns):
    assert set(with_the_town_hidden(towns).checks([TOWN, COAST, SIZE, NOISE])[:, 0]) == {COAST, SIZE, NOISE}


@pytest.mark.parametrize(
    ("rule", "asked"),
    [
        (Rule(NOISE, Place.FIRST), [NOISE, COAST, SIZE]),
        (Rule(NOISE, Place.AT, 2), [COAST, NOISE, SIZE]),
        (Rule(COAST, Place.AT, 4), [COAST, SIZE, NOISE]),
        (Rule(TOWN, Place.LAST), [COAST, SIZE, NOISE]),
        (Rule(SIZE, Place.BEFORE, TOWN), [COAST, SIZE, NOISE]),
    ],
)
def test_rules_count_only_the_fields_that_are_asked(towns, rule, asked):
    form = with_the_town_hidden(towns, rules=(rule,)).form
    assert rules.asked(form, rules.mended(form, [])) == asked
