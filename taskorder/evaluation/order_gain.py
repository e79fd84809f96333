"""What an order gains over a random one, and whether that is more than luck."""

import numpy as np
from scipy.sparse import csr_array

from taskorder.evaluation import comparison, details, significance
from taskorder.evaluation.results import SLIGHT_GAIN
from taskorder.forms.records import Records
from taskorder.models import registry
from taskorder.models.typed.training import fit_rankers
from taskorder.ordering import methods, rules
from taskorder.runtime.arrays import Floats, Ints
from taskorder.runtime.progress import Progress, silent
from taskorder.scoring.intervals import Estimate, resampled
from taskorder.scoring.metrics import Tally
from taskorder.scoring.replay import Replayer

_RANDOM_DRAWS = 5


def in_random_orders(replayer: Replayer, seed: int) -> tuple[Floats, Floats]:
    """The effort saved on each record, and that left at each step. Several draws lessen the noise."""
    constraints = rules.constraints_of(replayer.form)
    saved = []
    steps = []
    for draw in range(_RANDOM_DRAWS):
        orders = methods.random_orders(len(replayer), constraints, seed + draw)
        replay = replayer.replay(orders)
        saved.append(details.saved(replay))
        steps.append(details.effort_by_step(replay, orders))
    return np.mean(saved, axis=0), np.mean(steps, axis=0)


def replayer_after(training: Records, test: Records, seed: int, progress: Progress = silent) -> Replayer:
    """Return the test records, ready to be replayed by what is learned from these training records alone."""
    rankers = fit_rankers(training.applicable(), seed) if test.form.typed_steps else None
    return Replayer(registry.fit(training.form.settings.model, training, seed, progress), test, rankers)


def is_clear(training: Records, test: Records, orders: Ints, gains: Floats, unaided: Floats, seed: int) -> bool:
    """By the rule of the comparison of orders. `gains` and `unaided` have a number for each test record.

    The luck of training shows in three models, each from a third of the training records. They are slow, so a gain
    that is slight, or that the luck of the test records explains, is taken as unclear without them.
    """
    [draws] = resampled([Tally(csr_array(gains[:, None]), csr_array(unaided[:, None]), np.ones(1))], seed)
    gain = Estimate.of(draws)
    if abs(gain.value) < SLIGHT_GAIN or not gain.is_clear or len(training) < 3:
        return False

    def gain_with(part: Records) -> float:
        replayer = replayer_after(part, test, seed)
        by_chance, _ = in_random_orders(replayer, seed)
        return float((details.saved(replayer.replay(orders)) - by_chance).sum() / unaided.sum())

    by_training = np.array([gain_with(part) for part in comparison.thirds(training, seed)])
    return significance.is_clear(draws + (by_training - by_training.mean())[:, None], pairs=1)
