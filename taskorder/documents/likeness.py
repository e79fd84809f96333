"""Whether two texts are nearly the same.

One sender's documents share most of their words, and differ in their figures. So the figures are compared apart.
"""

import re
import zlib

from taskorder.forms.spelling import search_key

_WORD = re.compile(r"\w+(?:[.,/:-]\d+)*")
_SKETCH_SIZE = 8
_FEWEST_WORDS = 8
_ALIKE = 0.8


def sketch(text: str) -> list[str]:
    """Return the lowest hashes of a text's figures. Any text that is nearly the same has most of them too."""
    words, figures = _parts(text)
    hashes = {zlib.crc32(part.encode(errors="replace")) for part in (figures if len(figures) > 2 else words)}
    return [f"{own:08x}" for own in sorted(hashes)[:_SKETCH_SIZE]]


def telling_words(text: str, most: int) -> list[str]:
    """Return the words that fewest other texts are likely to have."""
    words, figures = _parts(text)
    return sorted(words | figures, key=lambda word: (-len(word) - 4 * (word in figures), word))[:most]


def are_nearly_the_same(first: str, second: str) -> bool:
    """Short texts never are, as different records often share one."""
    (words, figures), (other_words, other_figures) = _parts(first), _parts(second)
    is_long = len(words) + len(figures) >= _FEWEST_WORDS
    return is_long and _overlap(words, other_words) >= _ALIKE and _overlap(figures, other_figures) >= _ALIKE


def _parts(text: str) -> tuple[set[str], set[str]]:
    found = set(_WORD.findall(search_key(text)))
    words = set(filter(str.isalpha, found))
    return words, found - words


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1
