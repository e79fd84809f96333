"""A model's suggestions for its form as that is now. Filling a record and replaying one both go through here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.form import Form
from taskorder.forms.records import Opening
from taskorder.forms.settings import Ticking
from taskorder.models.layout import Layout
from taskorder.models.model import Model, Predictions, Reading
from taskorder.runtime.arrays import Bools, Floats, Sparse, row_of_each_entry
from taskorder.suggesting.f_optimal import f_optimal

_F1_CANDIDATES = 50
_OPEN_RECORDS = 128


@dataclass(frozen=True, eq=False)
class Situation:
    """Records at some step."""

    evidence: Sparse
    predictions: Predictions


class Suggester:
    """Since training, the form may have gained fields and values, and merged or retired some."""

    def __init__(self, form: Form, model: Model) -> None:
        self.form, self.model, self.layout = form, model, Layout.of(form)
        self._fields = form.choice_fields
        self._readings: dict[Opening, Reading] = {}
        self._trained = {int(field_id): position for position, field_id in enumerate(model.layout.field_ids)}
        unchanged = np.array_equal(self.layout.sizes, model.layout.sizes) and not any(f.merged for f in self._fields)
        self._from_model = None if unchanged else self._column_map()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_readings": {}}  # they cannot be sent to another process

    def read_one(self, opening: Opening) -> Reading:
        """A server makes a new entry for each answer, and reading the text again would be most of its work."""
        if (reading := self._readings.get(opening)) is None:
            if len(self._readings) >= _OPEN_RECORDS:
                self._readings = {}
            reading = self._readings[opening] = self.model.read([opening])
        return reading

    def situation(self, reading: Reading, evidence: Sparse) -> Situation:
        in_model = evidence if self._from_model is None else evidence @ self._to_model
        return Situation(evidence, reading(in_model))

    def probabilities(self, situation: Situation, field: int) -> Floats:
        """(records, values + 1), "none" last. A value that is not on offer has 0."""
        target = self._fields[field]
        if (trained := self._trained.get(target.id)) is None:
            return np.zeros((situation.evidence.shape[0], len(target.values) + 1), np.float32)
        probabilities = situation.predictions(trained)
        if self._from_model is not None:
            carried = self._from_model[self.model.layout.block(trained), self.layout.block(field)]
            probabilities = np.minimum(probabilities @ carried, 1)
        if target.retired or target.parent is not None:
            probabilities[:, :-1] *= self.on_offer(situation.evidence, field)
            if self.layout.single[field]:
                probabilities /= probabilities.sum(axis=1, keepdims=True).clip(1e-30)
        return probabilities

    def on_offer(self, evidence: Sparse, field: int) -> Bools:
        """(records, values): those that are not retired, and fit the answer to the field's parent."""
        target = self._fields[field]
        offered = np.zeros((evidence.shape[0], len(target.values)), bool)
        offered[:, list(target.on_offer)] = True
        if target.parent is not None:
            chosen = evidence[:, self.layout.block(self.layout.position(target.parent))]
            pairs = np.array([(parent, own) for own in target.under for parent in target.under[own]], int).reshape(
                -1, 2
            )
            belongs = csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=(chosen.shape[1], offered.shape[1]))
            fitting, bound = chosen @ belongs, list(target.under)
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
        else:  # a tick saves an addition if it is right, and costs a deletion if it is wrong
            worthwhile = values > settings.deletion_cost / (settings.addition_cost + settings.deletion_cost)
        if not single:
            return worthwhile
        best = (values * worthwhile).argmax(axis=1)[:, None]
        ticked[rows, best] = worthwhile[rows, best]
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
        seen = self.model.seen if self._from_model is None else self.model.seen @ self._from_model > 0
        return np.bincount(self.layout.owner, seen & self.layout.is_value).astype(float)

    @cached_property
    def _cutoffs(self) -> Floats | None:
        cutoffs = self.model.cutoffs
        return cutoffs if cutoffs is None or self._from_model is None else self._to_model @ cutoffs

    @cached_property
    def _to_model(self) -> Sparse:
        return self._column_map(merge=False).T.tocsr()

    def _column_map(self, merge: bool = True) -> Sparse:
        """(the model's columns, the form's columns)"""
        trained, columns = self.model.layout, []
        for field_id, size in zip(trained.field_ids, trained.sizes, strict=True):
            block, merged = self.layout.block(self.layout.position(field_id)), self.form.fields[field_id].merged
            ids = [merged.get(value_id, value_id) for value_id in range(size)] if merge and merged else range(size)
            columns.append(np.append(block.start + np.array(ids, int), block.stop - 1))
        entries = np.ones(trained.width, np.float32), np.concatenate(columns), np.arange(trained.width + 1)
        return csr_array(entries, shape=(trained.width, self.layout.width))
