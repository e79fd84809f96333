"""Suggesting a value before anyone has used it, by how well its name fits the text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import softmax

from taskorder.forms.form import Form
from taskorder.forms.records import Opening
from taskorder.models.layout import Layout
from taskorder.models.model import Model
from taskorder.models.neural.ancestry import ancestry_of
from taskorder.models.text import encoder
from taskorder.models.text.mentions import Mentions
from taskorder.models.text.words import Words
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse

_MENTIONED = 3.0
"""What it adds to a value's log odds that the text has its whole name."""
_MEANT = 12.0
"""The same for a cosine of 1 between their meanings."""
_DOUBT = 1.0
_CODE_FIT = 1.8
"""An official label says more than a value's name, so its fit counts so many times."""
_CODE_ROOM = 1.6
"""Values that were used once tell of too few new codes, as a code is new more often where the model is in doubt."""
_KINSHIP = 0.6
"""The power of the chance that a code gets from its relatives."""
_WITHOUT_KIN = 0.02
_OTHER_OUTCOMES = 2
"""Besides the unused values on the list, an answer can be "none" or a value that is not on it yet."""


def even_chances(on_offer: Bools, single: bool) -> Floats:
    """(records, values + 1) For a field that training never saw. None of several values is likely enough for a tick."""
    outcomes = np.column_stack([on_offer, np.ones(len(on_offer), bool)]).astype(np.float32)
    return np.asarray(outcomes / (outcomes.sum(axis=1, keepdims=True) + (1 if single else _OTHER_OUTCOMES)))


def with_room_shared(probabilities: Floats, is_unused: Bools) -> Floats:
    """Share what a closed list's probabilities leave for new values among those that nobody has used."""
    room = (1 - probabilities.sum(axis=1, keepdims=True)).clip(0)
    probabilities[:, :-1] += room * is_unused / is_unused.sum(axis=1, keepdims=True).clip(1)
    return probabilities


class UnusedValues:
    def __init__(self, form: Form, model: Model, seen: Bools) -> None:
        """`seen` marks the form's columns that training saw."""
        self._form = form
        self._model = model
        self._layout = layout = Layout.of(form)
        self._trained = {int(field_id): field for field, field_id in enumerate(model.layout.field_ids)}
        on_offer = np.zeros(layout.width, bool)
        for field, start in zip(form.choice_fields, layout.edges, strict=False):
            on_offer[start + np.array(field.choices.on_offer, int)] = True
        self._columns = np.flatnonzero(on_offer & ~seen)
        self._edges = self._columns.searchsorted(layout.edges)
        self._seen = seen

    def fits(self, openings: Sequence[Opening]) -> Floats:
        """(records, unused values) How much likelier each is than another unused one, as a logarithm."""
        texts = [opening.text for opening in openings]
        if not len(self._columns):
            return np.zeros((len(texts), 0), np.float32)
        fits = self._mentions.of_words(Words.of(texts))[:, self._columns].toarray()
        fits = _MENTIONED * np.sqrt(fits, out=fits, where=self._is_code)  # a text has only a part of a long label
        meaning = self._model.meaning
        if meaning and meaning.weight and not meaning.reader.problem():
            fits += _MEANT * meaning.reader.vectors(openings) @ self._names.T
        return np.asarray(fits - _DOUBT, np.float32)

    def added_to(self, probabilities: Floats, fits: Floats, field: int) -> Floats:
        """The model's probabilities (records, values + 1), with the chance of a new value shared out by name."""
        own = slice(*self._edges[field : field + 2])
        values = self._unused_in(field)
        if not len(values):
            return probabilities
        if self._form.choice_fields[field].choices.code_list:
            odds = _CODE_ROOM * len(values) * self._shares_of_codes(probabilities, fits[:, own], field)
        else:
            odds = np.exp(fits[:, own])
        odds /= len(values) + _OTHER_OUTCOMES
        added = probabilities.copy()
        if not self._layout.single[field]:
            odds *= self._rate(field)
            added[:, values] = odds / (1 + odds)
            return added
        room = (1 - probabilities.sum(axis=1, keepdims=True)).clip(0)
        added[:, values] = room * odds
        unlisted = room * _OTHER_OUTCOMES / (len(values) + _OTHER_OUTCOMES)
        return np.asarray(added / (added.sum(axis=1, keepdims=True) + unlisted))

    def _shares_of_codes(self, probabilities: Floats, fits: Floats, field: int) -> Floats:
        """Share a new answer among the unused codes, by each one's label, its level and its relatives' chances."""
        scores = _CODE_FIT * fits + self._level_priors[field]
        if (relatives := self._relatives[field]) is not None:
            up, down = relatives
            scores += _KINSHIP * np.log(probabilities @ up @ down + _WITHOUT_KIN / fits.shape[1])
        return np.asarray(softmax(scores, axis=1))

    def _unused_in(self, field: int) -> Ints:
        """The ids of a field's unused values."""
        return np.asarray(self._columns[slice(*self._edges[field : field + 2])] - self._layout.edges[field])

    def _rate(self, field: int) -> float:
        trained = self._trained.get(int(self._layout.field_ids[field]))
        novelty = self._model.novelty
        return 1.0 if trained is None or novelty is None else float(novelty.rates[trained])

    @cached_property
    def _is_code(self) -> Bools:
        """(unused values,)"""
        has_codes = np.array([bool(field.choices.code_list) for field in self._form.choice_fields])
        return np.asarray(has_codes[self._layout.owner[self._columns]])

    @cached_property
    def _level_priors(self) -> list[Floats]:
        """For each field's unused values, the log of the share in use at their level. Teams code to a certain depth."""
        priors = []
        for position, field in enumerate(self._form.choice_fields):
            block, codes = self._layout.block(position), field.choices.code_list
            value_ids = range(len(field.choices.values))
            levels = np.array([2 * len(codes.ancestors(at)) + (at in codes.headings) for at in value_ids], int)
            shares = (np.bincount(levels, self._seen[block][:-1]) + 0.2) / (np.bincount(levels) + 2)
            priors.append(np.log(shares[levels[self._unused_in(position)]], dtype=np.float32))
        return priors

    @cached_property
    def _relatives(self) -> list[tuple[Sparse, Sparse] | None]:
        """For each field with levels, a matrix that sums chances by heading and one that shares them out below."""
        ancestry = ancestry_of(self._form)
        found: list[tuple[Sparse, Sparse] | None] = []
        for field in range(len(self._layout)):
            block = self._layout.block(field)
            if ancestry is None or not ancestry[block].nnz:
                found.append(None)
                continue
            up = ancestry[block][:, np.unique(ancestry[block].indices)]
            found.append((up, csr_array(diags_array(1 / up.sum(axis=0)) @ up[self._unused_in(field)].T)))
        return found

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions.learn(self._form)

    @cached_property
    def _names(self) -> Floats:
        """(unused values, dimensions)"""
        return np.vstack([self._names_in(field, self._unused_in(field)) for field in range(len(self._layout))])

    def _names_in(self, position: int, value_ids: Ints) -> Floats:
        """Training has the vectors of the values that were on the list then. Later ones are encoded now."""
        assert self._model.meaning
        reader = self._model.meaning.reader
        field = self._form.choice_fields[position]
        trained = self._trained.get(field.id)
        listed = 0 if trained is None else self._model.layout.sizes[trained]
        later = encoder.encode(reader.encoder, [encoder.description(field, at) for at in value_ids if at >= listed])
        if trained is None or not listed:
            return np.asarray(later - later.sum(axis=0) / max(len(later), 1))
        condensing = self._model.condensing
        names = reader.names if condensing is None or condensing.names is None else condensing.names
        known = names[self._model.layout.edges[trained] + value_ids[value_ids < listed]]
        return np.vstack([known, later - reader.name_centres[trained]])
