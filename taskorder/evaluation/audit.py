"""Finding stored answers that are probably miscoded.

Each answer is predicted from the record's text and its other answers, by a model that did not learn from that
record. An answer is doubtful where another one is likely, and it is far less likely than its value is in
general. A value that is merely rare is not doubted for that.
"""

from dataclasses import dataclass

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.records import Records
from taskorder.models.calibration import best_inverse_temperature
from taskorder.models.inputs import Inputs, Reader
from taskorder.models.layout import Layout
from taskorder.models.neural.ensemble import Ensemble
from taskorder.models.neural.learner import DEFAULT_RECIPE
from taskorder.models.neural.network import Network
from taskorder.runtime.arrays import Floats, Ints, Sparse
from taskorder.runtime.progress import Progress, silent, stage

FOLDS = 4
FEWEST_RECORDS = 40
_AT_ONCE = 1024
_LIKELY = 0.5
_LEAST_DOUBT = np.log(20)


@dataclass(frozen=True)
class Flag:
    position: int
    """Of the record."""
    field_id: int
    likelier: int | None
    """The id of the value that the model expects, or None for "none"."""
    odds: float
    """How many times less likely the stored answer is in this record than in general."""


def flags(records: Records, most: int, seed: int = 0, progress: Progress = silent) -> list[Flag]:
    """The most doubtful first."""
    records.form.require_lists("An audit")
    if len(records) < FEWEST_RECORDS:
        raise InputError(f"An audit needs {FEWEST_RECORDS} records to compare with, and there are {len(records)}.")
    records = records.applicable()
    layout = Layout.of(records.form)
    inputs, answers = Reader.learn(records).read(records.openings()), layout.encode(records)
    shares = answers.sum(axis=0) / layout.answered(answers).sum(axis=0).clip(1)[layout.owner]
    fold_of = np.random.default_rng(seed).permutation(len(records)) % FOLDS
    doubt, rival = np.zeros((len(records), len(layout))), np.zeros((len(records), len(layout)), int)

    for fold in range(FOLDS):
        report = stage(progress, fold / FOLDS, (fold + 1) / FOLDS, "Predicting every answer")
        network = Ensemble(layout, inputs, answers, np.flatnonzero(fold_of != fold), seed, DEFAULT_RECIPE).fit(report)
        held_out = np.flatnonzero(fold_of == fold)
        for rows in np.array_split(held_out, len(held_out) // _AT_ONCE + 1):
            doubt[rows], rival[rows] = _doubts(network, inputs.take(rows), answers[rows], shares)
    worst = zip(*np.unravel_index(np.argsort(-doubt, axis=None, kind="stable")[:most], doubt.shape), strict=True)
    return [
        Flag(
            int(at),
            int(layout.field_ids[field]),
            int(rival[at, field]) if rival[at, field] < layout.sizes[field] else None,
            float(np.exp(doubt[at, field])),
        )
        for at, field in worst
        if doubt[at, field] > _LEAST_DOUBT
    ]


def _doubts(network: Network, inputs: Inputs, answers: Sparse, shares: Floats) -> tuple[Floats, Ints]:
    """Log odds and the rival's place in its block, each (records, fields)."""
    layout, scores = network.layout, network.scores(inputs)
    doubt, rival = np.zeros((answers.shape[0], len(layout))), np.zeros((answers.shape[0], len(layout)), int)
    for field in range(len(layout)):
        others = np.broadcast_to(np.arange(len(layout)) != field, doubt.shape)
        block, own = layout.block(field), scores(layout.reveal(answers, others))(field)
        given = answers[:, block].toarray() > 0
        cells = np.ix_(given.any(axis=1), network.seen[block])
        chances = network.probabilities(
            own * best_inverse_temperature(own[cells], given[cells].astype(np.float32), layout.single[field]), field
        )
        # A value that this model never saw has the probability 0, which says nothing against it.
        surprise = np.where(given & (chances > 0), shares[block] / chances.clip(1e-9), 1).max(axis=1)
        rival[:, field] = (chances * ~given).argmax(axis=1)
        doubt[:, field] = np.log(surprise) * ((chances * ~given).max(axis=1) > _LIKELY)
    return doubt, rival
