"""An answer, and what it looks like at the edges: as a caller gives it, and as people are shown it."""

from collections.abc import Iterable
from typing import Self, TypeAlias

Answer: TypeAlias = str | tuple[int | str, ...] | None
"""Typed text, or chosen values: listed ones by id, and others by label. An empty one is "none"; None is no answer."""

ValueIds: TypeAlias = tuple[int, ...]
"""Chosen values that are all listed."""

Given: TypeAlias = str | float | Iterable[str | float] | None
"""An answer as a caller may give it: text, a value, a list of values, or None for not answered."""

Shown: TypeAlias = str | list[str] | None
"""An answer as people see it, with values by name."""


def labels_in(answer: Answer) -> list[str]:
    """List the chosen values that are not listed yet."""
    return [value for value in answer if isinstance(value, str)] if isinstance(answer, tuple) else []


class Document(str):
    """A document field's answer, which names a file, together with the text that was read from that file."""

    text: str

    def __new__(cls, name: str, text: str = "") -> Self:
        document = super().__new__(cls, name)
        document.text = text
        return document
