"""What a row from outside does to the record with its id.

A blank changes nothing. Another answer replaces an imported or a coded one. If a person gave the stored answer here,
it stays, and the clash is kept for the lead.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.records import Cell, Records
from taskorder.store import clashes as stored_clashes
from taskorder.store import forms as stored_forms
from taskorder.store import history
from taskorder.store import records as stored_records
from taskorder.store.clashes import Clash
from taskorder.store.database import Transaction
from taskorder.store.records import Content, RecordRow


@dataclass(frozen=True)
class Update:
    revisions: list[tuple[RecordRow, Content]] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    """Those that stand afterwards, and that the lead has not settled before."""
    ended: list[Clash] = field(default_factory=list)
    """The stored ones that these replace, or that the two sides now agree on."""


def merge(
    transaction: Transaction, form_id: int, form: Form, rows: Mapping[int, Sequence[Cell]], made_by: str
) -> Update:
    """`rows` are by the ids of their records. Nothing is stored. A deleted record is left as it is."""
    current = [each for each in stored_records.with_ids(transaction, form_id, rows) if not each.deleted]
    earlier: defaultdict[int, dict[int, Clash]] = defaultdict(dict)
    for clash in stored_clashes.of_records(transaction, form_id, rows):
        earlier[clash.record_id][clash.field_id] = clash
    up_to_date = Records.from_rows(form, [each.cells for each in current]).rows()
    update = Update()
    for versions, ours in zip(history.of_records(transaction, current), up_to_date, strict=True):
        record = versions[-1]
        here = history.answered_here(versions)
        taken = {}
        for field_id, theirs in enumerate(rows[record.id]):
            old = earlier[record.id].get(field_id)
            is_different = differs(ours[field_id], theirs)
            if not theirs or (is_different and old and old.settled and not differs(old.theirs, theirs)):
                continue
            if old:
                update.ended.append(old)
            if is_different and field_id in here:
                update.clashes.append(Clash(record.id, field_id, theirs, made_by))
            elif is_different:
                taken[field_id] = theirs
        if taken:
            update.revisions.append((record, with_answers(record, taken, made_by)))
    return update


def store(transaction: Transaction, form_id: int, form: Form, update: Update, author: str | None) -> None:
    grown = _listing_texts(form, [content.cells for _, content in update.revisions])
    if grown is not form:
        stored_forms.save(transaction, form_id, form, grown)
    stored_records.revise_all(transaction, form_id, grown, update.revisions, author)
    stored_clashes.replace_all(transaction, form_id, update.ended, update.clashes)


def differs(ours: Cell, theirs: Cell) -> bool:
    """Whether theirs is an answer, and another one. The order of values, and the kind of line ends, do not count."""
    if not theirs or ours == theirs:
        return False
    if isinstance(theirs, tuple):
        return set(theirs) != set(ours or ())
    return bool(theirs.strip()) and theirs.strip().splitlines() != str(ours or "").strip().splitlines()


def with_answers(record: RecordRow, taken: Mapping[int, Cell], made_by: str | None) -> Content:
    padded = zip_longest(record.cells, range(max(len(record.cells), max(taken) + 1)))
    cells = [taken.get(field_id, cell) for cell, field_id in padded]
    provenance = {field_id: each for field_id, each in record.provenance.items() if field_id not in taken}
    return Content(cells, provenance, made_by=made_by)


def _listing_texts(form: Form, rows: Sequence[Sequence[Cell]]) -> Form:
    """A clash or an earlier version can hold a text from before its field became a list. Unlisted, it reads as none."""
    for old in (each for each in form.choice_fields if each.was_typed):
        cells = (row[old.id] for row in rows if old.id < len(row))
        listed = edits.with_values(old, (cell for cell in cells if isinstance(cell, str)))
        if listed is not old:
            form = form.with_field(listed)
    return form
