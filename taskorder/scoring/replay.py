"""Walking held-out records through an order, all at once.

At each field the model sees the text and the true answers to earlier fields, just as with `Entry`.
Here a `field` is a position among the form's steps, where the lists come first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.logic.applicability import filtered_by, filtered_cells, inapplicable_cells
from taskorder.forms.records import Records
from taskorder.models.layout import Layout
from taskorder.models.model import Model
from taskorder.models.typed.ranker import Rankers
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, keep_entries, row_of_each_entry
from taskorder.scoring.typed_replay import TypedColumn
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.suggester import Context, Situation, Suggester
from taskorder.suggesting.sureness import confidences

_RECORDS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Replay:
    """What was suggested, beside what was true. A field that is not answered or not asked counts nowhere."""

    suggester: Suggester
    layout: Layout
    answered: Bools
    """(records, fields)"""
    truth: Sparse
    """(records, columns) of ones, with no entry for "none"."""
    ticked: Sparse
    ranks: Floats
    """For each entry of `truth`, its place among the suggestions, from 1. Infinite if it was not suggested."""
    top: Ints
    """(records, fields) The first suggestion's column, or -1."""
    confidence: Floats
    """(records, fields) Its probability."""

    @cached_property
    def vocabulary(self) -> Floats:
        """(fields,) How many of a list's values training saw, and how many answers a typed field has here."""
        listed = self.suggester.vocabulary
        return np.append(listed, self.layout.sizes[len(listed) :] - 1)

    @cached_property
    def found(self) -> Sparse:
        return self.truth.multiply(self.ticked).tocsr()

    @cached_property
    def true(self) -> Floats:
        """Counts of values, (records, fields), like the two below."""
        return self.layout.by_field(self.truth)

    @cached_property
    def hits(self) -> Floats:
        return self.layout.by_field(self.found)

    @cached_property
    def preselected(self) -> Floats:
        return self.layout.by_field(self.ticked)

    @cached_property
    def best_rank(self) -> Floats:
        """(records, fields) The place of the first true value among the suggestions."""
        best = np.full(self.answered.shape, np.inf)
        np.minimum.at(best, (row_of_each_entry(self.truth), self.layout.owner[self.truth.indices]), self.ranks)
        return best


@dataclass(frozen=True, eq=False)
class Batch:
    """As many of the records as are worked on at once."""

    suggester: Suggester
    rows: slice
    context: Context
    answers: Sparse

    def knowing(self, known: Bools) -> Situation:
        """`known` is (fields,) for all of them, or (records, fields). Only its lists count."""
        layout = self.suggester.layout
        known = np.broadcast_to(known[..., : len(layout)], (self.answers.shape[0], len(layout)))
        return self.suggester.situation(self.context, layout.reveal(self.answers, known))


class Replayer:
    """A model and records that it has not seen, ready to be replayed in any order."""

    def __init__(
        self, model: Model, records: Records, rankers: Rankers | None = None, most_typed: int | None = None
    ) -> None:
        """Without `rankers`, typed steps get no suggestions. They count only in the last `most_typed` records."""
        self.form = form = records.form
        rankers = rankers or Rankers(declined=tuple(range(len(form.fields))))
        self.suggester = Suggester(form, model, Experience(rankers=rankers))
        lists = self.suggester.layout
        self.closed = inapplicable_cells(form, records.columns)[:, lists.field_ids]
        """(records, lists) What does not apply. It counts as not answered."""
        self._filters = {
            position: (filtered_cells(form, field, records.columns), np.isin(lists.field_ids, filtered_by(form, field)))
            for position, field in enumerate(form.choice_fields)
            if field.logic.choice_filter
        }
        """For a list with a filter: (records, values) what that turns down, and (lists,) which ones it reads."""
        records = records.applicable()
        openings, answers = records.openings(), lists.encode(records)
        parts = (slice(start, start + _RECORDS_AT_ONCE) for start in range(0, len(records), _RECORDS_AT_ONCE))
        read = self.suggester.read
        self.batches = [Batch(self.suggester, rows, read(openings[rows]), answers[rows]) for rows in parts]
        self.typed = {
            position: TypedColumn(self.suggester, records, field, most_typed)
            for position, field in enumerate(form.step_fields)
            if not field.is_choice
        }
        self.layout = Layout(
            np.array([field.id for field in form.step_fields], int),
            np.array([*lists.sizes, *(column.size for column in self.typed.values())], int),
            np.array([*lists.single, *[True] * len(self.typed)], bool),
        )
        if self.typed:
            listed = (records.columns[field.id] for field in form.choice_fields)
            answers = self.layout.encode_rows(
                list(zip(*listed, *(own.cells for own in self.typed.values()), strict=True))
            )
        is_asked = np.array([field.is_asked for field in form.step_fields], bool)
        answers = keep_entries(
            answers, is_asked[self.layout.owner[answers.indices]]
        )  # the batches keep them as evidence
        self.answered = self.layout.answered(answers)
        self._truth = keep_entries(answers, self.layout.is_value[answers.indices])
        self._truth.sort_indices()

    def __len__(self) -> int:
        return len(self.answered)

    def replay(self, orders: Ints | list[int]) -> Replay:
        """`orders` is one order (fields,) for all records, or one for each (records, fields)."""
        positions = np.broadcast_to(np.argsort(orders, axis=-1), self.answered.shape)
        return self._score(range(len(self.layout)), lambda field: positions < positions[:, [field]])

    def replay_knowing(self, known: Bools) -> Replay:
        """Every other field as if it came straight after the `known` (fields,). Those get no suggestions."""
        return self._score(np.flatnonzero(~known).tolist(), lambda field: known, is_shared=True)

    def replay_last(self) -> Replay:
        """Each field as if it came after all the others."""
        others = ~np.eye(len(self.layout), dtype=bool)
        return self._score(range(len(self.layout)), others.__getitem__)

    def checks(self, order: Sequence[int]) -> Floats:
        """(checks, 4) Every answer as a `StepOutcome` of what was offered in this order, record after record."""
        layout = self.suggester.layout
        ranks = np.argsort(order)
        checks = np.ones((*self.answered.shape, 4))
        checks[:, :, 0] = self.layout.field_ids
        for batch in self.batches:
            for field in range(len(layout)):
                probabilities = self.suggester.probabilities(batch.knowing(ranks < ranks[field]), field)
                ticked = self.suggester.ticks(probabilities, field)
                true = batch.answers[:, layout.block(field)].toarray()[:, :-1] > 0
                checks[batch.rows, field, 1] = confidences(probabilities, ticked, layout.single[field])
                if field in self._filters:
                    refused = self._refused(field, batch.rows, ranks < ranks[field])
                    checks[batch.rows, field, 1] *= ~(ticked & refused).any(axis=1)
                    ticked &= ~refused
                checks[batch.rows, field, 2] = (ticked == true).all(axis=1)
        for field, column in self.typed.items():
            found = column.outcomes(np.broadcast_to(ranks < ranks[field], self.answered.shape))
            checks[:, field, 1] = found.probability * (found.ticked >= 0)
            checks[:, field, 2] = found.ticked == [cell[0] if cell else -1 for cell in column.cells]
        return checks[self.answered]

    def _refused(self, field: int, rows: slice, known: Bools) -> Bools:
        """(records, values) What a filter turns down. It tells nothing while a list that it reads is not `known`."""
        refused, read = self._filters[field]
        return np.asarray(refused[rows] & known[..., : len(read)][..., read].all(axis=-1, keepdims=True))

    def _score(self, fields: Sequence[int], known_before: Callable[[int], Bools], is_shared: bool = False) -> Replay:
        """`known_before` gives (fields,) or (records, fields). With `is_shared` that is the same for every field."""
        truth, layout = self._truth, self.layout
        true_rows, true_fields = row_of_each_entry(truth), layout.owner[truth.indices]
        ranks, ticks = np.full(truth.nnz, np.inf), [np.zeros((2, 0), int)]
        top, confidence = np.full(self.answered.shape, -1), np.zeros(self.answered.shape)
        known = {field: np.broadcast_to(known_before(field), self.answered.shape) for field in fields}
        for batch in self.batches:
            rows, start = batch.rows, batch.rows.start
            in_rows = (true_rows >= rows.start) & (true_rows < rows.stop)
            situation = None
            for field in (field for field in fields if field not in self.typed and layout.sizes[field]):
                situation = situation if situation and is_shared else batch.knowing(known[field][rows])
                probabilities, first = self.suggester.probabilities(situation, field), layout.edges[field]
                ticked = self.suggester.ticks(probabilities, field) & self.answered[rows, [field]]
                if field in self._filters:
                    offered = ~self._refused(field, rows, known[field][rows])
                    ticked &= offered
                    probabilities = probabilities * np.pad(offered, ((0, 0), (0, 1)), constant_values=True)
                ticks.append(np.add(np.divmod(np.flatnonzero(ticked), ticked.shape[1]), [[start], [first]]))
                values, entries = probabilities[:, :-1], np.flatnonzero(in_rows & (true_fields == field))
                best = values.argmax(axis=1)
                top[rows, field], confidence[rows, field] = first + best, values[np.arange(len(best)), best]
                ranks[entries] = _ranks(values[true_rows[entries] - start], truth.indices[entries] - first)
        for field in self.typed.keys() & fields:
            found, first = self.typed[field].outcomes(known[field]), layout.edges[field]
            ticked_rows = np.flatnonzero(found.ticked >= 0)
            ticks.append(np.array([ticked_rows, first + found.ticked[ticked_rows]]))
            top[:, field], confidence[:, field] = np.where(found.top < 0, -1, first + found.top), found.probability
            ranks[true_fields == field] = found.rank[true_rows[true_fields == field]]
        places = np.hstack(ticks)
        all_ticked = csr_array((np.ones(places.shape[1], np.float32), places), shape=truth.shape)
        return Replay(self.suggester, layout, self.answered, truth, all_ticked, ranks, top, confidence)


def _ranks(probabilities: Floats, values: Ints) -> Floats:
    """The place of one value in each row. Of equally likely values the earlier comes first, as with `Entry`."""
    own = probabilities[np.arange(len(values)), values][:, None]
    ahead = np.where(np.arange(probabilities.shape[1]) < values[:, None], probabilities >= own, probabilities > own)
    return np.where(own[:, 0] > 0, np.count_nonzero(ahead, axis=1) + 1, np.inf)
