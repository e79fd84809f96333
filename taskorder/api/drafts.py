"""The Fill page's routes. fill_client/server.js is the other end."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Path
from pydantic import BaseModel, Field

from taskorder.api import screens
from taskorder.api.application import Caller, Served, application
from taskorder.api.replies import Reply
from taskorder.entry import Suggestion
from taskorder.workspace import drafts, examples, explanations, forms, learning, queue, saving
from taskorder.workspace.drafts import Confirmation, Key

app = application(openapi_url=None)
_ID = r"^[0-9a-f]{32}$"


def _key(workspace: Served, form: str, draft_id: Annotated[str, Path(pattern=_ID)], caller: Caller) -> Key:
    return Key(forms.named(workspace, form).id, draft_id, caller.name)


DraftKey = Annotated[Key, Depends(_key)]


class SentAnswer(BaseModel, allow_inf_nan=False):
    token: str = Field(pattern=_ID)
    field: int
    answer: str | list[str] | None
    offered: list[Suggestion] = []
    preselected: list[str] = []
    seconds: float | None = None


class Exchange(BaseModel):
    answers: list[SentAnswer] = []
    show: int | Literal["next", "review"] | None = None
    """A field by its id, the first that is still open, or the whole record."""


class Save(BaseModel):
    revision: int


class Park(BaseModel):
    note: str = Field(max_length=2000)


class WhyQuestion(BaseModel):
    field: int
    value: str


@app.get("/me")
async def me(caller: Caller) -> str | None:
    """Open pages ask this, to leave when their person is signed out."""
    return caller.name


@app.get("/drafts")
def waiting_work(workspace: Served, form: str, caller: Caller) -> Reply:
    form_id = forms.named(workspace, form).id
    unfinished = [
        {
            "id": draft.row.id,
            "changedAt": draft.row.changed_at.isoformat(),
            "record": draft.row.record_id,
            "answers": dict(sorted(draft.answers.items())),
        }
        for draft in drafts.unfinished(workspace, form_id, caller.name)
    ]
    return Reply({"unfinished": unfinished, "queued": queue.count(workspace, form_id)})


@app.post("/drafts/{draft_id}")
def exchange(workspace: Served, key: DraftKey, sent: Exchange) -> Reply:
    """Store answers and get the next screen, in one round trip."""
    confirmations = [
        Confirmation(a.token, a.field, a.answer, a.offered, a.preselected, a.seconds) for a in sent.answers
    ]
    return Reply(screens.after(workspace, drafts.confirm(workspace, key, confirmations), sent.show))


@app.post("/drafts/{draft_id}/save")
def save(workspace: Served, key: DraftKey, sent: Save) -> dict[str, int]:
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
    return queue.claim(workspace, key)


@app.post("/drafts/{draft_id}/park")
def park(workspace: Served, key: DraftKey, sent: Park) -> None:
    queue.park(workspace, key, sent.note)


@app.post("/drafts/{draft_id}/why")
def why(workspace: Served, key: DraftKey, sent: WhyQuestion) -> Any:
    draft = drafts.get(workspace, key)
    return explanations.why(workspace, draft, drafts.field_with_id(draft.form, sent.field), sent.value)
