"""How a person finds a value on the Fill page: by typing its name, or by its row's number."""

import re
import unicodedata
from collections.abc import Collection

from taskorder.forms.form import Kind, value_key

_DIGIT = re.compile("[0-9]")
_NUMBER_WORD = re.compile(r"(?<![^\W_])[0-9]")  # as in B-737
_COMBINING_ACCENTS = dict.fromkeys(map(chr, range(0x300, 0x370)))
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"} | _COMBINING_ACCENTS)


def search_key(label: str) -> str:
    """Return the text that a search compares: the label without case, accents or extra spaces.

    >>> search_key(" Große  Brücke")
    'grosse brucke'
    """
    key = value_key(label)
    return key if key.isascii() else unicodedata.normalize("NFKD", key).translate(_PLAIN_LETTERS)


def rows_are_numbered(labels: Collection[str], kind: Kind) -> bool:
    """Tell whether a digit picks a row. Where "2" could mean the value 2, it must never mean the second row.

    A pick in a field with one value moves on at once, so there a single value that begins with a digit is enough.
    """
    leading = [label for label in labels if _DIGIT.match(label)]
    if any(kind is Kind.SINGLE or len(label) == 1 for label in leading):
        return False
    return 4 * sum(1 for label in labels if _NUMBER_WORD.search(label)) < max(len(labels), 1)
