"""The JSON API, for other forms and programs. What is here must keep working in every later release."""

import operator
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Query
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

from taskorder.api import documents, exchange
from taskorder.api.application import Caller, Served, application
from taskorder.api.shapes import IdempotencyKey, NamedForm, Record, Saved, Values, check_names, described
from taskorder.entry import Suggestion
from taskorder.forms import editions
from taskorder.forms.code_list import Code
from taskorder.forms.field import Need, Presence
from taskorder.forms.kinds import Kind
from taskorder.team.person import Role
from taskorder.workspace import forms, learning, models, people, queue, records
from taskorder.workspace.documents import duplicates, reading
from taskorder.workspace.updates.exchange import post


def _is_none(part: object) -> bool:
    return part is None


class Problem(BaseModel):
    detail: str


_REFUSALS = {
    400: "A body that is not UTF-8, or is nested too deeply",
    401: "No valid token",
    403: "A role that is too low, or a foreign Host or Origin",
    404: "No such form or document",
    408: "A body that takes over two minutes to arrive",
    409: "The Idempotency-Key was used for other values, or the id belongs to another or a deleted record",
    410: "A cursor from before a restore",
    411: "No Content-Length",
    412: "The record is not at the version that If-Match names",
    413: "A body over 8 MB or of over 200,000 values, or a document over 50 MB",
    422: "A malformed request, an unknown field, or an answer that the form does not take",
    503: "The database is away, busy or full. Try again.",
}

app = application(
    title="taskorder",
    version="1",
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the OpenAPI document; access.py does the checking
    responses={status: {"model": Problem, "description": cause} for status, cause in _REFUSALS.items()},
)


class Question(Values):
    field: str | None = Field(None, description="Suggest for this field, and not for the next open one.")
    k: int = Field(5, ge=1, description="How many suggestions.")
    proposals: bool = Field(False, description="Also propose an answer for every open field.")
    similar: bool = Field(False, description="Also list stored records that are probably this one.")


class Suggested(BaseModel):
    field: str | None = Field(description="Null when no field is open.")
    suggestions: list[Suggestion] = []
    preselected: list[str] = []
    unsure: bool = False
    confidence: float = Field(default=0, description="The chance that the preselected values are exactly the answer.")
    sure: bool = Field(default=False, description="At the form's precision, this answer needs no stop.")


class Similar(Saved):
    likeness: duplicates.Likeness = Field(description="The same file, or nearly the same text or typed answers.")


class Suggestions(Suggested):
    proposals: list[Suggested] | None = Field(
        default=None, exclude_if=_is_none, description="In order, each as if those before it were accepted."
    )
    similar: list[Similar] | None = Field(default=None, exclude_if=_is_none)
    reading: list[str] = Field(
        default=[], exclude_if=operator.not_, description="The fields whose documents are still being read. Ask again."
    )


class FormName(BaseModel):
    name: str


class FormList(BaseModel):
    forms: list[FormName]


class CodeDetails(BaseModel):
    value: str
    label: str
    definition: str
    other_names: list[str]
    parent: str | None


class FieldDetails(BaseModel):
    name: str
    kind: Kind
    label: str
    help: str
    required: bool
    closed: bool
    condition: str = Field(description="An XLSForm expression. The field applies only if it holds, or is blank.")
    section: list[str] = Field(description="The headings that it stands under.")
    values: list[str]
    presence: Presence
    codes: list[CodeDetails] = Field(description="Its code list with the headings, in order. Empty if it has none.")


class FormDetails(FormName):
    order: list[str]
    fields: list[FieldDetails]
    queued: int = Field(description="How many records wait in the queue, are in work there, or are parked.")


class RecordPage(BaseModel):
    records: list[Record]
    next: int | None = Field(description="Pass it as `after` for the next page. Null on the last.")


@app.get("/forms")
def list_forms(workspace: Served) -> FormList:
    return FormList(forms=[FormName(name=name) for name in forms.names(workspace)])


@app.get("/forms/{form}")
def describe_form(workspace: Served, stored: NamedForm) -> FormDetails:
    fields = stored.form.fields
    details = [
        FieldDetails(
            name=field.name,
            kind=field.kind,
            label=field.title,
            help=field.help,
            required=field.need is not Need.OPTIONAL,
            closed=field.choices.closed,
            condition=field.logic.condition,
            section=list(field.logic.section),
            values=[field.choices.values[value_id] for value_id in field.choices.on_offer] if field.is_choice else [],
            presence=field.presence,
            codes=[_code_details(code) for code in editions.edition_of(field).codes if field.is_choice],
        )
        for field in fields
    ]
    order = [fields[field_id].name for field_id in stored.order]
    return FormDetails(
        name=stored.form.name, order=order, fields=details, queued=queue.count_open(workspace, stored.id)
    )


@app.post("/forms/{form}/suggest")
def suggest(workspace: Served, stored: NamedForm, question: Question) -> Suggestions:
    """The next field and its suggestions. Until a form is trained, it suggests the values that were used most."""
    check_names(stored, [*question.values, *filter(None, [question.field])])
    if not models.opens(workspace, stored.row.model_id):
        learning.keep_up(workspace, stored.id)
    settings = stored.form.settings
    given = reading.in_request(workspace, stored.form, question.values)
    entry = models.current(workspace, stored).start(
        given.values, adaptive=settings.adaptive, precision=settings.precision
    )
    for name, answer in question.values.items():
        if answer is None:
            entry.answer(name, None)
    step = entry.next(question.k) if question.field is None else entry.suggest(question.field, question.k)
    reply = Suggestions(**vars(step) if step else {"field": None}, reading=given.unread)
    proposals = entry.proposals(question.k) if question.proposals or question.similar else []
    if question.proposals:
        reply.proposals = [Suggested(**vars(proposal)) for proposal in proposals]
    if question.similar:
        supposed = {proposal.field: proposal.preselected for proposal in proposals} | given.values
        answers = {(field := stored.form.field(name)).id: field.parse(answer) for name, answer in supposed.items()}
        found = duplicates.of(workspace, stored, answers, None)
        reply.similar = [Similar(id=record_id, likeness=likeness) for record_id, likeness in found]
    return reply


@app.post("/forms/{form}/records", status_code=201)
def save_record(
    workspace: Served,
    stored: NamedForm,
    sent: Values,
    caller: Caller,
    idempotency_key: IdempotencyKey = None,
) -> Saved:
    """An id in use is refused. A repeat with the same Idempotency-Key saves nothing, and gets the first reply."""
    check_names(stored, sent.values)
    record_id = post(workspace, stored.id, sent.values, caller.name, idempotency_key)
    learning.keep_up(workspace, stored.id)
    return Saved(id=record_id)


@app.get("/forms/{form}/records")
def list_records(
    workspace: Served,
    stored: NamedForm,
    caller: Caller,
    after: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    entered: Annotated[bool, Query(description="Only those saved through the app or this API.")] = False,
) -> RecordPage:
    """Oldest first. This needs the role analyst."""
    people.require(caller, Role.ANALYST)
    selection = replace(records.SAVED_HERE if entered else records.EVERY, after_id=after)
    ids = records.ids(workspace, stored.id, selection, limit + 1, newest=False)
    page = records.with_ids(workspace, stored.id, ids[:limit])
    return RecordPage(records=described(workspace, page), next=ids[limit - 1] if len(ids) > limit else None)


def _code_details(code: Code) -> CodeDetails:
    return CodeDetails(
        value=code.code,
        label=code.label or code.code,
        definition=code.definition,
        other_names=list(code.other_names),
        parent=code.parent or None,
    )


exchange.add_routes(app)
documents.add_public_routes(app)
