from dataclasses import astuple, dataclass, replace
from math import log2

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, label_ranking_average_precision_score

from taskorder.evaluation import details, significance
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.forms.settings import Settings
from taskorder.models.layout import Layout
from taskorder.scoring.intervals import Estimate, resampled
from taskorder.scoring.metrics import Metric, by_field, score, tally
from taskorder.scoring.replay import Replayer

FORM = Form(
    "example",
    (
        Field(0, "tags", Kind.MULTI, choices=Choices(values=("a", "b", "c", "d"))),
        Field(1, "size", Kind.SINGLE, choices=Choices(values=("S", "L", "unseen"))),
    ),
)
ROWS = [((0, 1), (0,)), ((2,), (2,)), ((), None)]
TAGS = [[0.9, 0.2, 0.5, 0.1], [0.1, 0.2, 0.8, 0.05], [0.6, 0.1, 0.1, 0.1]]  # ticks a and c; c; a
SIZES = [[0.7, 0.3, 0], [0.4, 0.6, 0], [0.9, 0.1, 0]]  # ticks S; L; nothing, as it is not answered


@dataclass
class Stated:
    """A model whose probabilities are given, as (records, values) for each field."""

    layout: Layout
    probabilities: list
    cutoffs = novelty = meaning = condensing = None

    @property
    def seen(self):
        return np.hstack([self._with_none(field).any(axis=0) for field in range(len(self.layout))])

    def read(self, openings):
        return lambda evidence: self._with_none

    def _with_none(self, field):
        return np.pad(self.probabilities[field], [(0, 0), (0, 1)])


def replay_of(form=FORM, rows=ROWS, probabilities=(TAGS, SIZES)):
    replayer = Replayer(Stated(Layout.of(form), probabilities), Records.from_rows(form, rows))
    return replayer.replay(list(range(len(form.fields))))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (Metric.UTILITY, 1 - (2 * 2 + 3) / (2 * 5)),  # adds b and "unseen"; deletes c, L and a
        (Metric.UTILITY_W, 1 - (2 * log2(4) + 2 * log2(2) + 3) / (3 * 2 * log2(4) + 2 * 2 * log2(2))),
        (Metric.MICRO_F1, 2 * 3 / (5 + 6)),
        (Metric.MACRO_F1, (2 / 3 + 0 + 2 / 3 + 1 + 0 + 0) / 6),  # d is neither true nor ticked
        (Metric.MAP, ((1 + 2 / 3) / 2 + 1 + 1 + 0) / 4),
    ],
)
def test_a_worked_example(metric, expected):
    assert score(replay_of(), metric) == pytest.approx(expected)


def test_costs_and_weights_count():
    form = replace(FORM.with_field(replace(FORM.fields[1], weight=3)), settings=Settings(addition_cost=2.5))
    effort = (2.5 + 2) + 3 * (2.5 + 1)
    assert score(replay_of(form)) == pytest.approx(1 - effort / (2.5 * 3 + 3 * 2.5 * 2))


def test_the_details_of_the_worked_example():
    replay = replay_of()
    size, tags = details.effort_by_field(replay, [1, 0])
    assert astuple(size) == pytest.approx((1, 4 / 3, 2 / 3, 1 / 3))
    assert astuple(tags) == pytest.approx((0, 2, 2 / 3, 2 / 3))
    assert details.effort_by_step(replay, np.tile([1, 0], (3, 1))) == pytest.approx([1, 4 / 3])
    assert details.hit_rates(replay) == [0.75] * 9
    assert [(band.stated, band.right, band.cases) for band in details.calibration(replay)] == [
        (0.6, 0, 2),
        *((stated, 1, 1) for stated in (0.7, 0.8, 0.9)),
    ]
    confusions = [(FORM.fields[each.field_id].choices.values, each) for each in details.confusions(replay)]
    assert [(values[each.ticked], values[each.true]) for values, each in confusions] == [("c", "b"), ("L", "unseen")]


@pytest.fixture(scope="module")
def drawn():
    """The truth, and two models' probabilities with their replays."""
    rng = np.random.default_rng(0)
    truth = rng.random((300, 12)) < np.linspace(0.02, 0.4, 12)
    form = Form("drawn", (Field(0, "tags", Kind.MULTI, choices=Choices(values=tuple("abcdefghijkl"))),))
    rows = [(tuple(np.flatnonzero(row).tolist()),) for row in truth]
    stated = [0.5 * rng.random(truth.shape) + skill * truth for skill in (0.2, 0.15)]
    return truth, stated, [replay_of(form, rows, [each]) for each in stated]


def test_scikit_learn_agrees(drawn):
    truth, (stated, _), (replay, _) = drawn
    assert score(replay, Metric.MICRO_F1) == pytest.approx(f1_score(truth, stated > 1 / 3, average="micro"))
    assert score(replay, Metric.MACRO_F1) == pytest.approx(f1_score(truth, stated > 1 / 3, average="macro"))
    some = truth.any(axis=1)
    assert score(replay, Metric.MAP) == pytest.approx(label_ranking_average_precision_score(truth[some], stated[some]))


def test_the_sign_test_counts_each_decision(drawn):
    truth, stated, replays = drawn
    first, second = ((each > 1 / 3) == truth for each in stated)
    won, lost = (first & ~second).sum(), (second & ~first).sum()
    assert significance.wins(replays).tolist() == [[0, won], [lost, 0]]
    assert significance.sign_test(won, lost) == pytest.approx(2 * stats.binom.cdf(min(won, lost), won + lost, 0.5))
    assert significance.sign_test(0, 0) == 1


def test_a_paired_interval_agrees_with_scipy(drawn):
    (first, unaided), (second, _) = (by_field(replay, Metric.UTILITY) for replay in drawn[2])
    samples = (first - second).ravel(), unaided.ravel()
    peer = stats.bootstrap(samples, lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=0)
    ours = Estimate.of(np.subtract(*resampled([tally(replay, Metric.UTILITY) for replay in drawn[2]], seed=0)))
    assert ours.value == pytest.approx(samples[0].sum() / unaided.sum())
    assert (ours.low, ours.high) == pytest.approx(peer.confidence_interval, abs=0.01)
