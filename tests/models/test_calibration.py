import numpy as np
import pytest

from taskorder.models.calibration import best_inverse_temperature, caught_up
from taskorder.models.weights import activate


def outcomes(scores, single, rng):
    if single:
        return np.eye(scores.shape[1])[(scores + rng.gumbel(size=scores.shape)).argmax(axis=1)]
    return 1.0 * (rng.random(scores.shape) < activate(scores, False))


@pytest.mark.parametrize("single", [True, False])
def test_overconfidence_is_measured_and_a_changed_habit_is_not_taken_for_it(single):
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (4000, 4)).astype(np.float32)
    truth, outdated = outcomes(honest, single, rng), honest + np.float32([3, -3, 0, 0])
    assert best_inverse_temperature(*caught_up(2 * honest, truth, single), single) == pytest.approx(0.5, abs=0.05)
    assert best_inverse_temperature(outdated, truth, single) < 0.6
    assert best_inverse_temperature(*caught_up(outdated, truth, single), single) == pytest.approx(1, abs=0.1)
