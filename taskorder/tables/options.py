"""What a user can say about a file. `read_records` explains each public option."""

from dataclasses import dataclass

from taskorder.errors import InputError
from taskorder.forms.form import Kind

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    text: tuple[str, ...] | None = None
    choices: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    separator: str | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None
    codes: tuple[tuple[str, str], ...] = ()
    """Pairs of a field's name and the path of its code list."""
    may_be_empty: bool = False
    """Not public. A header alone will do."""
    kinds: tuple[tuple[str, Kind], ...] = ()
    """Not public. These fields get exactly these kinds, whatever the other options say.

    As they may come from an existing form, names that the file lacks are passed over, and it needs no records.
    """
    known: tuple[tuple[str, frozenset[str]], ...] = ()
    """Not public. For fields of an existing form, the `value_key`s of their values, which are never split."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(
                f'"{self.date_order}" is not a date order. Use dmy, mdy or ymd, for day, month or year first.'
            )

    @property
    def names(self) -> frozenset[str]:
        """Every field that an option speaks of."""
        return frozenset(
            map(str.strip, (*(self.text or ()), *self.choices, *self.ignore, *dict(self.codes), *dict(self.kinds)))
        )
