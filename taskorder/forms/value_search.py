"""Whether a person finds a value on the Fill page by its row's number, or only by typing its name."""

import re
from collections.abc import Collection

from taskorder.forms.kinds import Kind

_DIGIT = re.compile("[0-9]")
_NUMBER_WORD = re.compile(r"(?<![^\W_])[0-9]")  # as in B-737


def rows_are_numbered(labels: Collection[str], kind: Kind) -> bool:
    """Tell whether a digit picks a row. Where "2" could mean the value 2, it must never mean the second row.

    A pick in a field with one value moves on at once, so there a single value that begins with a digit is enough.
    """
    leading = [label for label in labels if _DIGIT.match(label)]
    if any(kind is Kind.SINGLE or len(label) == 1 for label in leading):
        return False
    return 4 * sum(1 for label in labels if _NUMBER_WORD.search(label)) < max(len(labels), 1)
