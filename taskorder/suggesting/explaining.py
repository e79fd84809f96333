"""What a suggestion rests on: how far its odds fall when a word, or an earlier answer, is taken away."""

from collections.abc import Mapping

import numpy as np
from scipy.special import logit

from taskorder.errors import counted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.records import Opening
from taskorder.models.text.words import words_of
from taskorder.models.typed.context import label_of
from taskorder.models.typed.passage import passage_of
from taskorder.models.typed.ranker import Candidate
from taskorder.runtime.arrays import Floats
from taskorder.suggesting.suggester import Context, Suggester

_MOST_WORDS = 5
_MOST_FIELDS = 3
_MOST_COMPANIONS = 2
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


def reasons_for(suggester: Suggester, field: Field, answers: Mapping[int, Answer], candidate: Candidate) -> list[str]:
    """Return a few sentences on why a typed field's candidate is offered. `answers` go by field id."""
    if (ranker := suggester.typed.ranker(field.id)) is None:
        return []
    fields, earlier = suggester.form.fields, ranker.finder.earlier
    reasons = []
    if place := candidate.place:
        source = fields[place.field_id]
        text = source.text_of(answers.get(source.id))
        relation, label = label_of(passage_of(text), place.start)
        reasons.append(f'It stands {relation} "{label}".' if label else f"It stands {relation} {source.title}.")
    key = ranker.finder.notation.key_of(candidate.value)
    beside = {at: earlier.beside(at, answers.get(at))[key] for at in ranker.finder.companions}
    telling = sorted(filter(beside.__getitem__, beside), key=lambda at: -beside[at])[:_MOST_COMPANIONS]
    reasons += [f"{counted(beside[at], 'earlier record')} with this {fields[at].title} had it." for at in telling]
    if (count := earlier.count(key)) and not telling:
        reasons.append(f"{counted(count, 'earlier record')} had it.")
    return reasons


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
