"""Which of a file's rows are new records, and which stand for records that the form has."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np

from taskorder.changes.change import Act, Change
from taskorder.changes.record import Selection
from taskorder.errors import counted, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.store import keys
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.records import Glance
from taskorder.workspace.updates.ids import IdWitness

_MOSTLY_DISTINCT = 0.9
_AT_ONCE = 5_000


@dataclass(kw_only=True)
class Plan:
    """Rows go by their positions in the file's records."""

    new: list[int] = field(default_factory=list)
    new_keys: dict[int, int] = field(default_factory=dict)
    """The new rows that have an id, by its key."""
    known: dict[int, int] = field(default_factory=dict)
    """The other rows, each with the id of its record."""
    unchanged: dict[int, int] = field(default_factory=dict)
    """Those of them that have just the answers of a settled record, each with that record's revision."""
    repeats: int = 0
    """How many rows have no id, and are just like a record."""
    like_deleted: int = 0
    """How many more are just like one that was deleted."""
    distinct: int = 0
    """How many of the rows without an id differ from each other."""
    notes: list[str] = field(default_factory=list)


def plan(
    transaction: Transaction,
    form_id: int,
    records: Records,
    act: Act,
    witness: IdWitness | None,
    skips_repeats: bool,
    *,
    skips_deleted: bool = False,
) -> Plan:
    form = records.form
    found = Plan()
    uses = Counter[int | None]()
    doubled, deleted = [], []
    for position, row, key, namesakes in _with_namesakes(transaction, form_id, records, act):
        if not (written := keys.id_of(form, row)):
            uses[key] += 1
            is_repeat = uses[key] <= sum(not record.deleted for record in namesakes)
            found.repeats += is_repeat
            is_like_deleted = not is_repeat and uses[key] <= len(namesakes)
            found.like_deleted += is_like_deleted
            if (is_repeat and skips_repeats) or (is_like_deleted and skips_deleted):
                found.known[position] = namesakes[uses[key] - 1].id
            else:
                found.new.append(position)
        elif not namesakes:
            found.new.append(position)
            found.new_keys[key or 0] = position
        else:
            record, *others = namesakes
            found.known[position] = record.id
            if record.is_settled and act is Act.FILE and _has_only_answers_of(row, record):
                found.unchanged[position] = record.revision
            if witness:
                witness.compare(written, record.answers, row)
            if record.deleted:
                deleted.append(written)
            elif others and not others[0].deleted:
                doubled.append(written)
    found.distinct = len(uses)
    found.notes = _notes(found.repeats, skips_repeats, doubled, deleted)
    if skips_deleted and found.like_deleted:
        found.notes.append(f"Left out, as their records were deleted here: {counted(found.like_deleted, 'row')}.")
    return found


def is_a_copy(transaction: Transaction, form_id: int, records: Records, found: Plan, is_export: bool) -> bool:
    """Tell whether a file's rows without an id came from this form, and so must not be added again.

    Records may have been deleted or corrected since an export. Rows that seldom repeat each other are not like most
    of a form's by chance.
    """
    rows = len(found.new)
    if not is_export:
        only_repeats = 0 < found.repeats == rows
        return only_repeats and len(records) == stored_records.count(transaction, form_id, records.form, Selection())
    alike = found.repeats + found.like_deleted
    return 0 < alike == rows or (alike > rows / 2 and found.distinct >= _MOSTLY_DISTINCT * rows)


def changes_of(records: Records, positions: Iterable[int], listed: Form | None = None) -> Iterator[Change]:
    """Make a change of each of these rows. With `listed`, a value that this form lacks goes by its label."""
    for row in records.take(np.fromiter(positions, int)).rows():
        answers: dict[int, Answer] = {field_id: answer for field_id, answer in enumerate(row) if answer is not None}
        yield Change(answers=_with_labels(records.form, listed, answers) if listed else answers)


def _has_only_answers_of(row: tuple[Answer, ...], record: Glance) -> bool:
    return row == record.answers or all(
        own is None or own == stored for own, stored in zip_longest(row, record.answers)
    )


def _with_labels(form: Form, listed: Form, answers: dict[int, Answer]) -> dict[int, Answer]:
    for field_id, answer in answers.items():
        if isinstance(answer, tuple):
            answers[field_id] = listed.fields[field_id].choices.resolved(
                map(form.fields[field_id].choices.name_of, answer)
            )
    return answers


def _with_namesakes(
    transaction: Transaction, form_id: int, records: Records, act: Act
) -> Iterator[tuple[int, tuple[Answer, ...], int | None, list[Glance]]]:
    """Yield each row with its position, its key and the records that have that key."""
    numbered = enumerate(records.rows())
    while piece := list(islice(numbered, _AT_ONCE)):
        row_keys = [keys.key_of(form_id, records.form, row, is_finished=act is Act.FILE) for _, row in piece]
        found = stored_records.glances(transaction, form_id, [key for key in row_keys if key is not None])
        for (position, row), key in zip(piece, row_keys, strict=True):
            yield position, row, key, found.get(key or 0, [])


def _notes(repeats: int, skips_repeats: bool, doubled: list[str], deleted: list[str]) -> list[str]:
    notes = []
    if repeats:
        outcome = "Left out, as" if skips_repeats else "Added, though"
        notes.append(f"{outcome} the form has records just like them: {counted(repeats, 'row')}.")
    if doubled:
        notes.append(
            f"The form has more than one record with the id {quoted(doubled)}. Only the newest is updated. "
            "Search for the id on the Records page, and delete the others."
        )
    if deleted:
        notes.append(f"Left, as their records are deleted here: {quoted(deleted)}.")
    return notes
