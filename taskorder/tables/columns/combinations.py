"""Values that only join other values of their column: a rare list, an unusual separator, or a second one."""

from collections.abc import Callable, Collection

_PLAIN_SEPARATORS = (";", "；", "\n", "\t", "\v", "\x1d", "•", "<br>")
_LISTS_NEEDED = {
    **dict.fromkeys(_PLAIN_SEPARATORS, 1),
    "#": 2,
    # A few such values may well be the names of groups, such as "Pipes, hoses".
    **dict.fromkeys((",", "，", "、", "~", "::", "/", "+", "&"), 8),
}


def find_combinations(values: Collection[str]) -> Callable[[str], list[str]] | None:
    """Splits on each mark that nearly always stands between whole values. `N/A` among `Leak/Noise` stays whole."""
    marks = [mark for mark, needed in _LISTS_NEEDED.items() if _joins_values(mark, needed, values)]
    if not marks:
        return None
    plain = [mark for mark in marks if mark in _PLAIN_SEPARATORS]

    def split(value: str) -> list[str]:
        parts = _cut(value, marks)
        return parts if sum(part in values for part in parts) > len(parts) / 2 else _cut(value, plain)

    return split


def _cut(value: str, marks: list[str]) -> list[str]:
    parts = [value]
    for mark in marks:
        parts = [piece for part in parts for piece in map(str.strip, part.split(mark)) if piece]
    return parts


def _joins_values(mark: str, needed: int, values: Collection[str]) -> bool:
    lists = [value for value in values if mark in value]
    joining = sum(all(part.strip() in values for part in value.split(mark)) for value in lists)
    return joining >= max(needed, 0.7 * len(lists))
