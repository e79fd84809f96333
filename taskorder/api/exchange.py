"""The public routes for a program that keeps another system in step. What is here must keep working too."""

import re
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, Query, Response
from pydantic import BaseModel, Field

from taskorder.api.application import Caller, Served
from taskorder.api.shapes import IdempotencyKey, NamedForm, Record, Saved, Values, check_names, described
from taskorder.changes.task import Priority
from taskorder.errors import InputError, OutdatedError
from taskorder.team.person import Role
from taskorder.workspace import identity, learning, people
from taskorder.workspace.updates import exchange, feed


class PutResult(Saved):
    version: int
    outcome: exchange.Effect
    clashes: list[str] = Field(description="The fields in conflict, which keep an answer that a person gave here.")
    cleared: list[str] = Field(description="The fields whose answers no longer apply or fit, and were taken out.")


class RecordBatch(BaseModel, extra="forbid"):
    records: list[Values] = Field(max_length=1000)
    priority: Literal["high", "normal", "low"] = "normal"


class Queued(BaseModel):
    queued: int
    left: int = Field(description="Those whose id has been in the queue, or whose record lacks nothing.")


class ChangedRecord(Record):
    deleted: bool
    given_here: list[str] = Field(
        description="The fields answered or coded here since the cursor, unless a PUT repeated or contradicted them."
    )


class ChangePage(BaseModel):
    changes: list[ChangedRecord]
    cursor: str = Field(description="Keep it, and pass it as `since` next time.")
    more: bool = Field(description="Whether to ask again at once.")


def add_routes(app: FastAPI) -> None:
    app.put("/forms/{form}/records/{id:path}", dependencies=[_needs(Role.ADMIN)])(put_record)
    app.post("/forms/{form}/queue", dependencies=[_needs(Role.ADMIN)])(queue_records)
    app.get("/forms/{form}/changes", dependencies=[_needs(Role.ANALYST)])(list_changes)


def _needs(role: Role) -> Any:
    async def check(caller: Caller) -> None:
        people.require(caller, role)

    return Depends(check)


def put_record(
    workspace: Served,
    stored: NamedForm,
    id: str,
    sent: Values,
    caller: Caller,
    reply: Response,
    if_match: Annotated[str | None, Header(description="The version that the sender has seen.")] = None,
) -> PutResult:
    """Add or update the record whose id field has this value, as an import would. This needs the role admin."""
    check_names(stored, sent.values)
    if if_match == "*" and not identity.holder_of(workspace, stored.id, id):
        raise OutdatedError("No record has this id. To add one, leave If-Match out.")
    put = exchange.put(workspace, stored.id, id, sent.values, caller.name, _version_in(if_match))
    learning.keep_up(workspace, stored.id)
    reply.headers["ETag"] = f'"{put.place.version}"'
    return PutResult(
        id=put.place.record_id,
        version=put.place.version,
        outcome=put.effect,
        clashes=[field.name for field in put.conflicts],
        cleared=[field.name for field in put.cleared],
    )


def _version_in(if_match: str | None) -> int | None:
    if if_match in (None, "*"):
        return None
    if not (tag := re.fullmatch(r'(?:W/)?"?([0-9]{1,9})"?', if_match or "")):  # a proxy that compresses adds the W/
        raise InputError('If-Match takes the record\'s version, as in If-Match: "3".')
    return int(tag[1])


def queue_records(
    workspace: Served, stored: NamedForm, sent: RecordBatch, caller: Caller, idempotency_key: IdempotencyKey = None
) -> Queued:
    """Queue partly filled records, all or none. This needs the role admin."""
    rows = [record.values for record in sent.records]
    check_names(stored, {name for row in rows for name in row})
    queued = exchange.enqueue(workspace, stored.id, rows, Priority[sent.priority.upper()], caller.name, idempotency_key)
    return Queued(queued=queued, left=len(rows) - queued)


def list_changes(
    workspace: Served,
    stored: NamedForm,
    since: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> ChangePage:
    """The records that were added, changed or deleted since a cursor, as they are now. This needs the role analyst."""
    found = feed.changes_since(workspace, stored.id, since, limit)
    form = found.page.records.form
    changes = []
    for record, row, here in zip(described(workspace, found.page), found.page.rows, found.given_here, strict=True):
        is_gone = not row.content.is_in_use
        shown = _ids_alone(record, form.id_field.name if form.id_field else None) if is_gone else record
        changes.append(ChangedRecord(**dict(shown), deleted=is_gone, given_here=[form.fields[at].name for at in here]))
    return ChangePage(changes=changes, cursor=str(found.bookmark), more=found.has_more)


def _ids_alone(record: Record, id_name: str | None) -> Record:
    values = {name: value for name, value in record.values.items() if name == id_name and value}
    return record.model_copy(update={"values": values, "labels": {}, "coded": [], "machine": {}})
