"""Stored records that are probably miscoded."""

from dataclasses import dataclass
from typing import Any

from taskorder.forms.form import Field
from taskorder.forms.records import Answer
from taskorder.runtime.progress import Progress
from taskorder.workspace import Workspace, answers, jobs, records

MOST_FLAGS = 1000


@dataclass(frozen=True)
class Suspect:
    record: int
    text: str
    field: Field
    stored: Answer
    likelier: list[str]
    odds: float


def find(workspace: Workspace, form_id: int) -> jobs.Job | None:
    return jobs.find(workspace, f"audit:{form_id}")


def ensure(workspace: Workspace, form_id: int, again: bool = False) -> jobs.Job:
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
    form, standing = (
        page.records.form,
        {row.id: (row, text) for row, text in zip(page.rows, page.records.texts(), strict=True)},
    )
    found = []
    for flag in result:
        (row, text), field = standing[flag["record"]], form.fields[flag["field_id"]]
        stored = answers.from_cells(form, row.cells)[field.id]
        if not row.deleted and answers.same(stored, answers.from_chosen(field, list(flag["cell"]))):
            likelier = field.spell([] if flag["likelier"] is None else [field.values[flag["likelier"]]])
            found.append(Suspect(row.id, text, field, stored, likelier, flag["odds"]))
    return found
