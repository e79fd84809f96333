"""Each document's file, stored once by its digest, and what was read from it."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from taskorder.documents import likeness
from taskorder.documents.formats import Format, Source
from taskorder.documents.transcript import Page, Transcript, Word
from taskorder.errors import NotFoundError
from taskorder.store import searching
from taskorder.store.database import Transaction
from taskorder.store.schema import document_files, documents, now

NAME = "The file"
"""What messages call a stored document. Its own name is its record's, and must go when that is erased."""
AWAITED = 0
"""The turn of a document that a person is waiting for."""
_AT_ONCE = 500


class State(NamedTuple):
    format: Format
    turn: int | None
    problem: str | None

    @property
    def is_unread(self) -> bool:
        return self.turn is not None

    @property
    def is_awaited(self) -> bool:
        return self.turn == AWAITED


def add(transaction: Transaction, digest: str, source: Source) -> None:
    """Store a file, unless it is there. One that could not be read gets another try."""
    if states(transaction, [digest]):
        _change(transaction, digest, unclaimed_since=now())
        retry(transaction, [digest])
        return
    row = {"digest": digest, "format": source.format, "turn": _last_turn(transaction) + 1, "unclaimed_since": now()}
    transaction.execute(documents.insert(), row)
    transaction.execute(document_files.insert(), {"digest": digest, "content": source.content})


def retry(transaction: Transaction, digests: Collection[str]) -> None:
    failed = documents.update().where(documents.c.digest.in_(digests), documents.c.problem.is_not(None))
    transaction.execute(failed.values(problem=None, turn=_last_turn(transaction) + 1))


def read_next(transaction: Transaction, digest: str) -> None:
    unread = documents.update().where(documents.c.digest == digest, documents.c.turn.is_not(None))
    transaction.execute(unread.values(turn=AWAITED))


def keep_result(transaction: Transaction, digest: str, result: Transcript | str) -> None:
    """Store what was read, or else the words that say why nothing was."""
    if isinstance(result, str):
        return _change(transaction, digest, turn=None, problem=result)
    return _change(
        transaction,
        digest,
        turn=None,
        problem=None,
        sketch=" ".join(likeness.sketch(result.text)),
        search=searching.document_mark(digest) + searching.folded(result.text),
        text=result.text,
        pages=[(page.aspect, page.quarter_turns, page.words) for page in result.pages],
    )


def unread(transaction: Transaction, *, awaited: bool) -> tuple[int, str | None]:
    """Count the documents still to be read that someone awaits, or the others. Return also whose turn it is."""
    among = documents.c.turn == AWAITED if awaited else documents.c.turn > AWAITED
    first = transaction.scalar(sa.select(documents.c.digest).where(among).order_by(documents.c.turn).limit(1))
    return transaction.scalar(sa.select(sa.func.count()).where(among)) or 0, first


def states(transaction: Transaction, digests: Collection[str]) -> dict[str, State]:
    rows = _with_digests(transaction, digests, "format", "turn", "problem")
    return {row.digest: State(Format(row.format), row.turn, row.problem) for row in rows}


def texts(transaction: Transaction, digests: Collection[str]) -> dict[str, str]:
    """Return the text of those that have been read."""
    return {row.digest: row.text for row in _with_digests(transaction, digests, "text") if row.text}


def transcript(transaction: Transaction, digest: str) -> Transcript | None:
    row = transaction.execute(sa.select(*documents.c["text", "pages"]).filter_by(digest=digest)).first()
    if row is None or row.text is None:
        return None
    pages = (Page(aspect, tuple(map(Word._make, words)), turns) for aspect, turns, words in row.pages)
    return Transcript(row.text, tuple(pages))


def source(transaction: Transaction, digest: str) -> Source:
    query = sa.select(document_files.c.content, documents.c.format).join(documents).where(documents.c.digest == digest)
    if (row := transaction.execute(query).first()) is None:
        raise missing()
    return Source(row.content, NAME, Format(row.format))


def missing() -> NotFoundError:
    return NotFoundError("This document is not here. It may have been erased, or its file was never imported.")


def _with_digests(transaction: Transaction, digests: Collection[str], *names: str) -> list[sa.Row[*tuple[Any, ...]]]:
    wanted = list(digests)
    query = sa.select(*documents.c[("digest", *names)])
    pieces = (wanted[start : start + _AT_ONCE] for start in range(0, len(wanted), _AT_ONCE))
    return [row for piece in pieces for row in transaction.execute(query.where(documents.c.digest.in_(piece)))]


def _last_turn(transaction: Transaction) -> int:
    return transaction.scalar(sa.select(sa.func.max(documents.c.turn))) or AWAITED


def _change(transaction: Transaction, digest: str, **columns: object) -> None:
    transaction.execute(documents.update().filter_by(digest=digest).values(columns))
