"""Why a value is suggested, and which answers look unlikely."""

from dataclasses import dataclass

import numpy as np

from taskorder.entry import EntryState, opening_of
from taskorder.errors import AccessError
from taskorder.forms.answers import Answer, Shown
from taskorder.forms.edits import id_of
from taskorder.forms.field import Field
from taskorder.forms.records import Opening
from taskorder.models.text.features import TextFeatures
from taskorder.models.text.similarity import SimilarityIndex
from taskorder.suggesting.explaining import reasons_for, telling_fields, telling_words
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.typed_steps import means_the_same
from taskorder.workspace import Workspace, cached, records
from taskorder.workspace.filling import walking
from taskorder.workspace.filling.drafts import Draft

SEARCHED_RECORDS = 20_000
_UNLIKELY, _LIKELY = 0.02, 0.6


@dataclass(frozen=True)
class Precedent:
    record: int
    text: str
    answer: Shown


@dataclass(frozen=True)
class Why:
    words: list[str]
    fields: list[int]
    """The ids of the earlier answers that count most."""
    similar: list[Precedent]


def why(workspace: Workspace, draft: Draft, field: Field, label: str) -> Why:
    question = _question(workspace, draft, field, label)
    earlier = [draft.form.choice_fields[position].id for position in telling_fields(*question)]
    return Why(telling_words(*question), earlier, _similar(workspace, draft, field, _opening(draft).text))


def require_aided(draft: Draft) -> Draft:
    if draft.row.blind:
        raise AccessError("This record is a blind check, so it gets no suggestions and no reasons for any.")
    return draft


def reasons(workspace: Workspace, draft: Draft, field: Field, value: str) -> list[str]:
    """Return the sentences that say why a typed field has this suggestion."""
    entry = walking.as_entry(workspace, draft)
    offered = (candidate for candidate in entry.offer(field, None).candidates if candidate.value == value)
    found = [
        reason for candidate in offered for reason in reasons_for(entry.suggester, field, draft.answers, candidate)
    ]
    return found or ["No one word or answer stands out."]


def words_behind(workspace: Workspace, draft: Draft, field: Field, label: str) -> list[str]:
    """A typed answer and a value that is not listed have none."""
    is_listed = field in draft.form.choice_fields and field.choices.value_id(label) is not None
    return telling_words(*_question(workspace, draft, field, label)) if is_listed else []


def doubts(draft: Draft, entry: EntryState) -> dict[int, str]:
    """By field id: where an answer is very unlikely given the rest and another is likely, that other value."""
    found: dict[int, str] = {}
    if draft.stored.row.model_id is None:  # counts alone say too little
        return found
    for field in draft.form.choice_fields:
        if (answer := field.show(draft.answers.get(field.id))) is None or not entry.applies(field.name):
            continue
        first = entry.suggest(field.name, k=len(answer) + 1).suggestions
        if not any(each.probability > _LIKELY and each.value not in answer for each in first):
            continue  # which spares ranking the whole of a long list
        chances = {each.value: each.probability for each in entry.suggest(field.name, k=None).suggestions}
        likeliest = next((label for label in chances if label not in answer), None)
        # A value that the model never saw has the probability 0, which says nothing against it.
        given = min((chances.get(label) or 1 for label in answer), default=1 - max(chances.values(), default=0))
        if likeliest is not None and given < _UNLIKELY and chances[likeliest] > _LIKELY:
            [found[field.id]] = field.choices.captions([likeliest])
    return found


def typed_doubts(draft: Draft, entry: EntryState) -> dict[int, str]:
    """Return the same for typed fields, where it shows a slip of the finger, or an answer from another document."""
    found = {}
    for field in (draft.form.fields[field_id] for field_id in entry.walk.suggested):
        if isinstance(answer := draft.answers.get(field.id), str) and entry.applies(field.name):
            offer = entry.offer(field, None)
            own = (other for other in offer.candidates if means_the_same(entry.suggester, field, answer, other.value))
            if offer.confidence > _LIKELY and sum(candidate.probability for candidate in own) < _UNLIKELY:
                found[field.id] = offer.preselected
    return found


def _question(
    workspace: Workspace, draft: Draft, field: Field, label: str
) -> tuple[Suggester, Opening, list[Answer], int, int]:
    suggester = walking.assistant_of(workspace, draft).suggester
    cells = [draft.answers.get(own.id) for own in draft.form.choice_fields]
    return suggester, _opening(draft), cells, suggester.layout.position(field.id), id_of(field, label)


def _captions(field: Field, answer: Answer) -> Shown:
    shown = field.show(answer)
    return field.choices.captions(shown) if isinstance(shown, list) else shown


def _opening(draft: Draft) -> Opening:
    return opening_of(draft.form, draft.answers)


def _similar(workspace: Workspace, draft: Draft, field: Field, text: str) -> list[Precedent]:
    newest = records.ids(workspace, draft.stored.id, records.LEARNED_FROM, 1)
    if not text.strip() or not newest:
        return []
    ids, features, index = _index(workspace, draft.stored.id, draft.stored.row.model_id or -newest[0])
    (rows,), (similarities,) = index.nearest(features.transform([text]), 8)
    nearest = [ids[rows[at]] for at in np.argsort(-similarities, kind="stable") if similarities[at] > 0]
    page = records.with_ids(workspace, draft.stored.id, nearest)
    return [
        Precedent(row.id, own[:400], _captions(page.records.form.fields[field.id], cell))
        for row, own, cell in zip(page.rows, page.records.texts(), page.records.columns[field.id], strict=True)
        if row.content.is_in_use and row.id != draft.row.record_id
    ][:3]


@cached
def _index(workspace: Workspace, form_id: int, edition: int) -> tuple[list[int], TextFeatures, SimilarityIndex]:
    """Made anew with each model, or before there is one, with each record."""
    page = records.newest(workspace, form_id, records.LEARNED_FROM, SEARCHED_RECORDS)
    texts = page.records.texts()
    features = TextFeatures.learn(texts, words_only=True)
    return [row.id for row in page.rows], features, SimilarityIndex.of(features.transform(texts))
