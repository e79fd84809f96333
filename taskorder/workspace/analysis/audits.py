"""Stored records that are probably miscoded."""

from dataclasses import dataclass
from typing import Any

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.runtime.progress import Progress
from taskorder.team.job import Job
from taskorder.workspace import Workspace, jobs, records

MOST_FLAGS = 1000


@dataclass(frozen=True)
class Suspect:
    record: int
    text: str
    field: Field
    stored: Answer
    likelier: Answer
    odds: float


def find(workspace: Workspace, form_id: int) -> Job | None:
    return jobs.find(workspace, f"audit:{form_id}")


def ensure(workspace: Workspace, form_id: int, again: bool = False) -> Job:
    return jobs.ensure(workspace, f"audit:{form_id}", audit_form, again=again, form_id=form_id)


def audit_form(workspace: Workspace, progress: Progress, form_id: int) -> list[dict[str, Any]]:
    from taskorder.evaluation import audit  # slow to load, and not needed to show a result

    ids, history = records.load_with_ids(workspace, form_id, records.LEARNED_FROM)
    return [
        vars(flag) | {"record": ids[flag.position], "cell": history.columns[flag.field_id][flag.position]}
        for flag in audit.flags(history, MOST_FLAGS, progress=progress)
    ]


def suspects(workspace: Workspace, form_id: int, result: list[dict[str, Any]]) -> list[Suspect]:
    """An audit's flags, without those that have been corrected or deleted since."""
    page = records.with_ids(workspace, form_id, {flag["record"] for flag in result})
    standing = {row.id: (row.content, text) for row, text in zip(page.rows, page.records.texts(), strict=True)}
    found = []
    for flag in result:
        content, text = standing[flag["record"]]
        field = page.records.form.fields[flag["field_id"]]
        stored = content.answer(field.id)
        if content.is_in_use and field.same(stored, tuple(flag["cell"])):
            likelier = () if flag["likelier"] is None else (flag["likelier"],)
            found.append(Suspect(flag["record"], text, field, stored, likelier, flag["odds"]))
    return found
