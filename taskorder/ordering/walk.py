"""The one place that decides which field is next, under `Entry`, replay, the API and the Fill page.

A record is walked through its opening typed fields, its choice fields in their order, and its closing typed fields.
Conditions and sections put typed fields in among the choices.
An adaptive walk puts off a choice field where this record has much to gain by waiting: the model expects effort
there, and other answers usually lessen that. Held-out records decide how far it may stray.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from taskorder.forms.form import Form
from taskorder.forms.logic.sequence import sequence_of
from taskorder.ordering import rules
from taskorder.ordering.constraints import Constraints
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.runtime.threads import in_parallel
from taskorder.scoring.intervals import ratio_of_sums
from taskorder.scoring.metrics import Metric, by_field
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.suggester import Situation, Suggester

_BOLDNESS = (40.0, 150.0)


@dataclass(frozen=True)
class Adaptation:
    boldness: float = 0
    """By how many places a field is put off for each addition that waiting may save. 0 is the fixed order."""
    reducibility: dict[int, float] = field(default_factory=dict)
    """By field id, the share of its effort that knowing all other answers removes."""


class Walk:
    def __init__(self, suggester: Suggester, order: Sequence[int], adaptation: Adaptation | None = None) -> None:
        """`order` holds positions among the choice fields, and obeys the form's rules. It is fixed unless adapted."""
        form = suggester.form
        self._suggester = suggester
        self._ranks = np.argsort(order)
        self._delays = _delays(form, adaptation or Adaptation())
        self._before = _precedence(form, self._ranks) if self.varies else np.zeros((len(order), len(order)), bool)
        typed = [each for each in form.fields if each.is_typed and each.is_asked]
        self.opening = [each.id for each in typed if form.is_known_at_start(each)]
        self.suggested = [each.id for each in typed if each.id in suggester.typed_ids]
        """The typed fields that have suggestions. Those that open a record come after the texts that they are in."""
        self.opening.sort(key=self.suggested.__contains__)
        self.opening.sort(
            key=lambda each: form.dependencies.order.index(each) + 1 if form.fields[each].logic.condition else 0
        )
        self.choices = [each for each in rules.to_ids(form, order) if form.fields[each].is_asked]
        later = [*self.choices, *(each.id for each in typed if not form.is_known_at_start(each))]
        if form.has_logic:
            shown = {*later, *(each.id for each in form.fields if each.logic.is_note)}
            later = [each for each in sequence_of(form, rules.to_ids(form, order)) if each in shown]
            # A draft's order may be older than a condition.
            self.choices = [each for each in later if form.fields[each].is_choice]
        self.with_notes = [*self.opening, *later]
        self.sequence = [each for each in self.with_notes if not form.fields[each].logic.is_note]
        """Every field that may be asked, in the fixed order."""
        last_choice = later.index(self.choices[-1]) if self.choices else 0
        self.closing = [each for each in later[last_choice:] if form.fields[each].is_typed]

    @property
    def varies(self) -> bool:
        return bool(self._delays.any())

    def next_field(self, open_ids: Collection[int], situation: Callable[[], Situation] | None = None) -> int | None:
        """The id of the field to ask, of those that are open. Without a situation it goes by the fixed order."""
        first = next((each for each in self.sequence if each in open_ids), None)
        if situation is None or not self.varies or first not in self.choices:
            return first
        fields = self._suggester.form.choice_fields
        is_open = np.array([[each.id in open_ids for each in fields]])
        return fields[int(self._choose(situation(), is_open)[0])].id

    def orders(self, replayer: Replayer) -> Ints:
        """(records, fields) The order that each record would be asked in, as positions among the choice fields."""
        orders = np.tile(np.argsort(self._ranks), (len(replayer), 1))
        for batch in replayer.batches if self.varies else ():
            known = np.zeros(orders[batch.rows].shape, bool)
            for step in range(len(self._ranks)):
                chosen = self._choose(batch.knowing(known), ~known, replayer.closed[batch.rows])
                orders[batch.rows, step] = chosen
                known[np.arange(len(known)), chosen] = True
        return orders

    def _choose(self, situation: Situation, is_open: Bools, closed: Bools | bool = False) -> Ints:
        """(records,) The choice field to ask next, of those marked in `is_open` (records, fields).

        One that is `closed` is got out of the way at once, so that it holds up no other.
        """
        ready = is_open & ~(is_open @ self._before)
        places = np.where(ready, np.where(closed, -np.inf, self._ranks), np.inf)
        best = np.full(len(places), np.inf)
        for each in np.argsort(self._ranks):
            if self._delays[each] and (places[:, each] < best).any():  # or it cannot win, so it needs no prediction
                probabilities = self._suggester.probabilities(situation, each)
                places[:, each] += self._delays[each] * self._suggester.expected_effort(probabilities, each)
            best = np.minimum(best, places[:, each])
        return np.asarray(places.argmin(axis=1))


def _delays(form: Form, adaptation: Adaptation) -> Floats:
    """(fields,) By how many places each is put off for a unit of expected effort."""
    shares = np.array([adaptation.reducibility.get(each.id, 0) * each.weight for each in form.choice_fields])
    return np.asarray(adaptation.boldness * shares / form.settings.addition_cost)


def _precedence(form: Form, ranks: Ints) -> Bools:
    """(fields, fields) Whether the row's field must stay before the column's. A pinned one is never passed."""
    constraints = rules.constraints_of(form)
    pinned = np.isin(np.arange(len(ranks)), list(constraints.pinned))
    kept = constraints.before | pinned | pinned[:, None]
    if not form.has_logic:
        return np.asarray((ranks[:, None] < ranks) & kept)
    fields = form.choice_fields
    kept |= np.array([[each.logic.section != other.logic.section for other in fields] for each in fields])
    others = form.dependencies.late.difference(each.id for each in fields)
    kept[:, [not others.isdisjoint(form.dependencies.needs[each.id]) for each in fields]] = True  # they wait for typing
    pairs = zip(*np.nonzero((ranks[:, None] < ranks) & kept), strict=True)
    return Constraints.of(len(fields), pairs).before


def learn(replayer: Replayer, order: Sequence[int]) -> Adaptation:
    """The boldness that gains most on these records. None, unless that gain is clearly more than chance."""
    fields = replayer.form.choice_fields
    shares = _reducibility(replayer)
    timid = Adaptation(0, {each.id: float(share) for each, share in zip(fields, shares, strict=True)})
    candidates = [replace(timid, boldness=boldness) for boldness in (0, *_BOLDNESS)]

    def earned(candidate: Adaptation) -> Floats:
        replay = replayer.replay(Walk(replayer.suggester, order, candidate).orders(replayer))
        return np.asarray(by_field(replay, Metric.UTILITY)[0].sum(axis=1))

    by_record = list(in_parallel(earned, candidates))
    gains = [ratio_of_sums(each - by_record[0]) for each in by_record]
    return candidates[np.argmax([gain.value if gain.is_clear else 0 for gain in gains])]


def _reducibility(replayer: Replayer) -> Floats:
    fields = len(replayer.layout)
    first, possible = by_field(replayer.replay_knowing(np.zeros(fields, bool)), Metric.UTILITY)
    last, _ = by_field(replayer.replay_last(), Metric.UTILITY)
    return np.asarray(((last - first).sum(axis=0) / (possible - first).sum(axis=0).clip(1e-9)).clip(0))
