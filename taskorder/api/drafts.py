"""The Fill page's routes. fill_client/server.js is the other end."""

from typing import Annotated, Any

from fastapi import Depends, Path
from pydantic import BaseModel, Field

from taskorder.api import documents, screens
from taskorder.api.application import Caller, Served, application
from taskorder.api.crowding import Crowd
from taskorder.api.replies import Reply
from taskorder.entry import Suggestion
from taskorder.forms.answers import Shown
from taskorder.workspace import forms, learning, queue
from taskorder.workspace.documents import reading
from taskorder.workspace.filling import drafts, examples, explanations, listings, saving, suggestions, walking
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.filling.walking import Passing

app = application(openapi_url=None)
documents.add_page_routes(app)
crowd = Crowd()
_ID = r"^[0-9a-f]{32}$"
_MOST_ANSWERS = 2_000  # far more than a page holds back, as it needs the server for each next screen


async def _key(
    form: int, draft_id: Annotated[str, Path(pattern=_ID)], caller: Caller, record: int | None = None
) -> Key:
    """The form goes by its id, so that renaming it breaks no open page."""
    return Key(form, draft_id, caller.name, record)


DraftKey = Annotated[Key, Depends(_key)]


class FieldAnswer(BaseModel):
    field: int
    answer: Shown


class SentAnswer(FieldAnswer, allow_inf_nan=False):
    token: str = Field(pattern=_ID)
    offered: list[Suggestion] = []
    preselected: list[str] = []
    seconds: float | None = None
    replaces: Shown = None
    passed: bool = False
    confidence: float | None = Field(None, ge=0, le=1)
    check_weight: float | None = Field(None, ge=1, le=100, alias="checkWeight")
    keys: int | None = Field(None, ge=0, le=10**6)

    def as_confirmation(self) -> Confirmation:
        return Confirmation(
            self.token,
            self.field,
            self.answer,
            offered=self.offered,
            preselected=self.preselected,
            seconds=self.seconds,
            replaces=self.replaces,
            passed=self.passed,
            confidence=self.confidence,
            check_weight=self.check_weight,
            keys=self.keys,
        )


class Exchange(BaseModel):
    answers: list[SentAnswer] = Field([], max_length=_MOST_ANSWERS)
    show: screens.Show | None = None
    passing: Passing = Passing.NONE


class Supposition(FieldAnswer):
    preselected: list[str] = []
    passing: Passing = Passing.NONE


class Save(BaseModel):
    revision: int


class Park(BaseModel):
    note: str = Field(max_length=2000)


class SuggestedValue(BaseModel):
    field: int
    value: str


@app.get("/me")
async def me(caller: Caller) -> str | None:
    """Open pages ask this, to leave when their person is signed out."""
    return caller.name


@app.get("/drafts")
def waiting_work(workspace: Served, form: int, caller: Caller) -> Reply:
    unfinished = [
        {
            "id": draft.row.id,
            "changedAt": draft.row.changed_at.isoformat(),
            "record": draft.row.record_id,
            "answers": screens.summary(draft),
        }
        for draft in drafts.unfinished(workspace, form, caller.name)
    ]
    return Reply({"unfinished": unfinished, "queued": queue.count_for(workspace, form, caller.name)})


@app.post("/values")
def whole_list(workspace: Served, form: int, sent: FieldAnswer) -> Reply:
    """A field's whole listing. The answer that is sent is the one to the field's parent."""
    stored = forms.get(workspace, form)
    parent_answer = tuple(sent.answer) if isinstance(sent.answer, list) else sent.answer
    listing = listings.of_field(workspace, stored, drafts.field_with_id(stored.form, sent.field), parent_answer)
    return Reply(screens.whole_list(listing))


@app.post("/drafts/{draft_id}")
def exchange(workspace: Served, key: DraftKey, sent: Exchange) -> Reply:
    """Store answers and get a screen, in one round trip."""
    with crowd.turn(key.draft_id):
        draft = drafts.confirm(workspace, key, [each.as_confirmation() for each in sent.answers])
        if sent.show is None:
            return Reply({"draft": {"revision": draft.row.revision, "obstacle": saving.obstacle(draft)}})
        return Reply(screens.screen(workspace, draft, sent.show, sent.passing))


@app.post("/drafts/{draft_id}/ahead")
def look_ahead(workspace: Served, key: DraftKey, sent: Supposition) -> Reply:
    """The screen that would follow an answer, so that the page has it ready. A crowded server gives null."""
    if crowd.is_crowded:
        return Reply(None)
    with crowd.visit(key.draft_id):
        supposed = Confirmation("", sent.field, sent.answer, preselected=sent.preselected)
        draft = drafts.supposing(drafts.get(workspace, key), supposed)
        return Reply(screens.screen(workspace, draft, "next", sent.passing))


@app.post("/drafts/{draft_id}/save")
def save(workspace: Served, key: DraftKey, sent: Save) -> dict[str, int | None]:
    with crowd.turn(key.draft_id):
        record_id = saving.save(workspace, key, sent.revision)
        learning.keep_up(workspace, key.form_id)
    return {"record": record_id}


@app.post("/drafts/{draft_id}/example")
def load_example(workspace: Served, key: DraftKey) -> None:
    examples.load_example(workspace, key)


@app.post("/drafts/{draft_id}/discard")
def discard(workspace: Served, key: DraftKey) -> None:
    drafts.discard(workspace, key)


@app.post("/drafts/{draft_id}/claim")
def claim(workspace: Served, key: DraftKey) -> bool:
    reading.keep_up(workspace)  # a restart may have cut it off, and the next records should be ready
    return queue.claim(workspace, key)


@app.post("/drafts/{draft_id}/park")
def park(workspace: Served, key: DraftKey, sent: Park) -> None:
    queue.park(workspace, key, sent.note)


@app.post("/drafts/{draft_id}/why")
def why(workspace: Served, key: DraftKey, sent: SuggestedValue) -> Any:
    draft = explanations.require_aided(drafts.get(workspace, key))
    field = drafts.field_with_id(draft.form, sent.field)
    if field.is_choice:
        return explanations.why(workspace, draft, field, sent.value)
    return {"reasons": explanations.reasons(workspace, draft, field, sent.value)}


@app.post("/drafts/{draft_id}/words")
def telling_words(workspace: Served, key: DraftKey, sent: SuggestedValue) -> list[str]:
    """The words of the text that a suggestion rests on. A crowded server marks none."""
    if crowd.is_crowded:
        return []
    with crowd.visit(key.draft_id):
        draft = explanations.require_aided(drafts.get(workspace, key))
        return explanations.words_behind(workspace, draft, drafts.field_with_id(draft.form, sent.field), sent.value)


@app.post("/drafts/{draft_id}/respelled")
def respelled(workspace: Served, key: DraftKey, sent: SuggestedValue) -> str:
    """Words that a person picked in a text or a document, as the field stores them."""
    draft = drafts.get(workspace, key)
    field = drafts.field_with_id(draft.form, sent.field)
    return walking.assistant_of(workspace, draft).suggester.respelled(field, str(field.parse(sent.value)))


@app.post("/drafts/{draft_id}/as-stored")
def as_stored(workspace: Served, key: DraftKey, sent: SuggestedValue) -> str:
    draft = drafts.get(workspace, key)
    field = drafts.field_with_id(draft.form, sent.field)
    return suggestions.as_stored(walking.assistant_of(workspace, draft), field, str(field.parse(sent.value)))
