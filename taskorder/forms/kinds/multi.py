"""A list from which any number of values is picked."""

from taskorder.errors import quoted
from taskorder.forms import limits
from taskorder.forms.answers import Answer, labels_in
from taskorder.forms.kinds.base import Described, FieldKind, SortKey, by_size_or_alphabet
from taskorder.forms.spelling import value_key


class MultiKind(FieldKind):
    is_choice = True

    def from_texts(self, field: Described, texts: list[str]) -> Answer:
        limits.check_answer(texts, field.name)
        return field.choices.resolved(texts)

    def current(self, field: Described, answer: Answer) -> Answer:
        if not isinstance(answer, tuple):
            labels = field.choices.split(answer) if isinstance(answer, str) else answer
            return None if labels is None else field.choices.resolved(labels)
        choices = field.choices
        for value in answer:
            if isinstance(value, str) or value in choices.merged or value in choices.lapsed:
                return choices.resolved(part for own in answer for part in choices.parts_of(own))
        return answer

    def show(self, field: Described, answer: Answer) -> list[str] | None:
        return None if answer is None else list(map(field.choices.name_of, answer))

    def essence(self, answer: Answer) -> frozenset[int | str] | None:
        if answer is None:
            return None
        return frozenset(value_key(value) if isinstance(value, str) else value for value in answer)

    def sort_key(self, field: Described, answer: Answer) -> SortKey:
        return by_size_or_alphabet(None, " ".join(field.choices.captions(self.show(field, answer) or ())))

    def problem(self, field: Described, answer: Answer) -> str | None:
        choices = field.choices
        value_ids = choices.ids_in(answer) or ()
        if gone := [choices.caption(value_id) for value_id in value_ids if value_id in choices.retired]:
            return f'{quoted(gone)} is retired from "{field.title}". Pick another value.'
        if broad := [choices.caption(value_id) for value_id in value_ids if value_id in choices.withheld]:
            return f'{quoted(broad)} is a heading in "{field.title}". Pick a code below it.'
        if choices.closed and (new := labels_in(answer)):
            return f'"{field.title}" takes only listed values, and {quoted(new)} is not one. Pick one of them.'
        return None
