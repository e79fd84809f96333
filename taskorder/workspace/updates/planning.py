"""What an import would do with each row of its file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from taskorder.errors import counted, quoted
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.store import clashes as stored_clashes
from taskorder.store import history, keys
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.workspace import identity
from taskorder.workspace.records import Change
from taskorder.workspace.records import differences as changes_between
from taskorder.workspace.updates import merging

_AT_ONCE = 5_000
MOST_EXAMPLES = 200


@dataclass
class ImportPlan:
    """Rows go by their positions in `records`."""

    records: Records
    added: list[int] = field(default_factory=list)
    added_keys: set[int] = field(default_factory=set)
    """Of the added rows that have an id."""
    merged: dict[int, int] = field(default_factory=dict)
    """By record id, the rows that change their records or bear on a clash."""
    matched: list[int] = field(default_factory=list)
    """The ids of all the records that the file has too."""
    changed: int = 0
    clashes: int = 0
    repeats: int = 0
    """How many rows have no id, and are just like a record."""
    examples: list[tuple[str, Change]] = field(default_factory=list)
    """The first changes, each with its record's id as the file has it."""
    notes: list[str] = field(default_factory=list)

    @property
    def left(self) -> int:
        return len(self.records) - len(self.added) - self.changed


def each_id_once(records: Records, is_guessed: bool = False) -> Records:
    """Of several rows with one id, the last counts.

    An id that was only guessed, in a form's first file, may be shared by different records. Those all stay.
    """
    if (id_field := records.form.id_field) is None:
        return records
    ids = [str(cell or "").strip() for cell in records.columns[id_field.id]]
    repeated = [written for written, count in Counter(ids).items() if written and count > 1]
    if not repeated:
        return records
    marks = list(records.rows()) if is_guessed else ids
    last = {mark: position for position, mark in enumerate(marks)}
    kept = [position for position, mark in enumerate(marks) if not ids[position] or last[mark] == position]
    outcome = "Rows that differ all stay, but later files keep one row an id" if is_guessed else "The last row counts"
    note = (
        f"Several rows have the id {quoted(repeated)}. {outcome}. Left out: {counted(len(ids) - len(kept), 'row')}. "
        f'If these are different records, give "{id_field.name}" another kind than id.'
    )
    return replace(records.take(np.array(kept, int)), notes=(*records.notes, note))


def for_records(transaction: Transaction, form_id: int, records: Records, skips_repeats: bool) -> ImportPlan:
    form = records.form
    plan = ImportPlan(records, notes=list(records.notes))
    with_clashes = stored_clashes.record_ids(transaction, form_id)
    uses = Counter[int]()
    doubled = []
    deleted = []
    numbered = enumerate(records.rows())
    while piece := [(at, row, keys.key_of(form_id, form, row)) for at, row in islice(numbered, _AT_ONCE)]:
        found = stored_records.with_keys(transaction, form_id, [key for _, _, key in piece])
        differing = {}
        for position, row, key in piece:
            same = found.get(key, [])
            if not (written := keys.id_of(form, row)):
                uses[key] += 1
                is_repeat = uses[key] <= sum(not each.deleted for each in same)
                plan.repeats += is_repeat
                if is_repeat and skips_repeats:
                    plan.matched.append(same[uses[key] - 1].id)
                else:
                    plan.added.append(position)
            elif not same:
                plan.added.append(position)
                plan.added_keys.add(key)
            elif (record := same[0]).deleted:
                deleted.append(written)
            else:
                plan.matched.append(record.id)
                if any(not other.deleted for other in same[1:]):
                    doubled.append(written)
                if record.cells != row or record.id in with_clashes:
                    differing[record.id] = (position, row)
        update = merging.merge(transaction, form_id, form, {each: row for each, (_, row) in differing.items()}, "")
        _count_in(plan, form, update, {each: position for each, (position, _) in differing.items()})
    plan.notes += _notes(plan, doubled, deleted, skips_repeats)
    return plan


def for_queue(transaction: Transaction, form_id: int, records: Records) -> ImportPlan:
    """An id that has been in the queue is left, and so is a known record that has no blank."""
    form = records.form
    plan = ImportPlan(records, notes=list(records.notes))
    queued = 0
    numbered = enumerate(records.rows())
    while piece := [(at, keys.id_key(form_id, form, row)) for at, row in islice(numbered, _AT_ONCE)]:
        wanted = [key for _, key in piece if key is not None]
        taken = stored_queue.keys_among(transaction, form_id, wanted)
        known = {key: rows[0] for key, rows in stored_records.with_keys(transaction, form_id, wanted).items()}
        queued += len(taken)
        for key, versions in zip(known, history.of_records(transaction, list(known.values())), strict=True):
            if versions[-1].deleted or not identity.has_blanks(form, identity.standing_answers(versions)):
                taken.add(key)
        plan.added += [position for position, key in piece if key not in taken]
    if queued:
        plan.notes.append(f"Left, as the queue has or has had the same id: {counted(queued, 'row')}.")
    if complete := plan.left - queued:
        plan.notes.append(f"Left, as the record with that id has no blank or is deleted: {counted(complete, 'row')}.")
    return plan


def _count_in(plan: ImportPlan, form: Form, update: merging.Update, positions: dict[int, int]) -> None:
    affected = {record.id for record, _ in update.revisions}
    affected |= {clash.record_id for clash in (*update.clashes, *update.ended)}
    plan.merged |= {record_id: positions[record_id] for record_id in sorted(affected)}
    plan.changed += len(update.revisions)
    plan.clashes += len(update.clashes)
    for record, content in update.revisions[: max(MOST_EXAMPLES - len(plan.examples), 0)]:
        changes = changes_between(form, record, replace(record, cells=tuple(content.cells)))
        plan.examples += [(keys.id_of(form, record.cells), change) for change in changes]


def _notes(plan: ImportPlan, doubled: list[str], deleted: list[str], skips_repeats: bool) -> list[str]:
    notes = []
    if plan.repeats:
        outcome = "Left out, as" if skips_repeats else "Added, though"
        notes.append(f"{outcome} the form has records just like them: {plan.repeats:,} of the records.")
    if doubled:
        notes.append(
            f"The form has more than one record with the id {quoted(doubled)}. Only the newest is updated. "
            "Search for the id on the Records page, and delete the others."
        )
    if deleted:
        notes.append(f"Left, as their records are deleted here: {quoted(deleted)}.")
    return notes
