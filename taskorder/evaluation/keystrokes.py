"""Keys per record: held-out records entered with suggestions, and on the same page without them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from taskorder.evaluation.keys import Picker, typed_keys
from taskorder.evaluation.results import Keys
from taskorder.forms.field import Field
from taskorder.forms.records import Records
from taskorder.models.model import Model
from taskorder.models.typed.ranker import Rankers
from taskorder.runtime.arrays import Ints
from taskorder.scoring.intervals import ratio_of_sums
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.typed_steps import Offer, means_the_same

MOST_RECORDS = 2000


@dataclass(frozen=True)
class Sequences:
    """The keys that answer one field of one record."""

    record: int
    field: int
    aided: list[str]
    plain: list[str]


def count(model: Model, records: Records, orders: Ints, seed: int, rankers: Rankers | None = None) -> Keys:
    """`orders` is (records, fields)."""
    sample = np.random.default_rng(seed).permutation(len(records))[:MOST_RECORDS]
    aided, plain = np.zeros((2, len(sample)))
    for each in sequences(model, records.take(sample), orders[sample], rankers):
        aided[each.record] += len(each.aided)
        plain[each.record] += len(each.plain)
    return Keys(
        ratio_of_sums(aided, seed=seed),
        ratio_of_sums(plain, seed=seed),
        ratio_of_sums(plain - aided, seed=seed),
        len(sample),
    )


def for_typed(suggester: Suggester, field: Field, offer: Offer, answer: str) -> list[str]:
    """Return the fewest keys that enter a typed field's answer with the help of its suggestions."""
    suggestions = [candidate.value for candidate in offer.candidates]
    is_right = partial(means_the_same, suggester, field, answer)
    return typed_keys(suggestions, bool(offer.preselected), suggester.completions(field), answer.strip(), is_right)


def sequences(model: Model, records: Records, orders: Ints, rankers: Rankers | None = None) -> Iterator[Sequences]:
    """For each field that is answered. Every true value counts as listed, on both pages."""
    records = records.applicable()
    answers = list(map(records.value_ids, records.form.choice_fields))
    replayer, positions, fields = Replayer(model, records, rankers), np.argsort(orders), records.form.choice_fields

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
    for field, column in replayer.typed.items():
        target = records.form.step_fields[field]
        for row, answer in enumerate(records.columns[target.id]):
            if answer is not None:
                offer = column.offer(row, positions[row] < positions[row, field])
                aided = for_typed(replayer.suggester, target, offer, answer)
                yield Sequences(row, field, aided, [*answer.strip(), "Enter"])
