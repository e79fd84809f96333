"""Storing an import in pieces while people go on working. Nobody sees any of it before its last commit."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from taskorder.errors import StorageError
from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.records import Records, renumbered
from taskorder.store import forms as stored_forms
from taskorder.store import imports
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.forms import Source
from taskorder.store.imports import OvertakenError, Reservation
from taskorder.store.searching import Origin
from taskorder.store.upkeep import sweeping
from taskorder.workspace import Workspace

PIECE_ROWS = 200
PIECE_CHARACTERS = 200_000

Moves = dict[int, dict[int, int]]
"""By field id, the values that need another id: for each old id, the new one."""


@contextmanager
def tidying_up(workspace: Workspace, reservation: Reservation) -> Iterator[None]:
    """Abandon the import if the block fails. Either way, sweep up what this and earlier imports have left."""
    try:
        yield
    except BaseException:
        with suppress(StorageError), workspace.writing() as transaction:
            imports.abandon(transaction, id=reservation.id)
        raise
    finally:
        sweep(workspace)


def sweep(workspace: Workspace) -> None:
    with suppress(StorageError):  # what is left is invisible, and can wait for the next sweep
        sweeping.sweep(workspace.database)


def record_rows(
    reservation: Reservation, records: Records, author: str | None, examples: Collection[int] = ()
) -> Iterator[dict[str, Any]]:
    origins = (Origin.EXAMPLE if position in examples else Origin.IMPORTED for position in range(len(records)))
    rows = zip(origins, records.rows(), strict=True)
    return stored_records.imported_rows(reservation, records.form, rows, author)


def store(workspace: Workspace, reservation: Reservation, rows: Iterable[dict[str, Any]]) -> None:
    """Each piece is made ready before the lock is taken. A row that was stored before is replaced."""
    for piece in _pieces(rows):
        with workspace.database.writing_piece() as transaction:
            imports.put(transaction, reservation, piece)


def publish(transaction: Transaction, reservation: Reservation, source: Source | None) -> None:
    imports.publish(transaction, reservation)
    if source:
        placed = replace(source, first_id=reservation.first_id, last_id=reservation.last_id)
        stored_forms.add_source(transaction, reservation.form_id, placed)


def carried_over(seen: Form, planned: Form, current: Form) -> tuple[Form, Moves]:
    """The current form with all that an import added to the form that it saw, and the values whose ids then differ."""
    if any(old.kind is not new.kind for old, new in zip(seen.fields, current.fields, strict=False)):
        raise OvertakenError
    grown = current
    if new_fields := planned.fields[len(seen.fields) :]:
        taken = {field.name for field in current.fields}
        if len(current.fields) > len(seen.fields) or any(field.name in taken for field in new_fields):
            raise OvertakenError
        grown = replace(current, fields=(*current.fields, *new_fields))
    moves: Moves = {}
    for field in (each for each in seen.fields if each.is_choice):
        added = planned.fields[field.id].values[len(field.values) :]
        listed = edits.with_values(current.fields[field.id], added)
        if listed.closed:
            listed = edits.retired(listed, range(len(current.fields[field.id].values), len(listed.values)))
        grown = grown.with_field(listed)
        new_ids = {old_id: edits.id_of(listed, label) for old_id, label in enumerate(added, len(field.values))}
        if moved := {old_id: new_id for old_id, new_id in new_ids.items() if old_id != new_id}:
            moves[field.id] = moved
    return grown, moves


def moved(records: Records, grown: Form, moves: Moves) -> Records:
    """The records with the ids that their values have in the grown form."""
    columns = tuple(renumbered(column, moves.get(field_id, {})) for field_id, column in enumerate(records.columns))
    return Records(replace(grown, fields=grown.fields[: len(columns)]), columns, records.notes)


def _pieces(rows: Iterable[dict[str, Any]]) -> Iterator[Sequence[dict[str, Any]]]:
    piece: list[dict[str, Any]] = []
    characters = 0
    for row in rows:
        piece.append(row)
        characters += len(repr(row))
        if len(piece) >= PIECE_ROWS or characters >= PIECE_CHARACTERS:
            yield piece
            piece = []
            characters = 0
    if piece:
        yield piece
