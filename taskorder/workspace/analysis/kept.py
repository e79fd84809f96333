"""Results that stay until a new one has finished, and that know what they were made from.

A run and its result have a row each among the jobs, so starting or cancelling a run never touches the result.
"""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from pkgutil import resolve_name
from typing import Any

from taskorder.errors import InputError
from taskorder.forms import flat
from taskorder.runtime.progress import Progress
from taskorder.store import cursors
from taskorder.team.job import Job, State
from taskorder.workspace import Workspace, cached, forms, jobs

EVERY_PART = ("records", "fields", "settings", "rules", "order")
_UNSCORED_SETTINGS = ("unaided_share", "recheck_share", "retrain_after", "queue_for")


@dataclass(frozen=True)
class Analysis:
    key: str
    """As a job's. A new name for a new format of the result sets earlier ones aside."""
    form_id: int
    task: jobs.Task
    """It gets `form_id` and the `arguments`."""
    arguments: dict[str, Any] = field(default_factory=dict)
    rests_on: tuple[str, ...] = EVERY_PART


@dataclass(frozen=True)
class AnalysisState:
    """Where an analysis stands."""

    job: Job | None
    """The latest run."""
    result: Any = None
    """Of the latest run that finished, as JSON."""
    made_at: datetime | None = None
    changed: tuple[str, ...] = ()
    """The parts of the form that are no longer as that run found them."""
    refusal: str | None = None
    """Why the latest run could not be made, as long as nothing has changed since."""

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.state is State.RUNNING

    @property
    def failure(self) -> str | None:
        has_failed = self.job is not None and self.job.state in (State.FAILED, State.CANCELLED)
        return self.job.message if self.job and has_failed else self.refusal

    @property
    def is_untried(self) -> bool:
        """Whether there is no result, no run, and no reason to expect that one would fail."""
        return self.result is None and not self.is_running and not self.failure

    @property
    def mark(self) -> str | None:
        """For wherever the result is shown or downloaded."""
        if not self.changed:
            return None
        *others, last = self.changed
        parts = f"{', '.join(others)} and {last}" if others else last
        return f"Out of date: since this result was made, the form's {parts} changed."


def find(workspace: Workspace, analysis: Analysis) -> AnalysisState:
    job = find_run(workspace, analysis)
    now = _basis(workspace, analysis.form_id)
    refused = job.result if job and job.state is State.DONE else None
    refusal = refused["reason"] if refused and refused["basis"] == now else None
    if (done := jobs.find(workspace, _result_key(analysis.key))) is None:
        return AnalysisState(job, refusal=refusal)
    changed = tuple(part for part in analysis.rests_on if done.result["basis"][part] != now[part])
    return AnalysisState(job, done.result["result"], done.heard_at, changed, refusal)


def find_run(workspace: Workspace, analysis: Analysis) -> Job | None:
    return jobs.find(workspace, analysis.key)


def start(workspace: Workspace, analysis: Analysis, *, awaited: bool = True) -> Job:
    """Unless it is running already."""
    return jobs.ensure(workspace, analysis.key, run, again=True, awaited=awaited, orders=orders_of(analysis))


def orders_of(analysis: Analysis) -> dict[str, Any]:
    return vars(analysis) | {"task": f"{analysis.task.__module__}:{analysis.task.__qualname__}"}


def run(workspace: Workspace, progress: Progress, orders: dict[str, Any]) -> dict[str, Any] | None:
    """Make the result and keep it. The job's own result is nothing, or else why it was refused."""
    form_id = orders["form_id"]
    basis = _basis(workspace, form_id)
    try:
        result = resolve_name(orders["task"])(workspace, progress, form_id=form_id, **orders["arguments"])
    except InputError as error:
        return {"basis": basis, "reason": str(error)}
    with workspace.writing() as transaction:
        forms.load(workspace, transaction, form_id)  # it may have been deleted meanwhile
        jobs.put(transaction, _result_key(orders["key"]), {"basis": basis, "result": result})
    return None


def _result_key(key: str) -> str:
    return f"kept-{key}"


def _basis(workspace: Workspace, form_id: int) -> dict[str, object]:
    with workspace.reading() as transaction:
        stored = forms.load(workspace, transaction, form_id)
        cursor = cursors.latest(transaction, form_id)
    return {"records": list(cursor), "order": stored.order, **_digests(workspace, form_id, stored.row.revision)}


@cached
def _digests(workspace: Workspace, form_id: int, revision: int) -> dict[str, str]:
    form = flat.dump(forms.get(workspace, form_id).form)
    settings = {name: value for name, value in form["settings"].items() if name not in _UNSCORED_SETTINGS}
    parts = {"fields": form["fields"], "settings": settings, "rules": form["rules"]}
    return {name: hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16] for name, part in parts.items()}
