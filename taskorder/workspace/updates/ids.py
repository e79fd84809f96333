"""Making sure that a file's ids tell its records apart, so that no row overwrites another record."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from taskorder.errors import InputError, counted, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.forms.spelling import search_key
from taskorder.tables.columns.kinds import is_titled_as_id

_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_CUT_TO_15_DIGITS = re.compile(r"\d{15}0+")
_WORD = re.compile(r"\w+")
_SHARED_BY_AN_EDIT = 0.65
_FEWEST_FOR_A_MAJORITY = 3


class DoubtfulIdError(InputError):
    """Rows have the ids of records that they do not look like. Only a person can say what is meant."""

    def __init__(self, finding: str, column: str, *, may_be_the_same: bool = True) -> None:
        ways = f'To add the rows as new records, import with --id none, and "{column}" stops being the id.'
        if may_be_the_same:
            ways += f' If they are the same records, import with --id "{column}".'
        super().__init__(f"Nothing was imported. {finding} {ways}")
        self.finding = finding
        self.column = column
        self.may_be_the_same = may_be_the_same


class IdWitness:
    """It compares rows with the records that have their ids, and stops the import if they look like other ones.

    A guessed id must hold for every row. One that the team has named, or that its title calls an id, is doubted only
    if most rows speak against it, since a record can be reworded.
    """

    def __init__(self, form: Form, *, is_named: bool) -> None:
        self._form = form
        self._is_named = is_named
        self._is_trusted = is_named or (form.id_field is not None and is_titled_as_id(form.id_field.name))
        self._compared = 0
        self._unlike: list[tuple[str, str, str]] = []
        self._is_refuted = False

    def compare(self, written: str, ours: Sequence[Answer], theirs: Sequence[Answer]) -> None:
        self._compared += 1
        texts = _both_given(self._form.evidence_fields, ours, theirs)
        reworded = [(old, new) for _, old, new in texts if _is_another_text(old, new)]
        if texts and not reworded:
            return
        dates = _both_given([self._form.date_field] if self._form.date_field else [], ours, theirs)
        redated = [(old, new) for field, old, new in dates if field.standard(old) != field.standard(new)]
        if redated and reworded:
            self._is_refuted |= not self._is_named
        elif (texts and len(reworded) == len(texts)) or (redated and not self._is_trusted):
            self._is_refuted |= not self._is_trusted
        else:
            return
        self._unlike.append((written, *(reworded or redated)[0]))

    def require_no_doubt(self, file_name: str) -> None:
        is_majority = len(self._unlike) >= max(_FEWEST_FOR_A_MAJORITY, self._compared / 2)
        if not (self._is_refuted or is_majority) or self._form.id_field is None:
            return
        name = self._form.id_field.name
        written, ours, theirs = self._unlike[0]
        raise DoubtfulIdError(
            f'In {file_name}, "{name}" does not seem to tell records apart: '
            f"{counted(len(self._unlike), 'row')} would overwrite a record that seems to be about something else. "
            f'For example, {written} has "{_shortened(ours)}", and would get "{_shortened(theirs)}".',
            name,
        )


def require_unrounded(records: Records, file_name: str, *, is_confirmed: bool) -> None:
    """A spreadsheet keeps 15 digits of a number, and may write even fewer."""
    if (field := records.form.id_field) is None:
        return
    ids = [written for written in _ids(records, field) if written]
    long_ones = [written for written in ids if len(written) > 15 and written.isdecimal()]
    is_cut = len(long_ones) >= _FEWEST_FOR_A_MAJORITY and all(map(_CUT_TO_15_DIGITS.fullmatch, long_ones))
    if example := next(filter(_SCIENTIFIC.fullmatch, ids), long_ones[0] if is_cut and not is_confirmed else None):
        raise DoubtfulIdError(
            f'In {file_name}, a spreadsheet has rounded the ids in "{field.name}", as in {example}. '
            "Export the file again and import it unopened, or have the spreadsheet read that column as text.",
            field.name,
            may_be_the_same=False,
        )


def each_once(records: Records, witness: IdWitness | None = None, *, keeps_different: bool = False) -> Records:
    """Return the records with only the last of the rows that share an id. The witness is shown the others.

    An id that was only guessed, in a form's first file, may be shared by different records. Those all stay.
    """
    if (field := records.form.id_field) is None:
        return records
    ids = _ids(records, field)
    repeated = [written for written, count in Counter(ids).items() if written and count > 1]
    if not repeated:
        return records
    rows = list(records.rows())
    marks = rows if keeps_different else ids
    last = {mark: position for position, mark in enumerate(marks)}
    kept = []
    for position, mark in enumerate(marks):
        if not ids[position] or last[mark] == position:
            kept.append(position)
        elif witness:
            witness.compare(ids[position], rows[position], rows[last[mark]])
    outcome = (
        "Rows that differ all stay, but later files keep one row an id" if keeps_different else "The last row counts"
    )
    note = (
        f"Several rows have the id {quoted(repeated)}. {outcome}. Left out: {counted(len(ids) - len(kept), 'row')}. "
        f'If these are different records, give "{field.name}" another kind than id.'
    )
    return replace(records.take(np.array(kept, int)), notes=(*records.notes, note))


def _shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"


def _ids(records: Records, field: Field) -> list[str]:
    return [str(answer or "").strip() for answer in records.columns[field.id]]


def _both_given(
    fields: Sequence[Field], ours: Sequence[Answer], theirs: Sequence[Answer]
) -> list[tuple[Field, str, str]]:
    pairs = ((field, ours[field.id], theirs[field.id]) for field in fields if field.id < len(ours))
    return [
        (field, old, new) for field, old, new in pairs if old and new and isinstance(old, str) and isinstance(new, str)
    ]


def _is_another_text(old: str, new: str) -> bool:
    """Tell a new text from one that was corrected, cut short or added to."""
    if old == new:
        return False
    before, after = (set(_WORD.findall(search_key(text))) for text in (old, new))
    shared = before & after
    return shared not in (before, after) and len(shared) < _SHARED_BY_AN_EDIT * len(before | after)
