"""What a user can say about a file. `read_records` explains each public option."""

from dataclasses import dataclass

from taskorder.errors import InputError
from taskorder.forms.kinds import Kind

DATE_ORDERS = ("dmy", "mdy", "ymd")
NO_HEADER = "none"
NO_ID = "none"
AUDIT_PREFIX = "taskorder: "
CODED_COLUMN = "coded automatically"
"""Our exports add it, to name the answers that no one has looked at. It is no field."""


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
    id: str | None = None
    """A column's name. `NO_ID` says that no column is the id, unless one has that very name."""
    date: str | None = None
    numbers: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    header: int | str | None = None
    """A row's number, from 1, or `NO_HEADER`."""
    xlsform: str | None = None
    """The path of the XLSForm whose answers the file holds."""
    language: str | None = None
    may_be_empty: bool = False
    """Not public. A header alone will do."""
    kinds: tuple[tuple[str, Kind], ...] = ()
    """Not public. These fields get exactly these kinds, whatever the other options say.

    As they may come from an existing form, names that the file lacks are passed over, and it needs no records.
    """
    known: tuple[tuple[str, frozenset[str]], ...] = ()
    """Not public. For fields of an existing form, the `value_key`s of their values, which are never split."""
    copied: tuple[str, ...] = ()
    """Not public. These columns are copied from documents or texts, so they are not guessed to be lists."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(
                f'"{self.date_order}" is not a date order. Use dmy, mdy or ymd, for day, month or year first.'
            )
        is_a_row = type(self.header) is int and self.header > 0
        if not is_a_row and self.header not in (None, NO_HEADER):
            raise InputError(
                f'The option header takes the number of a row, from 1, or "none", but got {self.header!r}.'
            )

    @property
    def stated_kinds(self) -> list[tuple[str, Kind]]:
        """Each column that a public option names, with the kind that the option gives it."""
        names = {
            Kind.TEXT: self.text or (),
            Kind.SINGLE: (*self.choices, *dict(self.codes)),
            Kind.IGNORED: self.ignore,
            Kind.ID: () if self.id is None or self.id == NO_ID else (self.id,),
            Kind.DATE: () if self.date is None else (self.date,),
            Kind.NUMBER: self.numbers,
            Kind.DOCUMENT: self.documents,
        }
        return list(dict.fromkeys((name.strip(), kind) for kind in names for name in names[kind]))

    @property
    def names(self) -> frozenset[str]:
        """Every field that an option speaks of."""
        return frozenset(name.strip() for name, _ in (*self.stated_kinds, *self.kinds))


def is_added_by_export(title: str) -> bool:
    """The column of coded answers gets a number where the form has a field of its name."""
    return title.rstrip("0123456789").removesuffix(" ") == CODED_COLUMN or title.startswith(AUDIT_PREFIX)
