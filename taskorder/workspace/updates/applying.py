"""Carrying out an import's plan while people go on working.

The new rows appear in one commit, with the first updates. Further updates follow piece by piece, each compared with
its record again under the lock.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress, count, groupby

import numpy as np

from taskorder.errors import ConflictError
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.store import changes, imports, keys
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.changes import Cursor
from taskorder.store.database import Transaction
from taskorder.store.forms import UNFINISHED, Source
from taskorder.store.imports import OvertakenError, Reservation
from taskorder.store.searching import Origin
from taskorder.workspace import Workspace, answers, forms, staging
from taskorder.workspace.updates import merging
from taskorder.workspace.updates.planning import ImportPlan

_MOST_RENUMBERINGS = 2
_MOST_SAVED_MEANWHILE = 20_000


def to_queue(workspace: Workspace, reservation: Reservation, seen: Form, plan: ImportPlan, source: Source) -> None:
    """New values stay labels. They join the lists only when a person saves them."""
    records = _part(plan.records, plan.added)
    planned = replace(seen, fields=(*seen.fields, *records.form.fields[len(seen.fields) :]))
    given = ([answers.as_chosen(field, row[field.name]) for field in planned.fields] for row in records.answers())
    staging.store(workspace, reservation, stored_queue.imported_rows(reservation, planned, given))
    with workspace.writing() as transaction:
        current = _current(workspace, transaction, reservation, seen)
        grown, _ = staging.carried_over(seen, planned, current)
        stored_forms.save(transaction, reservation.form_id, current, grown)
        staging.publish(transaction, reservation, source)


def to_records(
    workspace: Workspace,
    reservation: Reservation,
    seen: Form,
    plan: ImportPlan,
    cursor: Cursor,
    source: Source,
    author: str | None,
) -> None:
    """If people's new values took the ids that were meant for the file's, the records with those are stored again.

    `cursor` is the moment that the plan was made at.
    """
    form_id = reservation.form_id
    records = plan.records
    added = _part(records, plan.added)
    staging.store(workspace, reservation, staging.record_rows(reservation, added, author))
    merged = list(plan.merged.items())
    pieces = [
        dict(merged[start : start + staging.PIECE_ROWS]) for start in range(0, len(merged) or 1, staging.PIECE_ROWS)
    ]
    unfinished = replace(source, digest=f"{UNFINISHED}{source.token}")
    matched = _spans(plan.matched)
    token = source.token or ""

    def update(transaction: Transaction, form: Form, piece: dict[int, int]) -> None:
        rows = dict(zip(piece, _part(records, piece.values()).rows(), strict=True))
        merging.store(transaction, form_id, form, merging.merge(transaction, form_id, form, rows, token), author)
        digest = _free_digest(transaction, form_id, source) if piece is pieces[-1] else unfinished.digest
        if not stored_forms.change_source(transaction, form_id, unfinished.digest, digest=digest):
            raise ConflictError(f"Someone undid the import of {source.file_name} while it ran.")

    for renumberings in count():
        with workspace.writing() as transaction:
            current = _current(workspace, transaction, reservation, seen)
            grown, moves = staging.carried_over(seen, records.form, current)
            if not moves:
                _require_unclaimed(transaction, form_id, cursor, plan)
                stored_forms.save(transaction, form_id, current, grown)
                staging.publish(transaction, reservation, unfinished)
                stored_forms.change_source(transaction, form_id, unfinished.digest, matched=matched)
                update(transaction, grown, pieces[0])
                break
            if renumberings >= _MOST_RENUMBERINGS:  # the lists grow too fast to catch up, so take the ids now
                stored_forms.save(transaction, form_id, current, grown)
                current = grown
        records = staging.moved(records, grown, moves)
        renumbered = _part(records, plan.added)
        changed = (old != new for old, new in zip(added.rows(), renumbered.rows(), strict=True))
        staging.store(workspace, reservation, compress(staging.record_rows(reservation, renumbered, author), changed))
        seen = replace(current, fields=current.fields[: len(records.columns)])
        added = renumbered
    for piece in pieces[1:]:
        with workspace.database.writing_piece() as transaction:
            update(transaction, forms.load(workspace, transaction, form_id).form, piece)


def _current(workspace: Workspace, transaction: Transaction, reservation: Reservation, seen: Form) -> Form:
    """The form as it is now, unless the import cannot go on."""
    imports.go_on(transaction, reservation)
    current = forms.load(workspace, transaction, reservation.form_id).form
    if keys.grounds(current) != keys.grounds(seen):
        raise OvertakenError
    return current


def _require_unclaimed(transaction: Transaction, form_id: int, cursor: Cursor, plan: ImportPlan) -> None:
    """Start again if someone has meanwhile saved a record with one of the new ids."""
    if plan.added_keys:
        saved = changes.ids_since(transaction, form_id, cursor, tuple(Origin), _MOST_SAVED_MEANWHILE)
        if len(saved) == _MOST_SAVED_MEANWHILE or plan.added_keys & stored_records.keys_of(transaction, saved):
            raise OvertakenError


def _free_digest(transaction: Transaction, form_id: int, source: Source) -> str:
    """The same file may have been imported again while this import's updates were applied."""
    is_taken = any(each.digest == source.digest for each in stored_forms.sources_of(transaction, form_id))
    return f"{source.digest}:{source.token}" if is_taken else source.digest


def _part(records: Records, positions: Iterable[int]) -> Records:
    return records.take(np.fromiter(positions, int))


def _spans(ids: Sequence[int]) -> list[tuple[int, int]]:
    """The first and the last of each run of ids."""
    runs = (list(run) for _, run in groupby(enumerate(sorted(ids)), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in runs]
