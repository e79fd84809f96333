"""Keys per record: held-out records entered with suggestions, and on the same page without them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from taskorder.evaluation.keys import Picker
from taskorder.evaluation.results import Keys
from taskorder.forms.records import Records
from taskorder.models.model import Model
from taskorder.runtime.arrays import Ints
from taskorder.scoring.intervals import ratio_of_sums
from taskorder.scoring.replay import Replayer

MOST_RECORDS = 2000


@dataclass(frozen=True)
class Sequences:
    """The keys that answer one field of one record."""

    record: int
    field: int
    aided: list[str]
    plain: list[str]


def count(model: Model, records: Records, orders: Ints, seed: int) -> Keys:
    """`orders` is (records, fields)."""
    sample = np.random.default_rng(seed).permutation(len(records))[:MOST_RECORDS]
    aided, plain = np.zeros((2, len(sample)))
    for each in sequences(model, records.take(sample), orders[sample]):
        aided[each.record] += len(each.aided)
        plain[each.record] += len(each.plain)
    return Keys(
        ratio_of_sums(aided, seed=seed),
        ratio_of_sums(plain, seed=seed),
        ratio_of_sums(plain - aided, seed=seed),
        len(sample),
    )


def sequences(model: Model, records: Records, orders: Ints) -> Iterator[Sequences]:
    """For each field that is answered. Every true value counts as listed, on both pages."""
    records = records.applicable()
    answers = list(map(records.value_ids, records.form.choice_fields))
    replayer, positions, fields = Replayer(model, records), np.argsort(orders), records.form.choice_fields

    @lru_cache(maxsize=256)
    def picker_for(field: int, is_listed: bytes) -> Picker:
        return Picker(fields[field], np.flatnonzero(np.frombuffer(is_listed, bool)).tolist())

    for batch in replayer.batches:
        for field, target in enumerate(fields):
            if not target.is_asked:
                continue
            situation = batch.knowing(positions[batch.rows] < positions[batch.rows, [field]])
            probabilities = replayer.suggester.probabilities(situation, field)
            ticks = replayer.suggester.ticks(probabilities, field)
            listed = replayer.suggester.on_offer(situation.evidence, field)
            for row, answer in enumerate(answers[field][batch.rows]):
                if answer is None:
                    continue
                listed[row, list(answer)] = True
                ranked = np.argsort(-probabilities[row, :-1], kind="stable")
                picker, ticked = picker_for(field, listed[row].tobytes()), np.flatnonzero(ticks[row]).tolist()
                aided = picker.aided(ranked[listed[row, ranked]].tolist(), ticked, answer)
                yield Sequences(batch.rows.start + row, field, aided, picker.unaided(answer))
