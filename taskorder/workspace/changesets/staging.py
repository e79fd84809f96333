"""Storing a file's new records in pieces while people go on working. Nobody sees one before all are published."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from taskorder.changes.changeset import Changeset
from taskorder.changes.content import Content
from taskorder.errors import StorageError
from taskorder.forms.form import Form
from taskorder.store import reservations, writing
from taskorder.store.reservations import Reservation
from taskorder.store.upkeep import sweeping
from taskorder.store.writing import Write
from taskorder.workspace import Workspace

PIECE_ROWS = 200
PIECE_CHARACTERS = 100_000


@contextmanager
def tidying_up(workspace: Workspace, reservation: Reservation) -> Iterator[None]:
    """Abandon the import if the block fails. Either way, sweep up what this and earlier imports have left."""
    try:
        yield
    except BaseException:
        with suppress(StorageError), workspace.writing() as transaction:
            reservations.abandon(transaction, changeset_id=reservation.changeset_id)
        raise
    finally:
        sweep(workspace)


def sweep(workspace: Workspace) -> None:
    with suppress(StorageError):  # what is left is invisible, and can wait for the next sweep
        sweeping.sweep(workspace.database)


def store(
    workspace: Workspace, form: Form, changeset: Changeset, reservation: Reservation, contents: Iterable[Content]
) -> None:
    """Each piece is made ready before the lock is taken."""
    for piece in _pieces(form, reservation, contents):
        with workspace.database.writing_piece() as transaction:
            reservations.go_on(transaction, reservation)
            writing.add(transaction, changeset, piece)


def _pieces(form: Form, reservation: Reservation, contents: Iterable[Content]) -> Iterator[list[tuple[int, Write]]]:
    found_by = writing.finder(reservation.form_id, form)
    piece = []
    characters = 0
    for record_id, content in enumerate(contents, reservation.first_id):
        finding = found_by(content)
        piece.append((record_id, Write(before=None, content=content, change=None, found_by=finding)))
        characters += len(finding.search)
        if len(piece) >= PIECE_ROWS or characters >= PIECE_CHARACTERS:
            yield piece
            piece = []
            characters = 0
    if piece:
        yield piece
