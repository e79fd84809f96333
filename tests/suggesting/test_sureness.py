import math
import random
from dataclasses import replace

import numpy as np
import pytest

import taskorder
from taskorder.errors import InputError
from taskorder.suggesting.memory import StepOutcome
from taskorder.suggesting.sureness import MOST_CHECKS, NO_CHECKS, Sureness, confidences
from tests.support import samples
from tests.support.observing import finished, fresh, observations, taught


def honest(count, seed=0):
    """Checks of three fields, each right as often as its confidence says."""
    rng = np.random.default_rng(seed)
    stated = rng.uniform(0.5, 1, count)
    return np.column_stack([np.arange(count) % 3, stated, rng.random(count) < stated, np.ones(count)])


def test_confidence_is_the_chance_of_exactly_the_ticks():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.2, 0.1, 0.72]])
    ticked = np.array([[True, False], [False, False]])
    assert confidences(probabilities, ticked, single=True) == pytest.approx([0.8, 0.72])
    assert confidences(probabilities, ticked, single=False) == pytest.approx([0.8 * 0.9, 0.8 * 0.9])


def test_the_bar_is_a_little_above_where_the_precision_just_holds():
    assert 0.89 < Sureness(honest(6000)).bar(0.95).confidence < 0.93  # from 0.9 up, the mean is 0.95


@pytest.mark.parametrize("checks", [NO_CHECKS, np.array([StepOutcome(0, 0.99, True)] * 12)])
def test_too_little_evidence_passes_nothing(checks):
    assert Sureness(checks).bar(0.95).confidence == math.inf
    assert Sureness(checks).measured(0.95) == (0, None, 0)


def test_spot_checks_stand_for_the_answers_that_were_passed():
    checks = np.array([[StepOutcome(0, 0.8, at % 4 > 0), StepOutcome(0, 0.99, True, 10)] for at in range(100)])
    assert Sureness(checks.reshape(-1, 4)).measured(0.95) == pytest.approx((1, 1075 / 1100, 200))


def test_a_field_whose_latest_checks_fail_is_asked_until_they_hold():
    failing = np.vstack([honest(3000), [StepOutcome(1, 0.99, False, 20)] * 3])
    assert not Sureness(failing).bar(0.95).passes(1, 0.99)
    assert Sureness(np.vstack([failing, honest(6000, seed=1)])[-MOST_CHECKS:]).bar(0.95).passes(1, 0.99)


def test_one_field_is_not_much_worse_than_the_precision():
    checks = honest(6000)
    checks[checks[:, 0] > 0, 1:3] = 0.999, 1
    assert Sureness(checks).measured(0.95, field_id=0).precision > 0.93


def test_checks_from_before_a_change_of_habits_no_longer_count():
    checks = np.array([StepOutcome(0, 0.99, at % 2) for at in range(300)] + [StepOutcome(0, 0.99, True)] * 60)
    assert Sureness(checks).bar(0.95).passes(0, 0.99)


def test_the_curve_ends_at_all_answers():
    checks = honest(500)
    curve = Sureness(checks).curve
    assert (curve.passed[-1], curve.precision[-1]) == pytest.approx((1, checks[:, 2].mean()))


def test_what_the_text_tells_is_sure_and_a_toss_is_not(assistant):
    entry = assistant.start({"report": "pump leak near unit"}, precision=0.95)
    assert [entry.suggest(name).sure for name in ("system", "crew")] == [True, False]


def test_no_step_is_sure_without_a_precision(assistant):
    assert not any(step.sure for step in assistant.start({"report": "pump leak"}).proposals())


def test_a_young_form_is_sure_of_nothing(read):
    young = taskorder.train(read(samples.repairs(15), text=["report"]))
    assert not any(step.sure for step in young.start({"report": "pump leak"}, precision=0.8).proposals())


@pytest.mark.parametrize("precision", [0, 1, 95, "0.95", math.nan])
def test_a_precision_is_a_share(assistant, precision):
    with pytest.raises(InputError, match="between 0 and 1"):
        assistant.start(precision=precision)


@pytest.mark.parametrize("checked_share", [1, 0.2])
def test_it_recovers_after_a_change_of_habits(assistant, checked_share):
    """From the start, the crew is a toss. A passed answer is saved as it was offered, right or wrong."""
    rng = random.Random(0)
    learner = fresh(assistant)
    right = []
    for key, truth in enumerate(finished(130, seed=1)):
        truth["crew"] = [rng.choice(["Red", "Blue"])]
        entry = learner.start({"report": truth["report"]}, precision=0.95)
        checks = []
        while step := entry.next():
            is_right = set(step.preselected) == set(truth[step.field]) - {""}
            is_checked = not step.sure or rng.random() < checked_share
            if is_checked:
                weight = 1 / checked_share if step.sure else 1
                checks.append(StepOutcome(list(truth).index(step.field), step.confidence, is_right, weight))
            if step.sure and key >= 60:
                right.append(is_right)
            entry.answer(step.field, truth[step.field] if is_checked else step.preselected)
        [seen] = observations(learner, [entry.values], key)
        learner = taught(learner, [replace(seen, checks=tuple(checks))])
    assert len(right) > 50
    assert np.mean(right) > 0.93


def test_observed_answers_are_checks(assistant):
    learner = fresh(assistant)
    learner.observe({"report": "pump", "system": "Valve", "crew": None})
    [check] = learner.state.sureness.checks[len(assistant.state.sureness.checks) :]
    assert (check[0], check[2]) == (1, False)


def test_proposals_are_the_steps_of_accepting_every_tick(assistant):
    entry = assistant.start({"report": "pump leak", "crew": "Red"}, precision=0.95)
    proposed = entry.proposals()
    assert list(entry.values) == ["report", "crew"]
    for step in proposed:
        assert entry.next() == step
        entry.answer(step.field, step.preselected)
    assert entry.proposals() == []


def test_many_certain_answers_carry_no_toss_up_along():
    checks = [(0, 0.99, True, 1)] * 19 + [(1, 0.55, True, 1)] + [(0, 0.99, True, 1)] * 19 + [(1, 0.55, False, 1)]
    bar = Sureness(np.array(checks * 50, float)).bar(0.95)
    assert bar.passes(0, 0.99)
    assert not bar.passes(1, 0.55)
