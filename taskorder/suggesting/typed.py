"""What is offered for the typed fields of a form as it is now."""

from collections.abc import Mapping

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.ranker import Candidate, Rankers

_LEAST_PROBABILITY = 0.001


def suggested_ids(form: Form, rankers: Rankers) -> frozenset[int]:
    """Return the typed fields that have suggestions. One whose kind or date format has changed awaits a training."""
    return frozenset(field_id for field_id, ranker in rankers.by_field.items() if ranker.fits(form.fields[field_id]))


def candidates(form: Form, rankers: Rankers, field: Field, answers: Mapping[int, Answer]) -> list[Candidate]:
    """Return what a field could be, best first, given a record's other answers."""
    ranker = rankers.by_field.get(field.id)
    if ranker is None or not ranker.fits(field):
        return []
    others = {
        field_id: answer
        for field_id, answer in answers.items()
        if field_id != field.id and form.fields[field_id].presence is not Presence.RETIRED
    }
    texts = {source: form.fields[source].text_of(others.get(source)) for source in ranker.finder.sources}
    passages = {source: Passage(text) for source, text in texts.items() if text.strip()}
    return [found for found in ranker.rank(passages, others) if found.probability >= _LEAST_PROBABILITY]
