"""The public routes for a program that keeps another system in step. What is here must keep working too."""

from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Query
from pydantic import BaseModel, Field

from taskorder.api.application import Caller, Served
from taskorder.api.shapes import NamedForm, Record, Saved, Values, check_names, described
from taskorder.workspace import learning, people
from taskorder.workspace.people import Role
from taskorder.workspace.queue import Priority
from taskorder.workspace.updates import exchange


class PutResult(Saved):
    outcome: exchange.Outcome
    clashes: list[str] = Field(description="The fields that keep an answer that a person gave here.")


class RecordBatch(BaseModel, extra="forbid"):
    records: list[Values] = Field(max_length=1000)
    priority: Literal["high", "normal", "low"] = "normal"


class Queued(BaseModel):
    queued: int
    left: int = Field(description="Those whose id has been in the queue, or whose record has no blank.")


class ChangedRecord(Record):
    deleted: bool
    given_here: list[str] = Field(description="The fields that were answered or coded here, and not imported.")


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


def put_record(workspace: Served, stored: NamedForm, id: str, sent: Values, caller: Caller) -> PutResult:
    """Add or update the record whose id field has this value, as an import would. This needs the role admin."""
    check_names(stored, sent.values)
    put = exchange.put(workspace, stored.id, id, sent.values, caller.name)
    learning.keep_up(workspace, stored.id)
    return PutResult(id=put.record_id, outcome=put.outcome, clashes=[field.name for field in put.clashes])


def queue_records(workspace: Served, stored: NamedForm, sent: RecordBatch) -> Queued:
    """Queue partly filled records, all or none. This needs the role admin."""
    rows = [each.values for each in sent.records]
    check_names(stored, {name for row in rows for name in row})
    queued = exchange.enqueue(workspace, stored.id, rows, Priority[sent.priority.upper()])
    return Queued(queued=queued, left=len(rows) - queued)


def list_changes(
    workspace: Served,
    stored: NamedForm,
    since: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> ChangePage:
    """The records that were added, changed or deleted since a cursor, as they are now. This needs the role analyst."""
    found = exchange.changes_since(workspace, stored.id, since, limit)
    fields = found.page.records.form.fields
    changes = [
        ChangedRecord(**dict(record), deleted=row.deleted, given_here=[fields[at].name for at in sorted(here)])
        for record, row, here in zip(described(found.page), found.page.rows, found.given_here, strict=True)
    ]
    return ChangePage(changes=changes, cursor=found.cursor, more=found.more)
