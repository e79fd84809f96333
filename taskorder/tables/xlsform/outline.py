"""An XLSForm's questions and groups in the file's order, with their rows, and the paths that lead to them."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from taskorder.forms.logic.syntax import reference_to
from taskorder.tables.xlsform.sheets import Element

_NAME = r"[^\W\d][\w.-]*"
_PATH = re.compile(
    rf"""('[^']*'|"[^"]*"|\$\{{[^}}]*\}})|(?:current\(\)/)?((?:(?:\.\./)+|(?<![\w.)\]}}])/)(?:{_NAME}/)*{_NAME})"""
)
_ITSELF = re.compile(r"current\(\)(?:/\.(?!\.)|(?!/))")
_LIST_IN_QUOTES = re.compile(r"""(['"])\s*(\$\{[^}]+\}|(?:\.\.)?/[\w./-]+)\s*\1(?=\s*\))""")


@dataclass(frozen=True, eq=False)
class Question:
    """A row of the survey sheet, or something that pyxform made of one. A group is a question too."""

    element: Element
    name: str
    """Its own name, with its groups' in front if another question has that."""
    row: int | None
    """Counted from 1."""
    groups: tuple["Question", ...]

    @property
    def place(self) -> str:
        return f'Row {self.row}, "{self.name}"' if self.row else f'"{self.name}"'

    @property
    def path(self) -> str:
        return "/".join(part.element["name"] for part in (*self.groups, self))

    def bound(self, key: str) -> str:
        return str(self.element.get("bind", {}).get(key, "")).strip()


def questions_of(survey: Element, rows: Mapping[str, list[int]]) -> list[Question]:
    """`rows` has the numbers of the rows with each name."""
    numbers = {name: iter(own) for name, own in rows.items()}
    taken = {element["name"] for element in survey["children"] if "children" not in element}

    def within(parent: Element, groups: tuple[Question, ...]) -> Iterator[Question]:
        for element in parent.get("children", ()):
            name = element["name"]
            if name == "meta" and not groups:
                continue
            row = next(numbers.get(name, iter(())), None)
            unique = "/".join([*(group.element["name"] for group in groups), name]) if name in taken else name
            if "children" not in element:
                taken.add(name)
            yield (question := Question(element, unique, row, groups))
            yield from within(element, (*groups, question))

    return list(within(survey, ()))


def with_references(expression: str, question: Question, names: Mapping[str, str]) -> str:
    """Turn each path in a question's expression into a reference. `names` has the fields' names by path."""

    def reference(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        is_absolute = match[2].startswith("/")
        path = match[2].split("/", 2)[-1] if is_absolute else posixpath.normpath(f"{question.path}/{match[2]}")
        return reference_to(names.get(path, match[2]))

    if "jr:choice-name" in expression:
        expression = _LIST_IN_QUOTES.sub(r"\2", expression)
    return _PATH.sub(reference, _ITSELF.sub(".", expression))
