"""What is offered for the typed fields of a form as it is now, and after the records that were saved since training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.fitting import Example
from taskorder.models.typed.phrases import Phrases
from taskorder.models.typed.ranker import Candidate, Ranker, Rankers
from taskorder.models.typed.training import FEWEST_TO_JUDGE, untrained
from taskorder.suggesting.memory import Lesson

_LEAST_PROBABILITY = 0.001
_MOST_SLIPS = 2


class TypedFields:
    def __init__(self, form: Form, rankers: Rankers, lessons: Sequence[Lesson]) -> None:
        self._form = form
        self._rankers = rankers
        self._lessons = lessons
        self._taught: dict[int, Ranker] = {}

    @cached_property
    def trained(self) -> dict[int, Ranker]:
        """By field id, the rankers before any Save. Beside a document, a field that training never saw has one too."""
        rankers = {}
        for field in self._form.fields:
            if not field.may_be_suggested or field.id in (*self._rankers.declined, *self._rankers.sources):
                continue
            ranker = self._rankers.by_field.get(field.id)
            if ranker and ranker.kind is field.kind:
                rankers[field.id] = _in_the_format_of(field, ranker)
            elif any(source.kind is Kind.DOCUMENT for source in self._form.evidence_fields):
                rankers[field.id] = untrained(self._form, field)
        return rankers

    @cached_property
    def ids(self) -> frozenset[int]:
        """The fields that have suggestions. One that training could not judge loses them if Saves never took any."""
        return frozenset(at for at, ranker in self.trained.items() if not self._is_in_vain(at, ranker))

    def ranker(self, field_id: int) -> Ranker | None:
        """Return a field's ranker with all that has been saved since training."""
        if field_id not in self.ids:
            return None
        if field_id not in self._taught:
            ranker = self.trained[field_id]
            if saved := self._saved(field_id):
                latest = (dict(enumerate(lesson.observation.cells)) for lesson in reversed(self._lessons))
                texts = (text for row in latest for text in self._texts(self.trained[field_id], row).values())
                ranker = ranker.knowing(saved).dated_like(texts)
            examples = _without_slips(self._examples(field_id))
            self._taught[field_id] = ranker.corrected(examples) if examples else ranker
        return self._taught[field_id]

    def candidates(self, field: Field, answers: Mapping[int, Answer]) -> list[Candidate]:
        """Return what a field could be, best first, given a record's answers."""
        if (ranker := self.ranker(field.id)) is None:
            return []
        others = self._others(field.id, answers)
        ranked = ranker.rank(self._texts(ranker, others), others)
        return [candidate for candidate in ranked if candidate.probability >= _LEAST_PROBABILITY]

    def examples_of(self, row: Sequence[Answer]) -> dict[int, Example]:
        """Return, by field id, what a finished record teaches the trained rankers of its texts."""
        examples = {}
        for field_id, ranker in self.trained.items():
            if isinstance(answer := row[field_id], str) and (texts := self._texts(ranker, dict(enumerate(row)))):
                examples[field_id] = ranker.example(texts, answer)
        return examples

    def completions(self, field: Field) -> list[str]:
        """Return the earlier answers of a field of names or the like, commonest first."""
        ranker = self.ranker(field.id)
        if ranker is None or not isinstance(ranker.finder.notation, Phrases):
            return []
        return [ranker.spell(key, "") for key in ranker.finder.earlier.by_count()]

    def respelled(self, field: Field, written: str, *, is_typed: bool = False) -> str:
        """Return words as the field stores them, or unchanged if they cannot be read.

        A person types the column's decimal mark, where a document has its own.
        """
        ranker = self.ranker(field.id) or untrained(self._form, field)
        notation = ranker.finder.notation
        key = notation.key_in(written) if isinstance(notation, Amounts) and not is_typed else notation.key_of(written)
        return ranker.spell(key, written.strip()) if key else written

    def _others(self, field_id: int, answers: Mapping[int, Answer]) -> dict[int, Answer]:
        fields = self._form.fields
        return {
            at: own for at, own in answers.items() if at != field_id and fields[at].presence is not Presence.RETIRED
        }

    def _texts(self, ranker: Ranker, answers: Mapping[int, Answer]) -> dict[int, str]:
        texts = {source: self._form.fields[source].text_of(answers.get(source)) for source in ranker.finder.sources}
        return {source: text for source, text in texts.items() if text and not text.isspace()}

    def _saved(self, field_id: int) -> list[tuple[str, Mapping[int, Answer]]]:
        rows = (lesson.answers for lesson in self._lessons)
        return [
            (answer.strip(), row) for row in rows if isinstance(answer := row.get(field_id), str) and answer.strip()
        ]

    def _examples(self, field_id: int) -> list[Example]:
        return [lesson.examples[field_id] for lesson in self._lessons if field_id in lesson.examples]

    def _is_in_vain(self, field_id: int, ranker: Ranker) -> bool:
        examples = self._examples(field_id)
        if ranker.records >= FEWEST_TO_JUDGE or len(examples) < FEWEST_TO_JUDGE:
            return False
        answers = [answer for answer, _ in self._saved(field_id)]
        return all(example.right[0] for example in examples) and len(set(answers)) == len(answers)


def _without_slips(examples: list[Example]) -> list[Example]:
    """An answer that is no candidate was mostly mistyped. Only several show that answers cannot be found."""
    found = [example for example in examples if not example.right[0]]
    return found if len(examples) - len(found) <= max(_MOST_SLIPS, len(examples) / 10) else examples


def _in_the_format_of(field: Field, ranker: Ranker) -> Ranker:
    """A date's format may have been changed since training."""
    notation = ranker.finder.notation
    date_format = field.calendar.date_format
    if not isinstance(notation, Days) or field.kind is not Kind.DATE or date_format in (None, notation.date_format):
        return ranker
    notation = Days(date_format=date_format).spelling_like(ranker.sample)
    return replace(ranker, finder=replace(ranker.finder, notation=notation))
