"""Lists of keywords. Most occur once, so only their shape tells them from prose, and not from terse notes."""

import re
from collections import Counter

from taskorder.tables.columns.punctuation import Punctuation, sample

TITLE = re.compile(
    r"(?<![a-z])(?:tags|key[ _-]?words?|labels|topics|schlagw\w+|mots[ -]cl\w+|etiquetas|palabras clave)$",
    re.IGNORECASE,
)
_SAMPLE = 200
_MOST_WORDS = 3


def find_mark(cells: Counter[str], marks: str) -> str | None:
    """Return the first of the marks that cuts most cells into a varying number of short phrases."""
    return next((mark for mark in marks if _cuts_into_phrases(mark, list(sample(cells, _SAMPLE)))), None)


def _cuts_into_phrases(mark: str, cells: list[str]) -> bool:
    marked = [cell for cell in cells if mark in cell]
    if len(marked) < max(3, len(cells) / 2):
        return False
    lists = list(map(Punctuation(mark), marked))
    phrases = [phrase for each in lists for phrase in each]
    words = sum(len(phrase.split()) for phrase in phrases)
    sentences = sum(cell.endswith((".", "!", "?")) for cell in marked)
    return len(set(map(len, lists))) > 1 and words <= _MOST_WORDS * len(phrases) and sentences < len(marked) / 10
