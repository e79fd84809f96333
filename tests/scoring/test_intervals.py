import numpy as np
import pytest
from scipy import stats

from taskorder.scoring.intervals import ratio_of_sums


def test_the_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    saved, unaided = rng.poisson(3, 400), rng.poisson(8, 400)
    ours = ratio_of_sums(saved, unaided)
    peer = stats.bootstrap((saved, unaided), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=0)
    assert ours.value == saved.sum() / unaided.sum()
    assert (ours.low, ours.high) == pytest.approx(peer.confidence_interval, abs=0.003)


def test_noise_is_not_clear():
    assert not ratio_of_sums(np.tile([1.0, -1.0], 50)).is_clear
    assert ratio_of_sums(np.tile([3.0, -1.0], 50)).is_clear
