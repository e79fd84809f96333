"""What a suggestion rests on: how far its odds fall when a word, or an earlier answer, is taken away."""

import numpy as np
from scipy.special import logit

from taskorder.forms.answers import Answer
from taskorder.forms.records import Opening
from taskorder.models.text.words import words_of
from taskorder.runtime.arrays import Floats
from taskorder.suggesting.suggester import Context, Suggester

_MOST_WORDS = 5
_MOST_FIELDS = 3
_WORDS_TRIED = 120
_LEAST_EFFECT = 0.15


def telling_words(suggester: Suggester, opening: Opening, cells: list[Answer], field: int, value_id: int) -> list[str]:
    """The words that speak most for a value. `cells` has one for each choice field, and `field` counts among those."""
    words = words_of(opening.text)[: 5 * _WORDS_TRIED]
    tried = sorted(dict.fromkeys(words), key=len, reverse=True)[:_WORDS_TRIED]  # short words seldom tell much
    texts = [" ".join(word for word in words if word != left_out) for left_out in ["", *tried]]
    # Encoding every variation would take seconds, so the words are judged by their spelling alone.
    context = suggester.read_kept(tuple(opening._replace(text=text, original=opening.text) for text in texts))
    falls = _falls(suggester, context, [_without(cells, field)] * len(texts), field, value_id)
    return [tried[at] for at in _weightiest(falls)[:_MOST_WORDS]]


def telling_fields(suggester: Suggester, opening: Opening, cells: list[Answer], field: int, value_id: int) -> list[int]:
    """The same for the other answers, as positions among the choice fields."""
    known = _without(cells, field)
    answered = [at for at, cell in enumerate(known) if cell is not None]
    rows = [known, *(_without(known, at) for at in answered)]
    falls = _falls(suggester, suggester.read([opening] * len(rows)), rows, field, value_id)
    return [answered[at] for at in _weightiest(falls)[:_MOST_FIELDS]]


def _falls(suggester: Suggester, context: Context, rows: list[list[Answer]], field: int, value_id: int) -> Floats:
    """How far the value's log odds in each later row lie below those in the first."""
    situation = suggester.situation(context, suggester.layout.encode_rows(rows))
    probabilities = suggester.probabilities(situation, field)[:, value_id]
    log_odds = logit(probabilities.astype(float).clip(1e-9, 1 - 1e-9))
    return np.asarray(log_odds[0] - log_odds[1:])


def _without(cells: list[Answer], field: int) -> list[Answer]:
    return [*cells[:field], None, *cells[field + 1 :]]


def _weightiest(effects: Floats) -> list[int]:
    least = max(_LEAST_EFFECT, 0.15 * effects.max(initial=0))
    return [int(at) for at in np.argsort(-effects, kind="stable") if effects[at] >= least]
