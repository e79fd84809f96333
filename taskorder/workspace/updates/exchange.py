"""What another program does over the API: put a record by its id, queue records, and fetch what has changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from taskorder.entry import Given, as_valid_answer
from taskorder.errors import ConflictError, InputError
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Answer, Records
from taskorder.store import changes, history, imports
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.changes import Cursor
from taskorder.store.records import PUT, Content, RecordRow
from taskorder.workspace import Workspace, answers, forms, identity
from taskorder.workspace.records import Page
from taskorder.workspace.updates import merging, planning


class Outcome(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    LEFT = "left"


@dataclass(frozen=True)
class Put:
    record_id: int
    outcome: Outcome
    clashes: list[Field]


@dataclass(frozen=True)
class Changes:
    page: Page
    given_here: list[set[int]]
    """For each record, the ids of the fields that were answered or coded in taskorder."""
    cursor: str
    more: bool


def put(workspace: Workspace, form_id: int, written_id: str, values: Mapping[str, Given], author: str | None) -> Put:
    """Add the record with this id, or update it as an import would."""
    identity.ensure_indexed(workspace, form_id)
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id)
        given = _with_id(form.form, _as_answers(form.form, values), written_id)
        grown, cells = answers.as_cells(form.form, given)
        record = identity.record_with_id(transaction, form, cells)
        _check(form.form, given, record)
        if record and record.deleted:
            raise ConflictError(f"Record {record.id} has this id, and is deleted. Bring it back on the Records page.")
        stored_forms.save(transaction, form_id, form.form, grown)
        if record is None:
            [record_id] = stored_records.add_all(transaction, form_id, grown, [Content(cells, {}, made_by=PUT)], author)
            return Put(record_id, Outcome.ADDED, [])
        update = merging.merge(transaction, form_id, grown, {record.id: cells}, PUT)
        merging.store(transaction, form_id, grown, update, author)
    clashes = [grown.fields[each.field_id] for each in update.clashes]
    return Put(record.id, Outcome.CHANGED if update.revisions else Outcome.LEFT, clashes)


def enqueue(workspace: Workspace, form_id: int, sent: Sequence[Mapping[str, Given]], priority: int) -> int:
    """Gives how many were queued. The others are left as in an import."""
    identity.ensure_indexed(workspace, form_id)
    form = forms.get(workspace, form_id).form
    given = [_as_answers(form, values) for values in sent]
    for position, own in enumerate(given):
        answers.as_cells(form, own)  # it refuses what could never be saved
        if not any(own.values()):
            raise InputError(f"Record {position + 1} of the list has no answer. Give each at least its text.")
    rows = [[answers.as_chosen(field, own.get(field.id)) for field in form.fields] for own in given]
    by_id = {_id_or_position(form, own, position): position for position, own in enumerate(given)}
    rows = [rows[position] for position in sorted(by_id.values())]
    typed = Records.from_rows(form, [[cell if isinstance(cell, str) else None for cell in row] for row in rows])
    with workspace.writing() as transaction:
        added = [rows[position] for position in planning.for_queue(transaction, form_id, typed).added]
        if added:
            imports.abandon(transaction, form_id=form_id, queued=True)  # they have not been compared with these
            stored_queue.add(transaction, form_id, form, added, priority)
    return len(added)


def changes_since(workspace: Workspace, form_id: int, since: str | None, most: int) -> Changes:
    """Each record that was added, changed or deleted, as it is now. Without a cursor, all of them."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        ids, cursor, more = changes.page(transaction, form_id, _as_cursor(since), most)
        rows = stored_records.with_ids(transaction, form_id, ids)
        histories = history.of_records(transaction, rows)
    given_here = [history.answered_here(versions) | set(versions[-1].coded) for versions in histories]
    page = Page(rows, Records.from_rows(form, [row.cells for row in rows]))
    return Changes(page, given_here, f"{cursor.last_id}-{cursor.last_change}", more)


def _check(form: Form, given: Mapping[int, Answer], record: RecordRow | None) -> None:
    """Only what was sent is judged, but its conditions and checks read the rest of the record too."""
    sent = {field_id: answer for field_id, answer in given.items() if answer}
    standing = answers.from_cells(form, record.cells) if record else given
    answers.require_applying(form, sent, answers.to_save(form, {**standing, **sent}, standing if record else None))
    problems = answers.problems(form, {**standing, **sent})
    if refusals := [problem for field_id, problem in problems.items() if field_id in sent]:
        raise InputError(" ".join(refusals))


def _as_cursor(written: str | None) -> Cursor:
    if not written:
        return Cursor()
    if not (parts := re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", written)):
        raise InputError('That is no cursor. Pass the "cursor" of an earlier reply, or leave it out to get everything.')
    return Cursor(int(parts[1]), int(parts[2]))


def _as_answers(form: Form, values: Mapping[str, Given]) -> dict[int, Answer]:
    """A blank text is no answer."""
    stated = ((form.field(name), each) for name, each in values.items() if not isinstance(each, str) or each.strip())
    return {field.id: as_valid_answer(field, each) for field, each in stated}


def _with_id(form: Form, given: dict[int, Answer], written_id: str) -> dict[int, Answer]:
    if (field := form.id_field) is None:
        raise InputError(f'"{form.name}" has no id field. Give a field the kind Id on the Forms page, or use POST.')
    if not written_id.strip() or str(given.get(field.id) or written_id).strip() != written_id.strip():
        raise InputError(f'The address must end with the id, and any value of "{field.name}" must be the same.')
    return given | {field.id: as_valid_answer(field, written_id.strip())}


def _id_or_position(form: Form, given: Mapping[int, Answer], position: int) -> str | int:
    written = given.get(form.id_field.id) if form.id_field else None
    return str(written).strip() if written else position
