"""Telling which column of a table holds codes, and which says what they mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from taskorder.forms.spelling import value_key
from taskorder.tables.columns.code_levels import LONGEST_CODE, parents_by_beginning

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_CODE_WORDS = {"code", "codes", "id", "no", "nr", "number", "key", "cd", "codigo", "código", "value"}
_LABEL_WORDS = {"label", "title", "name", "text", "term", "titel", "bezeichnung", "libellé", "nombre"}
_DESCRIPTION_WORDS = {"description", "desc", "descr"}
_DEFINITION_WORDS = {"definition", "definitions", "notes", "note", "scope", "explanation", "includes"}
_OTHER_NAME_WORDS = {"synonym", "synonyms", "alias", "aliases", "other", "alternative", "alt", "keywords"}
_PARENT_WORDS = {"parent", "broader"}
_LEVEL_WORDS = {"level", "depth", "ebene", "niveau", "nivel"}
_POSITION_WORDS = {"sort", "sequence", "seq", "order", "row", "index", "column"}
_LEAST_AGREEMENT = 0.95


@dataclass(frozen=True)
class ListColumns:
    """The names of a code list's columns. Levels come from the first of the last three that is given."""

    code: str
    label: str | None = None
    definition: str | None = None
    other_names: str | None = None
    parent: str | None = None
    level: str | None = None
    by_beginnings: bool = False

    def described(self) -> str:
        named = {role: title for role, title in vars(self).items() if isinstance(title, str)}
        parts = [f'{role.replace("_", " ")} from "{title}"' for role, title in named.items()]
        if self.by_beginnings:
            parts.append("levels from the codes' beginnings")
        return ", ".join(parts)


def words_of(title: str) -> list[str]:
    """
    >>> words_of("NatureTitle"), words_of("CASE_CODE 2")
    (['nature', 'title'], ['case', 'code'])
    """
    return [word.casefold() for word in _WORD.findall(title)]


def is_code(cell: str) -> bool:
    return 0 < len(cell) <= LONGEST_CODE and " " not in cell and (cell.isupper() or any(map(str.isdigit, cell)))


def guess_columns(columns: Mapping[str, Sequence[str]]) -> ListColumns:
    """Guess a code list's columns by their names, and where those say nothing, by their cells."""
    free = {title: [cell.strip() for cell in cells] for title, cells in columns.items()}

    def take(words: Collection[str]) -> str | None:
        named = [title for title in free if any(word in words for word in words_of(title))]
        best = max(named, key=lambda title: not _CODE_WORDS.isdisjoint(words_of(title)), default=None)
        free.pop(best or "", None)
        return best

    code = max(free, key=lambda title: _likeness_to_codes(title, free[title]))
    codes = free.pop(code)
    parent = take(_PARENT_WORDS)
    other_names = take(_OTHER_NAME_WORDS)
    definition = take(_DEFINITION_WORDS)
    levels = [title for title in free if _LEVEL_WORDS.intersection(words_of(title)) and _are_levels(free[title])]
    worded = [title for title in free if _are_labels(free[title]) and title not in levels]
    label = max(worded, key=_likeness_to_labels, default=None)
    free.pop(label or "", None)
    definition = definition or take(_DESCRIPTION_WORDS)
    level = None if parent else next(iter(levels), None)
    by_beginnings = not parent and not level and _begin_with_each_other(codes)
    return ListColumns(code, label, definition, other_names, parent, level, by_beginnings)


def labels_beside(code_title: str, codes: Sequence[str], title: str, cells: Sequence[str]) -> dict[str, str]:
    """Return each code's label, if a column of past records only spells out the codes of another. Else nothing."""
    if not _names_pair_up(code_title, title):
        return {}
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    for (code, label), count in Counter(zip(codes, cells, strict=True)).items():
        if code.strip():
            spelled[code.strip()][" ".join(label.split())] += count
    uses = sum(each.total() for each in spelled.values())
    if len(spelled) < 2 or uses < 1.5 * len(spelled) or not all(map(is_code, spelled)):
        return {}
    labels = {code: each.most_common(1)[0][0] for code, each in spelled.items()}
    agreeing = sum(
        count
        for code, each in spelled.items()
        for label, count in each.items()
        if value_key(label) == value_key(labels[code])
    )
    is_one_to_one = agreeing >= _LEAST_AGREEMENT * uses and len(set(labels.values())) >= 0.8 * len(labels)
    return labels if is_one_to_one and _are_labels(list(labels.values())) else {}


def _names_pair_up(code_title: str, title: str) -> bool:
    """Tell whether they are named like Nature and NatureTitle, or like dept_code and dept."""
    words = words_of(title)
    stem = [word for word in words if word not in _LABEL_WORDS | _DESCRIPTION_WORDS]
    code_words = words_of(code_title)
    code_stem = [word for word in code_words if word not in _CODE_WORDS]
    return words != code_words and bool(words) and stem in (code_stem, code_words)


def _likeness_to_codes(title: str, cells: list[str]) -> tuple[bool, ...]:
    words = set(words_of(title))
    return (
        words.isdisjoint(_PARENT_WORDS),
        bool(words) and words <= _CODE_WORDS - {"id", "no", "nr"},
        2 * len(set(cells) - {""}) > len(cells),
        words.isdisjoint(_POSITION_WORDS | _LEVEL_WORDS | _DESCRIPTION_WORDS | _DEFINITION_WORDS),
        "code" in words and words.isdisjoint(_LABEL_WORDS),
        2 * sum(map(is_code, cells)) > len(cells),
        not words.isdisjoint(_CODE_WORDS),
    )


def _likeness_to_labels(title: str) -> tuple[bool, ...]:
    words = set(words_of(title))
    return (
        words.isdisjoint(_PARENT_WORDS),
        not words.isdisjoint(_LABEL_WORDS),
        not words.isdisjoint(_DESCRIPTION_WORDS),
    )


def _are_labels(cells: Sequence[str]) -> bool:
    worded = {cell for cell in cells if any(map(str.isalpha, cell))}
    return 3 * len(worded) > len(cells)


def _are_levels(cells: Sequence[str]) -> bool:
    return 2 * sum(any(map(str.isdigit, cell)) for cell in cells) > len(cells)


def _begin_with_each_other(codes: Sequence[str]) -> bool:
    """In a list that is just numbered through, 12 is not under 1."""
    if all(code.isdecimal() and len(code) < LONGEST_CODE and code[0] != "0" for code in codes):
        numbers = set(map(int, codes))
        if len(numbers) > 0.8 * (max(numbers) - min(numbers)):
            return False
    return all(map(is_code, codes)) and 2 * sum(map(bool, parents_by_beginning(codes))) >= len(codes)
