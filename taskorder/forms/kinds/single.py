"""A list from which one value is picked. Older answers may have several, from when the field took them."""

from taskorder.errors import InputError, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.kinds.base import Described
from taskorder.forms.kinds.multi import MultiKind


class SingleKind(MultiKind):
    def from_texts(self, field: Described, texts: list[str]) -> Answer:
        answer = super().from_texts(field, texts)
        if problem := self._surplus(field, answer):
            raise InputError(problem)
        return answer

    def problem(self, field: Described, answer: Answer) -> str | None:
        return self._surplus(field, answer) or super().problem(field, answer)

    def _surplus(self, field: Described, answer: Answer) -> str | None:
        if not answer or len(answer) == 1:
            return None
        return f'"{field.name}" takes one value, but got {quoted(self.show(field, answer) or ())}. Give one of them.'
