"""Typed text, which is stored as it was written. The other typed kinds build on it."""

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.forms.answers import Answer
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.kinds.base import Described, FieldKind, SortKey, by_size_or_alphabet


class TextKind(FieldKind):
    def from_texts(self, field: Described, texts: list[str]) -> str:
        text = "".join(texts)
        limits.check_answer(text, field.name)
        if len(texts) > 1:
            raise InputError(f'"{field.name}" is a {field.kind} field. Give it one text, not a list of {len(texts)}.')
        return text

    def current(self, field: Described, answer: Answer) -> str | None:
        if answer is None or isinstance(answer, str):
            return answer
        return SEPARATOR.join(map(field.choices.name_of, field.choices.resolved(answer)))

    def show(self, field: Described, answer: Answer) -> str | None:
        return self.current(field, answer)

    def essence(self, answer: Answer) -> Answer:
        return answer.strip().replace("\r\n", "\n").replace("\r", "\n") if isinstance(answer, str) else answer

    def sort_key(self, field: Described, answer: Answer) -> SortKey:
        text = answer if isinstance(answer, str) else ""
        return by_size_or_alphabet(self.size(field, text), text)

    def problem(self, field: Described, answer: Answer) -> str | None:
        text = answer.strip() if isinstance(answer, str) else ""
        wanted = text and self.wanted_instead(field, text)
        return f'"{field.name}" takes {wanted}, but got "{text}".' if wanted else None

    def size(self, field: Described, text: str) -> float | None:
        """Return the number by which a text is sorted, if it has one."""
        return None

    def wanted_instead(self, field: Described, text: str) -> str | None:
        """Say what the field takes, if this text is not that."""
        return None
