"""A PDF, a photo, a scan or a text file. The answer names the file, and to a model it is one more text."""

from taskorder.forms.answers import Answer, Document, Given
from taskorder.forms.kinds.base import Described, SortKey, by_size_or_alphabet
from taskorder.forms.kinds.text import TextKind


class DocumentKind(TextKind):
    def parse(self, field: Described, given: Given) -> Answer:
        return given if isinstance(given, Document) else super().parse(field, given)

    def text_of(self, answer: Answer) -> str:
        return answer.text if isinstance(answer, Document) else ""

    def sort_key(self, field: Described, answer: Answer) -> SortKey:
        return by_size_or_alphabet(None, file_name(answer) if isinstance(answer, str) else "")


def file_name(answer: str) -> str:
    """
    >>> file_name("5d41402a/March.pdf")
    'March.pdf'
    """
    return answer.replace("\\", "/").rpartition("/")[2]
