"""Everything that the default model makes of a record's opening: its text, date and clues, and names in the text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from taskorder.forms.clues import clue_fields
from taskorder.forms.records import Opening, Records
from taskorder.models.archive import Parts, nested, within
from taskorder.models.text.features import Terms, TextFeatures, sample_of
from taskorder.models.text.mentions import Mentions
from taskorder.models.text.relevance import relevance_of
from taskorder.models.text.words import Words
from taskorder.runtime.arrays import Floats, Ints, Sparse, row_of_each_entry

_AT_ONCE = 20_000
_MOST_FOR_RELEVANCE = 20_000
_YEAR = 365 * 24 * 3600
_DATE_STRENGTH = 0.3
_CLUE_STRENGTH = 0.3
_MOST_CLUES = 2_000
# Habits drift. Marking how late a record is lets new ones follow the latest habits, and still learn from old ones.
_ERAS = (0.25, 0.5, 0.75, 0.88, 0.94)


@dataclass(frozen=True, eq=False)
class Inputs:
    terms: Sparse
    """(records, features): those of the text, then those of the date, then its clues."""
    mentions: Sparse
    """(records, columns)"""

    def take(self, rows: Ints) -> "Inputs":
        return Inputs(self.terms[rows], self.mentions[rows])


@dataclass(frozen=True, eq=False)
class Reader:
    text: TextFeatures
    mentions: Mentions
    eras: Floats
    """When each era of the training records begins, in seconds. Empty if they have no dates."""
    seasonal: bool
    clues: Terms

    @classmethod
    def learn(cls, records: Records) -> "Reader":
        sample = sample_of(records.texts())
        seconds = [moment.timestamp() for moment in records.moments if moment]
        clues = (opening.clues for opening in records.openings()) if clue_fields(records.form) else ()
        eras = np.quantile(seconds, _ERAS) if len(set(seconds)) > 1 else np.zeros(0)
        return cls(
            TextFeatures.learn_from(sample),
            Mentions.learn(records.form, sample),
            eras,
            bool(seconds) and max(seconds) - min(seconds) > _YEAR,
            Terms.learn(clues, len(records), at_least=3, most=_MOST_CLUES),
        )

    def read(self, openings: Sequence[Opening]) -> Inputs:
        if len(openings) > _AT_ONCE:
            parts = [self.read(openings[start : start + _AT_ONCE]) for start in range(0, len(openings), _AT_ONCE)]
            return Inputs(
                vstack([part.terms for part in parts], "csr"), vstack([part.mentions for part in parts], "csr")
            )
        words = Words.of(opening.text for opening in openings)
        terms = self.text.of_words(words)
        if len(self.eras):
            terms = hstack([terms, self._dates(openings)], "csr")
        if self.clues.names:
            clues = self.clues.count(opening.clues for opening in openings)
            terms = hstack([terms, clues * np.float32(_CLUE_STRENGTH)], "csr")
        return Inputs(terms, self.mentions.of_words(words))

    def by_relevance(self, inputs: Inputs, answers: Sparse, rows: Ints) -> "Reader":
        """Return a reader that stresses the terms which tell most about the answers in some rows.

        `inputs` are changed in place to what it would read, which is far quicker than reading them again.
        """
        rows = rows[-_MOST_FOR_RELEVANCE:]
        factors = relevance_of(inputs.terms[rows][:, : len(self.text)], answers[rows])
        terms = inputs.terms
        for start in range(0, terms.shape[0], _AT_ONCE):
            part = terms[start : start + _AT_ONCE]
            in_text = np.flatnonzero(part.indices < len(self.text))
            columns = part.indices[in_text]
            weights = part.data[in_text] * factors[columns]
            vectors = 2 * row_of_each_entry(part)[in_text] + (columns >= len(self.text.phrases.names))
            terms.data[terms.indptr[start] + in_text] = weights / np.sqrt(np.bincount(vectors, weights**2))[vectors]
        return replace(self, text=self.text.weighted(factors))

    def further(self, inputs: Inputs) -> Sparse:
        """The terms that are not of the text."""
        return inputs.terms[:, len(self.text) :]

    def _dates(self, openings: Sequence[Opening]) -> Sparse:
        """A record without a date is taken for a new one, of no particular season."""
        moments = [opening.moment for opening in openings]
        seconds = np.array([moment.timestamp() if moment else np.inf for moment in moments])[:, None]
        months = np.array([moment.month % 12 if moment and self.seasonal else -1 for moment in moments])[:, None]
        marks = [months == np.arange(12), months // 3 == np.arange(4), seconds >= self.eras, seconds < self.eras[:3]]
        return csr_array(np.hstack(marks) * np.float32(_DATE_STRENGTH))

    def to_parts(self) -> Parts:
        return (
            self.text.to_parts()
            | nested("mentions", self.mentions.to_parts())
            | nested("clues", self.clues.to_parts())
            | {"eras": self.eras, "seasonal": self.seasonal}
        )

    @classmethod
    def from_parts(cls, parts: Parts) -> "Reader":
        clues = within("clues", parts)  # format 1 has none
        return cls(
            TextFeatures.from_parts(parts),
            Mentions.from_parts(within("mentions", parts)),
            parts["eras"],
            parts["seasonal"],
            Terms.from_parts(clues) if clues else Terms([], np.zeros(0)),
        )
