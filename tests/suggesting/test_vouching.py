import math

import numpy as np
import pytest
from scipy import stats

from taskorder.suggesting.backlog.judging import LARGEST_SAMPLE, LOOK_EVERY, RISK_AT_A_LOOK
from taskorder.suggesting.vouching import RISK, Checks, ladder, lower_bound, vouched_bar


def checks_of(wrong, confidences=0.99):
    """`wrong` has a row for each record, and a column for each field."""
    records, field_ids = np.indices(wrong.shape).reshape(2, -1)
    return Checks(
        records, field_ids, np.broadcast_to(confidences, wrong.shape).ravel(), wrong.ravel(), np.ones(wrong.size)
    )


def with_mistakes(records, fields, places):
    wrong = np.zeros((records, fields), bool)
    wrong.flat[list(places)] = True
    return wrong


def test_independent_answers_get_the_exact_binomial_bound():
    exact = stats.binomtest(290, 300, alternative="greater").proportion_ci(1 - RISK).low
    assert lower_bound(checks_of(with_mistakes(300, 1, range(10)))) == pytest.approx(exact)


def test_answers_that_err_together_count_as_one():
    together = lower_bound(checks_of(with_mistakes(300, 8, range(80))))
    assert together == pytest.approx(lower_bound(checks_of(with_mistakes(300, 1, range(10)))))


@pytest.mark.parametrize(("records", "vouches"), [(44, False), (45, True)])
def test_it_takes_45_faultless_records_however_many_fields_they_have(records, vouches):
    assert vouched_bar(checks_of(np.zeros((records, 20), bool)), [0.9], 0.95).passes(0, 0.99) == vouches


def test_the_walk_ends_at_the_first_rung_that_fails():
    confidences = np.repeat([0.99, 0.97, 0.9], [100, 20, 3000])[:, None]
    checks = checks_of(with_mistakes(3120, 1, range(100, 108)), confidences)
    assert vouched_bar(checks, [0.99, 0.97, 0.9], 0.95).confidence == 0.99


def test_a_field_that_is_plainly_worse_is_left_out_and_the_rest_is_filled():
    bar = vouched_bar(checks_of(with_mistakes(200, 4, range(2, 160, 4))), [0.9], 0.95)
    assert (bar.left_out, bar.passes(0, 0.99), bar.passes(2, 0.99)) == ([2], True, False)


def test_a_field_that_the_sample_has_hardly_seen_is_left_out():
    confidences = np.full((200, 2), 0.99)
    confidences[9:, 1] = 0.5
    assert vouched_bar(checks_of(np.zeros((200, 2), bool), confidences), [0.9], 0.95).left_out == [1]


def test_nothing_is_vouched_for_without_checks():
    assert vouched_bar(checks_of(np.zeros((0, 1), bool)), [0.9], 0.95).confidence == math.inf


def test_the_first_rung_has_enough_answers_though_the_form_is_modest():
    rungs = ladder(np.linspace(0.9, 0.94, 1001), 500, 0.95)
    assert (rungs[0], rungs[-1]) == pytest.approx((0.92, 0.9))


def test_all_the_looks_together_keep_to_the_risk():
    looks = np.arange(1, LARGEST_SAMPLE // LOOK_EVERY + 1)
    scores = np.random.default_rng(0).normal(size=(100_000, len(looks))).cumsum(axis=1) / np.sqrt(looks)
    assert (scores > stats.norm.isf(RISK_AT_A_LOOK)).any(axis=1).mean() < RISK


@pytest.mark.parametrize("whole_records", [0, 0.01, 0.055])
def test_a_precision_that_is_not_there_is_seldom_vouched_for(whole_records):
    rng = np.random.default_rng(0)
    released = [
        vouched_bar(
            checks_of((rng.random((200, 1)) < whole_records) | (rng.random((200, 8)) < 0.055 - whole_records)),
            [0.9],
            0.95,
        )
        for _ in range(300)
    ]
    assert np.mean([bar.confidence < math.inf for bar in released]) < RISK
