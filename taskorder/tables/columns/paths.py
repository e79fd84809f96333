"""Values that are paths through a tree of categories. Each may be rare, but their parts recur."""

import re
from collections import Counter

from taskorder.tables.columns.punctuation import sample

_ARROW = re.compile(r"\s*(?:-+>|=>|>+|[›»→＞]|::)\s*")
_PUNCTUATION = re.compile(r"\s*[/\\|:]\s*| [-–—] ")
_MOST_WORDS = 6


def are_paths(values: Counter[str]) -> bool:
    """Prose has slashes, colons and dashes too. So with those, the last parts must recur as well as the first.

    >>> are_paths(Counter(f"{top} > {end}" for top in "ab" for end in "cde"))
    True
    """
    some = list(sample(values))
    for mark in (_ARROW, _PUNCTUATION):
        paths = [parts for value in some if len(parts := mark.split(value)) > 1 and all(parts)]
        if len(paths) < max(4, 0.6 * len(some)):
            continue
        ends = [parts[-1] for parts in paths]
        are_short = sum(len(end.split()) for end in ends) <= _MOST_WORDS * len(ends)
        are_named = sum(any(map(str.isalpha, end)) for end in ends) > len(ends) / 2
        if are_short and are_named and _recur([parts[0] for parts in paths]) and (mark is _ARROW or _recur(ends)):
            return True
    return False


def _recur(parts: list[str]) -> bool:
    return sum(count == 1 for count in Counter(parts).values()) <= len(parts) / 4
