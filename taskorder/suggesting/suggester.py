"""A model's suggestions for its form as that is now. Filling a record and replaying one both go through here."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.field import Field, Need
from taskorder.forms.form import Form
from taskorder.forms.records import Opening
from taskorder.forms.settings import Ticking
from taskorder.models.layout import Layout
from taskorder.models.model import Model
from taskorder.models.registry import FEWEST_TO_HOLD_OUT_FROM
from taskorder.models.stages import Predictions, Reading
from taskorder.models.typed.ranker import Candidate
from taskorder.runtime.arrays import Bools, Floats, Sparse, keep_entries, row_of_each_entry
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.f_optimal import f_optimal
from taskorder.suggesting.habits import HABIT_HOLDS
from taskorder.suggesting.online import OnlineLayer
from taskorder.suggesting.sureness import confidences
from taskorder.suggesting.typed import TypedFields
from taskorder.suggesting.unused import UnusedValues, even_chances, with_room_shared

_F1_CANDIDATES = 50
_MOST_KEPT = 512
_SHAPE = ("field_ids", "sizes")
_Kept = TypeVar("_Kept")


@dataclass(frozen=True, eq=False)
class Context:
    """Records whose openings have been read."""

    reading: Reading
    habits: list[dict[int, list[int]]]
    name_fits: Floats | None
    text_likeness: Floats | None


@dataclass(frozen=True, eq=False)
class Situation:
    """Records at some step."""

    context: Context
    evidence: Sparse
    predictions: Predictions
    is_new: Bools
    """(records, fields) The answers that consist of values that training never saw."""
    answer_likeness: Floats | None


@dataclass(frozen=True, eq=False)
class Forecast:
    """The chances of all of a field's values in one record, and what is ticked."""

    expected: Floats
    """(values + 1,) The trained model's probabilities, with "none" last."""
    probabilities: Floats
    """The same after all that has been learned since."""
    on_offer: Bools
    ticked: list[int]
    confidence: float
    """The chance that the ticked values are exactly the answer."""


class Suggester:
    """Since training, the form may have gained fields and values, and merged or retired some.

    What a suggester offers never changes, so threads may share one. Learning makes a new one.
    """

    def __init__(self, form: Form, model: Model, experience: Experience | None = None) -> None:
        self.form = form
        self.model = model
        self.layout = Layout.of(form)
        self.experience = experience or Experience()
        self._fields = form.choice_fields
        self._kept: dict[Hashable, Any] = {}
        self._trained = {int(field_id): position for position, field_id in enumerate(model.layout.field_ids)}
        is_alike = all(np.array_equal(getattr(self.layout, part), getattr(model.layout, part)) for part in _SHAPE)
        unchanged = is_alike and not any(field.choices.merged for field in self._fields)
        self._from_model = None if unchanged else self._column_map()
        self._seen: Bools = model.seen if self._from_model is None else model.seen @ self._from_model > 0
        # Without an encoder, names are worth their noise only while there is little else to go by.
        by_name = model.meaning or (model.novelty and model.novelty.records < FEWEST_TO_HOLD_OUT_FROM)
        has_codes = model.novelty and any(field.choices.code_list for field in self._fields)
        self._unused = UnusedValues(form, model, self._seen) if by_name or has_codes else None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kept": {}}  # readings cannot be sent to another process

    def knowing(self, experience: Experience) -> "Suggester":
        """The same form and model with another experience."""
        other = copy.copy(self)
        other.experience = experience
        other._kept = {}
        for derived in ("_online", "typed"):
            vars(other).pop(derived, None)
        return other

    def read(self, openings: Sequence[Opening]) -> Context:
        return Context(
            self.model.read(openings),
            [self.experience.habits(self.form, opening.text) for opening in openings],
            self._unused.fits(openings) if self._unused else None,
            self._online.text_likeness(openings) if self._online else None,
        )

    def read_one(self, opening: Opening) -> Context:
        return self.read_kept((opening,))

    def read_kept(self, openings: tuple[Opening, ...]) -> Context:
        """Like `read`, for openings that the next steps of a record will ask for again."""
        return self._keep(openings, lambda: self.read(openings))

    def situation(self, context: Context, evidence: Sparse, unlisted: Bools | None = None) -> Situation:
        """`unlisted` (records, fields) marks answers that consist of values that are not on the form's lists."""
        in_model = evidence if self._from_model is None else evidence @ self._to_model
        is_new = np.zeros((evidence.shape[0], len(self.layout)), bool) if unlisted is None else unlisted.copy()
        is_known = (self._seen | ~self.layout.is_value)[evidence.indices]
        if not is_known.all():
            is_new |= self.layout.answered(evidence) & ~self.layout.answered(keep_entries(evidence, is_known))
        likeness = self._online.answer_likeness(evidence) if self._online else None
        return Situation(context, evidence, context.reading(in_model), is_new, likeness)

    def situation_of(self, opening: Opening, cells: Sequence[Answer]) -> Situation:
        """Of one record. `cells` has an answer for each choice field."""
        known = self._with_new_values_alike(cells)

        def made() -> Situation:
            sizes = self.layout.sizes.tolist()
            unlisted = np.array([[cell == (size,) for cell, size in zip(known, sizes, strict=True)]])
            context = self.read_one(opening)
            return self.situation(context, self.layout.encode_rows([known]), unlisted)

        return self._keep((opening, known), made)

    def forecast(self, opening: Opening, cells: Sequence[Answer], field: int) -> Forecast:
        """For one record, given its other answers. The field's own cell must be None."""

        def made() -> Forecast:
            situation = self.situation_of(opening, cells)
            expected = self.expected(situation, field)
            probabilities = self._learned(expected, situation, field)
            on_offer = self.on_offer(situation.evidence, field)[0]
            ticked = self.ticks(probabilities, field)
            habit = situation.context.habits[0].get(self._fields[field].id)
            if habit is not None and on_offer[habit].all():  # whatever the costs of a tick are
                ticked[0] = np.isin(np.arange(len(on_offer)), habit)
            [confidence] = confidences(probabilities, ticked, self.layout.single[field]).tolist()
            return Forecast(expected[0], probabilities[0], on_offer, np.flatnonzero(ticked).tolist(), confidence)

        return self._keep((opening, self._with_new_values_alike(cells), field), made)

    @cached_property
    def typed(self) -> TypedFields:
        return TypedFields(self.form, self.experience.rankers, self.experience.standing)

    @property
    def typed_ids(self) -> frozenset[int]:
        """The ids of the typed fields that have suggestions."""
        return self.typed.ids

    def candidates(self, field: Field, answers: Mapping[int, Answer]) -> list[Candidate]:
        """Return what a typed field of one record could be, best first. `answers` go by field id."""
        others = sorted((at, answer) for at, answer in answers.items() if at != field.id)
        texts = [source.text_of(answers.get(source.id)) for source in self.form.document_fields]  # names may be alike
        return self._keep((field.id, *others, *texts), lambda: self.typed.candidates(field, answers))

    def completions(self, field: Field) -> list[str]:
        """Return a typed field's earlier answers, commonest first. Ids, dates, amounts and free text have none."""
        return self.typed.completions(field)

    def respelled(self, field: Field, written: str) -> str:
        """Return words from a document as a typed field stores them, or unchanged if they cannot be read."""
        return self.typed.respelled(field, written)

    def probabilities(self, situation: Situation, field: int) -> Floats:
        """(records, values + 1), "none" last. A value that is not on offer has 0."""
        return self._learned(self.expected(situation, field), situation, field)

    def expected(self, situation: Situation, field: int) -> Floats:
        """The same by the trained model alone."""
        target = self._fields[field]
        if (trained := self._trained.get(target.id)) is None:
            return np.zeros((situation.evidence.shape[0], len(target.choices.values) + 1), np.float32)
        probabilities = situation.predictions(trained)
        novelty = self.model.novelty
        if novelty:
            is_new = situation.is_new @ (self.layout.field_ids[:, None] == self.model.layout.field_ids)
            probabilities = novelty.beside_new(probabilities, is_new, self.model.layout, trained)
        if self._from_model is not None:
            probabilities = np.minimum(probabilities @ self._carried[trained], 1)
        if target.choices.retired or target.choices.lowest_only or target.choices.parent is not None:
            room = (1 - probabilities.sum(axis=1, keepdims=True)).clip(0) if novelty else 0
            probabilities[:, :-1] *= self.on_offer(situation.evidence, field)
            if self.layout.single[field]:
                probabilities /= (probabilities.sum(axis=1, keepdims=True) + room).clip(1e-30)
        return probabilities

    def _learned(self, expected: Floats, situation: Situation, field: int) -> Floats:
        """The model's probabilities with unused values, the latest records and habits taken in, in that order."""
        context = situation.context
        target = self._fields[field]
        habits = {row: each[target.id] for row, each in enumerate(context.habits) if target.id in each}
        is_exhaustive = target.choices.closed and self.layout.single[field]
        is_new = not self._seen[self.layout.block(field)].any()
        if not (self._unused or self._online or habits or is_exhaustive or is_new):
            return expected
        on_offer = self.on_offer(situation.evidence, field)
        probabilities = expected.copy()
        if self._unused and context.name_fits is not None:
            probabilities = self._unused.added_to(probabilities, context.name_fits, field)
        elif is_new:
            probabilities = even_chances(on_offer, self.layout.single[field])
        elif is_exhaustive:
            probabilities = with_room_shared(probabilities, on_offer & ~self._seen[self.layout.block(field)][:-1])
        if self._online and context.text_likeness is not None and situation.answer_likeness is not None:
            probabilities = self._online.corrected(
                probabilities, field, context.text_likeness, situation.answer_likeness
            )
        probabilities[:, :-1] *= on_offer
        if is_exhaustive:
            probabilities[:, -1] *= target.need is not Need.REQUIRED
            probabilities /= probabilities.sum(axis=1, keepdims=True).clip(1e-30)
        for row, habit in habits.items():
            if on_offer[row, habit].all():
                probabilities[row] *= 1 - HABIT_HOLDS
                probabilities[row, habit or -1] += HABIT_HOLDS
        return probabilities

    def _keep(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        """A server makes a new entry for each answer, and `observe` walks the record again. Both find it here."""
        kept: _Kept | None = self._kept.get(key)
        if kept is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept = {}
            kept = self._kept[key] = make()
        return kept

    def _with_new_values_alike(self, cells: Sequence[Answer]) -> tuple[ValueIds | None, ...]:
        """Give every value that is not listed the id just beyond its list."""
        return tuple(
            tuple(sorted({size if isinstance(value, str) else min(value, size) for value in cell}))
            if isinstance(cell, tuple)
            else None
            for cell, size in zip(cells, self.layout.sizes.tolist(), strict=True)
        )

    def on_offer(self, evidence: Sparse, field: int) -> Bools:
        """(records, values): those that are not withheld, and for which `Choices.fits` holds, for all at once."""
        target = self._fields[field]
        offered = np.ones((evidence.shape[0], len(target.choices.values)), bool)
        offered[:, list(target.choices.withheld)] = False
        if target.choices.parent is not None:
            chosen = evidence[:, self.layout.block(self.layout.position(target.choices.parent))]
            pairs = np.array(
                [(parent, own) for own in target.choices.under for parent in target.choices.under[own]], int
            ).reshape(-1, 2)
            belongs = csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=(chosen.shape[1], offered.shape[1]))
            fitting, bound = chosen @ belongs, list(target.choices.under)
            narrowed = offered.copy()
            narrowed[np.ix_(np.diff(chosen.indptr) > 0, bound)] = False
            narrowed[row_of_each_entry(fitting), fitting.indices] = True
            offered &= narrowed
        return offered

    def ticks(self, probabilities: Floats, field: int) -> Bools:
        """(records, values): what is preselected, given what `probabilities` returned."""
        values, settings = probabilities[:, :-1], self.form.settings
        if not values.size:
            return np.zeros(values.shape, bool)
        single, rows = self.layout.single[field], np.arange(len(values))[:, None]
        ticked = np.zeros(values.shape, bool)
        if settings.ticking is Ticking.BEST_F1 and not single:
            likeliest = np.argsort(-values, axis=1, kind="stable")[:, :_F1_CANDIDATES]
            ticked[rows, likeliest] = f_optimal(values[rows, likeliest])
            return ticked
        if settings.ticking is Ticking.BEST_F1:  # F1 is 1 for the right answer, be that "none", and else 0
            worthwhile: Bools = values > probabilities[:, -1:]
        elif self._cutoffs is not None:
            worthwhile = values > self._cutoffs[self.layout.block(field)][:-1]
        else:
            worthwhile = values > settings.tick_above
        if not single:
            return worthwhile
        best = (values * worthwhile).argmax(axis=1)[:, None]
        is_a_tie = np.count_nonzero(values == values[rows, best], axis=1, keepdims=True) > 1
        ticked[rows, best] = worthwhile[rows, best] & ~is_a_tie  # as in a new field, of which nothing is known
        return ticked

    def expected_effort(self, probabilities: Floats, field: int) -> Floats:
        """(records,) What the model expects that correcting its ticks will take."""
        values, settings = probabilities[:, :-1], self.form.settings
        ticked = self.ticks(probabilities, field)
        return np.asarray(
            np.where(ticked, settings.deletion_cost * (1 - values), settings.addition_cost * values).sum(1)
        )

    @cached_property
    def vocabulary(self) -> Floats:
        """(fields,) How many of each field's values training saw."""
        return np.bincount(self.layout.owner, self._seen & self.layout.is_value).astype(float)

    @cached_property
    def _online(self) -> OnlineLayer | None:
        lessons = self.experience.standing
        return OnlineLayer(self.layout, self._seen, lessons) if lessons else None

    @cached_property
    def _carried(self) -> dict[int, Sparse]:
        """For each of the model's fields that is still a list in use, its block of `_from_model`."""
        assert self._from_model is not None
        trained = self.model.layout
        return {
            position: self._from_model[trained.block(position), self.layout.block(field)]
            for field, target in enumerate(self._fields)
            if (position := self._trained.get(target.id)) is not None
        }

    @cached_property
    def _cutoffs(self) -> Floats | None:
        cutoffs = self.model.cutoffs
        if cutoffs is None or self._from_model is None:
            return cutoffs
        return np.where(np.diff(self._to_model.indptr), self._to_model @ cutoffs, 0.5)  # a later value has none

    @cached_property
    def _to_model(self) -> Sparse:
        return self._column_map(merge=False).T.tocsr()

    def _column_map(self, merge: bool = True) -> Sparse:
        """(the model's columns, the form's columns)"""
        trained = self.model.layout
        columns = np.full(trained.width, -1)
        for field, target in enumerate(self._fields):
            if (position := self._trained.get(target.id)) is None:
                continue
            ids = np.arange(trained.sizes[position])
            if merge and target.choices.merged:
                ids = np.array([target.choices.merged.get(value_id, value_id) for value_id in ids.tolist()], int)
            block = self.layout.block(field)
            columns[trained.block(position)] = np.append(block.start + ids, block.stop - 1)
        rows = np.flatnonzero(columns >= 0)
        entries = np.ones(len(rows), np.float32), (rows, columns[rows])
        return csr_array(entries, shape=(trained.width, self.layout.width))
