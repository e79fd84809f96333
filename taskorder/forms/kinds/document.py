"""A PDF, a photo, a scan or a text file. The answer names the file, and to a model it is one more text.

In the library that name is a path. In a workspace it is a *reference*: the file's digest, a slash, and its own name.
"""

import hashlib
import re

from taskorder.errors import InputError
from taskorder.forms.answers import Answer, Document, Given
from taskorder.forms.kinds.base import Described, SortKey, by_size_or_alphabet
from taskorder.forms.kinds.text import TextKind

DIGEST = "[0-9a-f]{32}"
_UNFIT_FOR_A_NAME = r'\x00-\x1f\x7f\ud800-\udfff<>:"|?*/\\'
_REFERENCE = re.compile(f"({DIGEST})/(?![. ])[^{_UNFIT_FOR_A_NAME}]{{1,200}}")
_LONGEST_NAME = 120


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


def reference_to(content: bytes, name: str) -> str:
    """Return what a workspace stores for a file. It is also the file's path in an exported zip, on any system."""
    plain = re.sub(f"[{_UNFIT_FOR_A_NAME}]", "_", file_name(name))[-_LONGEST_NAME:].strip(" .") or "document"
    return f"{hashlib.sha256(content).hexdigest()[:32]}/{plain}"


def digest_of(reference: str) -> str:
    return reference.partition("/")[0]


def digest_in(answer: Answer) -> str | None:
    """Return None for an answer that is no reference."""
    found = _REFERENCE.fullmatch(answer) if isinstance(answer, str) else None
    return found[1] if found else None


def unknown_document(field_name: str) -> InputError:
    return InputError(f'"{field_name}" takes a document. Upload the file, and give the name that it gets.')
