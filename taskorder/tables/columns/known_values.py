"""Splitting cells into the values of a list that exists already. A few rows say too little to guess from."""

from collections.abc import Collection

from taskorder.forms.spelling import value_key
from taskorder.tables.columns.lists import Splitter

_MARKS = ("|", ";#", ";", ",", "\n", " ")
_MOST_PIECES = 60


def guided_by(known: Collection[str], otherwise: Splitter) -> Splitter:
    """
    >>> guided_by({"seal, shaft", "stem"}, str.split)("Stem, Seal, shaft")
    ['Stem', ' Seal, shaft']
    """

    def split(cell: str) -> list[str]:
        return next(filter(None, (_into_known(cell.split(mark), mark, known) for mark in _MARKS)), None) or otherwise(
            cell
        )

    return split


def _into_known(pieces: list[str], mark: str, known: Collection[str]) -> list[str] | None:
    """The longest runs of pieces that are values. None unless every piece is in one."""
    values = []
    while 0 < len(pieces) <= _MOST_PIECES:
        size = next((size for size in range(len(pieces), 0, -1) if value_key(mark.join(pieces[:size])) in known), 0)
        if not size:
            break
        values.append(mark.join(pieces[:size]))
        pieces = pieces[size:]
    return None if pieces else values
