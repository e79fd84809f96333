"""Storing a further file's rows while people go on working.

The new records appear in one commit. Those that the form has are updated after that, piece by piece.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, ChangesetState, Count
from taskorder.changes.content import Arrival
from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.store import changesets, cursors, history, reservations, writing
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored_records
from taskorder.store.cursors import Cursor
from taskorder.store.database import Transaction
from taskorder.store.reservations import OvertakenError, Reservation
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets import committing, deciding, staging
from taskorder.workspace.changesets.reports import ImportReport
from taskorder.workspace.updates import planning
from taskorder.workspace.updates.planning import Plan

_REPEATS_TO_A_ROW = 10  # so many are logged in the time that it takes to store one


@dataclass(frozen=True, kw_only=True)
class Load:
    """A file that has been compared with a form's records."""

    changeset: Changeset
    """It has an id if this goes on with an import that was cut off."""
    seen: Form
    cursor: Cursor
    records: Records
    """In that form with the file's new fields and values."""
    plan: Plan

    def report(self, form: Form) -> ImportReport:
        notes = [*self.records.notes, *self.plan.notes]
        return ImportReport(form, self.changeset.act, len(self.records), repeats=self.plan.repeats, reading_notes=notes)

    def changes(self, records: Records, positions: Iterable[int]) -> Iterator[Change]:
        """A queued row's new values stay labels. They join the lists only when a person saves them."""
        return planning.changes_of(records, positions, self.seen if self.changeset.act is Act.QUEUE_FILE else None)

    def updates(self, records: Records, known: dict[int, int]) -> Iterator[list[Change]]:
        """Yield the changes to known records, in pieces. One with an id goes by that, as its record may move."""
        changes = zip(self.changes(records, known), known.values(), strict=True)
        id_field = records.form.id_field
        while piece := list(islice(changes, staging.PIECE_ROWS)):
            yield [
                change if id_field and change.answers.get(id_field.id) else replace(change, record_id=record_id)
                for change, record_id in piece
            ]


def preview(workspace: Workspace, load: Load) -> ImportReport:
    form = load.records.form
    report = load.report(form)
    for _ in report.new_records(load.changeset, load.changes(load.records, load.plan.new)):
        pass
    with workspace.reading() as transaction:
        differing = {at: record_id for at, record_id in load.plan.known.items() if at not in load.plan.unchanged}
        for piece in load.updates(load.records, differing):
            report.count_in(deciding.decide(transaction, form, load.changeset, piece))
    return report


def carry_out(workspace: Workspace, load: Load, attempt: int) -> ImportReport:
    """Raise `OvertakenError` if the file must be compared again. Nothing of it is visible then."""
    with workspace.writing() as transaction:
        changeset, reservation, planned = _begin(workspace, transaction, load, attempt)
    records = load.records.under(planned)
    report = load.report(records.form)
    with staging.tidying_up(workspace, reservation):
        contents = report.new_records(changeset, load.changes(records, load.plan.new))
        staging.store(workspace, records.form, changeset, reservation, contents)
        with workspace.writing() as transaction:
            overtaken = _publish(workspace, transaction, load, changeset, reservation)
    report.added -= len(overtaken)
    _update(workspace, load, changeset, records, load.plan.known | dict.fromkeys(overtaken, 0), report)
    return report


def resume(workspace: Workspace, load: Load) -> ImportReport:
    """Apply the updates that an import had not got to. Its new records are in, so one Undo still takes it all back."""
    with workspace.reading() as transaction:
        done = set(history.touched_by(transaction, load.changeset.id, 0, stored_records.LARGEST_ID))
    report = load.report(load.records.form)
    report.reading_notes.append("An import of this file had been cut off, and this completes it.")
    rest = {position: record_id for position, record_id in load.plan.known.items() if record_id not in done}
    _update(workspace, load, load.changeset, load.records, rest, report)
    return report


def _update(
    workspace: Workspace,
    load: Load,
    changeset: Changeset,
    records: Records,
    known: dict[int, int],
    report: ImportReport,
) -> None:
    repeated = _commit_repeats(workspace, changeset, records, known, load.plan.unchanged)
    for piece in load.updates(records, {at: record_id for at, record_id in known.items() if at not in repeated}):
        report.count_in(committing.commit(workspace, changeset, piece))
    committing.end(workspace, changeset, report.notes)


def _commit_repeats(
    workspace: Workspace, changeset: Changeset, records: Records, known: dict[int, int], revisions: dict[int, int]
) -> set[int]:
    """Return the positions of the rows that this has dealt with."""
    by_fields = defaultdict(list)
    for position, row in enumerate(records.rows() if revisions else ()):
        if position in revisions and position in known:
            by_fields[tuple([field_id for field_id, answer in enumerate(row) if answer is not None])].append(position)
    done: set[int] = set()
    for field_ids, positions in by_fields.items():
        for start in range(0, len(positions), size := _REPEATS_TO_A_ROW * staging.PIECE_ROWS):
            piece = positions[start : start + size]
            stale = committing.commit_repeats(
                workspace, changeset, field_ids, {known[at]: revisions[at] for at in piece}
            )
            done.update(position for position in piece if known[position] not in stale)
    return done


def _begin(
    workspace: Workspace, transaction: Transaction, load: Load, attempt: int
) -> tuple[Changeset, Reservation, Form]:
    """Reserve ids for the file's records and values. Return also the form as it will be with those."""
    form_id = load.changeset.form_id
    current = _current(workspace, transaction, load)
    ahead = current
    if load.changeset.act is Act.FILE:
        for old, new in zip(load.seen.fields, load.records.form.fields, strict=False):
            ahead = ahead.with_field(
                edits.with_reserved(ahead.fields[old.id], new.choices.values[len(old.choices.values) :])
            )
        stored_forms.save(transaction, form_id, current, ahead)
    details = replace(load.changeset.details, notes=(*load.records.notes, *load.plan.notes))
    changeset = changesets.add(transaction, replace(load.changeset, state=ChangesetState.STAGING, details=details))
    rows = len(load.plan.new)
    reservation = reservations.begin(transaction, form_id, changeset.id, rows, _spare_ids(rows, attempt))
    return changeset, reservation, _grown(load, ahead)


def _publish(
    workspace: Workspace, transaction: Transaction, load: Load, changeset: Changeset, reservation: Reservation
) -> list[int]:
    """Return the rows that were new, but whose ids someone has stored meanwhile. They are updates now."""
    form_id = changeset.form_id
    reservations.go_on(transaction, reservation)
    current = _current(workspace, transaction, load)
    overtaken = _claimed_meanwhile(transaction, load)
    places = (
        {position: record_id for record_id, position in enumerate(load.plan.new, reservation.first_id)}
        if overtaken
        else {}
    )
    writing.discard_unpublished(transaction, [places[position] for position in overtaken])
    reservations.publish(transaction, reservation)
    is_queued = changeset.act is Act.QUEUE_FILE
    grown = _with_new_fields(load, current) if is_queued else _grown(load, current)
    stored_forms.save(transaction, form_id, current, grown)
    published = replace(
        changeset,
        state=ChangesetState.APPLYING,
        listed=True,
        counts=Counter({Count.QUEUED if is_queued else Count.ADDED: len(load.plan.new) - len(overtaken)}),
        details=replace(changeset.details, new_values=edits.values_gained(current, grown)),
    )
    changesets.update(transaction, published)
    return overtaken


def _current(workspace: Workspace, transaction: Transaction, load: Load) -> Form:
    """Return the form as it is now, unless the import cannot go on."""
    changeset = load.changeset
    current = forms.load(workspace, transaction, changeset.form_id).form
    has_other_new_fields = len(load.seen.fields) < min(len(current.fields), len(load.records.form.fields))
    is_in_already = changeset.form_id in changesets.of_file(transaction, changeset.digest or "", changeset.act)
    if has_other_new_fields or is_in_already or not edits.has_same_kinds(load.seen, current):
        raise OvertakenError
    return current


def _with_new_fields(load: Load, form: Form) -> Form:
    return replace(form, fields=(*form.fields, *load.records.form.fields[len(load.seen.fields) :]))


def _grown(load: Load, form: Form) -> Form:
    """Return the form with the file's new fields and values. A closed list does not offer those."""
    for old, new in zip(load.seen.fields, load.records.form.fields, strict=False):
        before = form.fields[old.id]
        listed = edits.with_values(before, new.choices.values[len(old.choices.values) :])
        if listed is not before and listed.choices.closed:
            listed = edits.retired(listed, set(listed.choices.on_offer).difference(before.choices.on_offer))
        form = form.with_field(listed)
    return _with_new_fields(load, form)


def _claimed_meanwhile(transaction: Transaction, load: Load) -> list[int]:
    form_id = load.changeset.form_id
    if not load.plan.new_keys:
        return []
    saved = cursors.ids_since(transaction, form_id, load.cursor, tuple(Arrival), stored_records.LARGEST_ID)
    return sorted(
        load.plan.new_keys[key] for key in stored_records.keys_of(transaction, saved) if key in load.plan.new_keys
    )


def _spare_ids(rows: int, attempt: int) -> int:
    """Say how many records people can save during an import before it must start again. Unused ids leave a gap."""
    if attempt == 0 and rows <= staging.PIECE_ROWS:
        return 0
    return max(rows // 10, 100) << 2 * min(attempt, 4)
