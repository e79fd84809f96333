"""What a suggestion rests on: how far its odds fall when a word, or an earlier answer, is taken away."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from taskorder.forms.records import Cell, Opening
from taskorder.models.text.words import words_of
from taskorder.runtime.arrays import Floats
from taskorder.suggesting.suggester import Suggester

_MOST_WORDS = 5
_MOST_FIELDS = 3
_WORDS_TRIED = 120
_LEAST_EFFECT = 0.15


@dataclass(frozen=True)
class Grounds:
    """Each has the weightiest first."""

    words: list[str]
    fields: list[int]


def grounds(suggester: Suggester, opening: Opening, cells: list[Cell], field: int, value_id: int) -> Grounds:
    """`cells` has one for each choice field. It, `field` and the result all count among those fields."""

    def log_odds(openings: list[Opening], rows: list[list[Cell]]) -> Floats:
        situation = suggester.situation(suggester.read(openings), suggester.layout.encode_rows(rows))
        return np.asarray(
            logit(suggester.probabilities(situation, field)[:, value_id].astype(float).clip(1e-9, 1 - 1e-9))
        )

    def without_word(left_out: str) -> Opening:
        """Encoding every variation would take seconds, so the words are judged by their spelling alone."""
        return opening._replace(text=" ".join(word for word in words if word != left_out), original=opening.text)

    known = _without(cells, field)
    words = words_of(opening.text)[: 5 * _WORDS_TRIED]
    distinct = list(dict.fromkeys(words))[:_WORDS_TRIED]
    answered = [at for at, cell in enumerate(known) if cell is not None]
    whole = without_word("")
    shortened = list(map(without_word, distinct))
    by_word = log_odds([whole, *shortened], [known] * (len(distinct) + 1))
    by_field = log_odds([whole] * (len(answered) + 1), [known, *(_without(known, at) for at in answered)])
    return Grounds(
        [distinct[at] for at in _weightiest(by_word[0] - by_word[1:])[:_MOST_WORDS]],
        [answered[at] for at in _weightiest(by_field[0] - by_field[1:])[:_MOST_FIELDS]],
    )


def _without(cells: list[Cell], field: int) -> list[Cell]:
    return [*cells[:field], None, *cells[field + 1 :]]


def _weightiest(effects: Floats) -> list[int]:
    least = max(_LEAST_EFFECT, 0.15 * effects.max(initial=0))
    return [int(at) for at in np.argsort(-effects, kind="stable") if effects[at] >= least]
