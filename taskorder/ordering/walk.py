"""The one place that decides which field is next, under `Entry`, replay, the API and the Fill page.

A record is walked through its opening, its steps in their order, and its closing. The steps are the lists and the
typed fields that have suggestions. Conditions and sections put other typed fields in among them.
An adaptive walk puts off a choice field where this record has much to gain by waiting: the model expects effort
there, and other answers usually lessen that. Held-out records decide how far it may stray.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from taskorder.forms.field import Presence
from taskorder.forms.form import Form, Phase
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
        """`order` holds positions among the form's steps, and obeys its rules. It is fixed unless adapted."""
        form = suggester.form
        lists = [position for position in order if position < len(form.choice_fields)]
        self._suggester = suggester
        self._order = np.array(order, int)
        self._ranks = np.argsort(lists)
        self._delays = _delays(form, adaptation or Adaptation())
        self._before = _precedence(form, self._ranks) if self.varies else np.zeros((len(lists), len(lists)), bool)
        in_order = dict.fromkeys([*rules.to_ids(form, order), *range(len(form.fields))])
        asked = [form.fields[field_id] for field_id in in_order if form.fields[field_id].is_asked]
        suggested = [field.id for field in asked if field.id in suggester.typed_ids]
        self.opening, early = _before_the_lists(form, suggested)
        """The typed fields that are asked before any step. They have no suggestions."""
        later = [field.id for field in sorted(asked, key=form.phase_of) if form.phase_of(field) >= Phase.LISTS]
        if form.has_logic:
            notes = (field.id for field in form.fields if field.logic.is_note and field.presence is Presence.ASKED)
            shown = {*later, *notes}
            later = [field_id for field_id in sequence_of(form, rules.to_ids(form, lists)) if field_id in shown]
        self.with_notes = [*self.opening, *early, *later]
        self.sequence = [field_id for field_id in self.with_notes if not form.fields[field_id].logic.is_note]
        """Every field that may be asked, in the fixed order. The lists below are parts of it."""
        self.choices = [field_id for field_id in self.sequence if form.fields[field_id].is_choice]
        self.suggested = [field_id for field_id in self.sequence if field_id in suggested]
        """The typed fields that have suggestions."""
        self.steps = [field_id for field_id in self.sequence if field_id in suggested or field_id in self.choices]
        after_steps = self.sequence.index(self.steps[-1]) + 1 if self.steps else len(self.opening)
        self.closing = self.sequence[after_steps:]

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
        """(records, fields) The order that each record would be asked in, as positions among the form's steps."""
        orders = np.tile(self._order, (len(replayer), 1))
        lists = len(self._ranks)
        for batch in replayer.batches if self.varies else ():
            known = np.zeros((len(orders[batch.rows]), lists), bool)
            for place in np.flatnonzero(self._order < lists):
                chosen = self._choose(batch.knowing(known), ~known, replayer.closed[batch.rows])
                orders[batch.rows, place] = chosen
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


def _before_the_lists(form: Form, suggested: Sequence[int]) -> tuple[list[int], list[int]]:
    """Return the typed fields that open a record, and then the suggested ones, each with those that wait for it."""
    turns = dict.fromkeys(range(len(form.fields)), -1)
    for turn, field_id in enumerate(suggested):
        turns |= dict.fromkeys(form.dependencies.resting_on([field_id]) if form.has_logic else [field_id], turn)

    def place(field_id: int) -> tuple[int, int]:
        waits = form.fields[field_id].logic.condition or (form.has_logic and turns[field_id] >= 0)
        return turns[field_id], form.dependencies.order.index(field_id) + 1 if waits else 0

    documents_first = dict.fromkeys(field.id for field in (*form.document_fields, *form.fields))
    fields = (form.fields[field_id] for field_id in documents_first)
    early = (field.id for field in fields if field.is_asked and form.phase_of(field) is Phase.BEFORE_LISTS)
    in_turn = sorted(early, key=place)
    return [at for at in in_turn if turns[at] < 0], [at for at in in_turn if turns[at] >= 0]


def _delays(form: Form, adaptation: Adaptation) -> Floats:
    """(fields,) By how many places each is put off for a unit of expected effort."""
    shares = np.array([adaptation.reducibility.get(each.id, 0) * each.weight for each in form.choice_fields])
    return np.asarray(adaptation.boldness * shares / form.settings.addition_cost)


def _precedence(form: Form, ranks: Ints) -> Bools:
    """(fields, fields) Whether the row's field must stay before the column's. A pinned one is never passed."""
    constraints = rules.constraints_of(form)
    pinned = np.isin(np.arange(len(ranks)), list(constraints.pinned))
    kept = constraints.before[: len(ranks), : len(ranks)] | pinned | pinned[:, None]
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
    if len(fields) < 2:
        return Adaptation()
    shares = _reducibility(replayer)[: len(fields)]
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
