"""Training a form, and keeping its model up with its records."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np

from taskorder import assistant
from taskorder.errors import InputError, TaskorderError
from taskorder.forms.records import Records
from taskorder.models.registry import FEWEST_TO_HOLD_OUT_FROM
from taskorder.ordering import rules
from taskorder.runtime.progress import Progress, stage
from taskorder.scoring.metrics import Metric, score
from taskorder.scoring.replay import Replayer
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored
from taskorder.store.database import Transaction
from taskorder.store.models import FileRole, Version
from taskorder.store.schema import now
from taskorder.training import Learned, learn
from taskorder.workspace import Workspace, forms, jobs, models, records
from taskorder.workspace.analysis import preferences
from taskorder.workspace.forms import StoredForm

KEPT_VERSIONS = 5
MOST_TESTED_ON = 500
_LEAST_ENTERED = 0.02
_SHORTEST_REST, _LONGEST_REST = timedelta(seconds=30), timedelta(hours=1)


@dataclass(frozen=True)
class TrainingResult:
    model_id: int
    in_use: bool
    verdict: str
    utility: float | None


def job_of(workspace: Workspace, form_id: int) -> jobs.Job | None:
    return jobs.find(workspace, _key(form_id))


def start(workspace: Workspace, form_id: int) -> jobs.Job:
    """Unless it is running already."""
    awaited = not models.opens(workspace, forms.get(workspace, form_id).row.model_id)
    return jobs.ensure(workspace, _key(form_id), train_form, again=True, awaited=awaited, form_id=form_id)


def keep_up(workspace: Workspace, form_id: int) -> jobs.Job | None:
    """Start training if it is due. Gives the latest job. This follows a Save, so it must not fail."""
    with suppress(TaskorderError, OSError):  # the form may be gone, or there may be no room for a process
        job = job_of(workspace, form_id)
        if job and (job.state is jobs.State.RUNNING or now() < job.heard_at + _rest_after(workspace, job)):
            return job
        return start(workspace, form_id) if _is_due(workspace, forms.get(workspace, form_id)) else job
    return None


def is_in_use(workspace: Workspace, form_id: int) -> bool:
    """Whether people enter records in it already, so that they should not be kept waiting."""
    return bool(records.ids(workspace, form_id, records.ENTERED, 1))


def train_form(workspace: Workspace, progress: Progress, form_id: int) -> dict[str, Any]:
    """Train a new version, and use it unless it is worse. Returns an `TrainingResult` as JSON."""
    progress(0, "Reading the records")
    form, (ids, history) = (
        forms.get(workspace, form_id),
        records.load_with_ids(workspace, form_id, records.LEARNED_FROM),
    )
    if len(history) < FEWEST_TO_HOLD_OUT_FROM:
        raise InputError(
            f"Learning needs {FEWEST_TO_HOLD_OUT_FROM} records, and this form has {len(history)}. Until then it "
            "suggests the values that were used most."
        )
    rival, history = _rival(workspace, form), _in_order_of_arrival(workspace, form_id, ids, history)
    unseen = sum(record_id > rival.learned_to for record_id in ids) if rival else 0
    kept = max(len(ids) - min((unseen + 1) // 2, MOST_TESTED_ON), FEWEST_TO_HOLD_OUT_FROM)
    learned = learn(history.take(np.arange(kept)), 0, stage(progress, 0.02, 0.95), list(Metric))
    wins, verdict = (
        _judge(workspace, form, learned, history.take(np.arange(kept, len(ids))))
        if rival
        else (True, "Accepted, with no working model of its kind to compare it with.")
    )

    progress(0.97, "Storing the model")
    files = {FileRole.MODEL: assistant.to_bytes(assistant.from_learned(history.form, learned))}
    if learned.trial:
        files[FileRole.TRIAL] = models.pack_trial(
            models.StoredTrial(learned.trial.model, [ids[at] for at in learned.trial.held_out])
        )
    version = Version(history.form.settings.model, kept, ids[kept - 1], ids[-1], learned.utility, verdict)
    with workspace.writing() as transaction:
        model_id = stored.add(transaction, form_id, version, files)
        preferences.keep(transaction, history.form, form_id, model_id, learned.preferences)
        _settle(transaction, forms.load(workspace, transaction, form_id), model_id if wins else None, learned.order)
    return vars(TrainingResult(model_id, wins, verdict, learned.utility))


def _key(form_id: int) -> str:
    return f"train:{form_id}"


def _rest_after(workspace: Workspace, job: jobs.Job) -> timedelta:
    """A training that always fails, as for lack of memory, must not keep the server busy."""
    failures = workspace.failed_runs[job.key]
    if job.state is jobs.State.FAILED:
        failures.add(job.run)
        return min(_SHORTEST_REST * (1 << min(len(failures) - 1, 10)), _LONGEST_REST)
    if job.state is jobs.State.DONE:
        failures.clear()
    return _LONGEST_REST if job.state is jobs.State.CANCELLED else timedelta(0)


def _in_order_of_arrival(workspace: Workspace, form_id: int, ids: list[int], history: Records) -> Records:
    """Entered records came after imported ones, in a known order. The order of a file's rows may mean anything."""
    is_entered = np.isin(ids, records.ids(workspace, form_id, records.ENTERED, len(ids)))
    if is_entered.mean() < _LEAST_ENTERED:
        return history
    return replace(
        history, arrivals=np.where(is_entered, np.arange(len(ids)), -np.random.default_rng(0).permutation(len(ids)))
    )


def _rival(workspace: Workspace, form: StoredForm) -> Version | None:
    """The version that a new one must match. There is none if it is damaged, or a lead asked for another kind."""
    version = models.versions(workspace, form.id).get(form.row.model_id or 0)
    return (
        version
        if version and version.kind == form.form.settings.model and models.is_whole(workspace, form.row.model_id)
        else None
    )


def _is_due(workspace: Workspace, form: StoredForm) -> bool:
    needed, selection = FEWEST_TO_HOLD_OUT_FROM, records.LEARNED_FROM
    if models.is_whole(workspace, form.row.model_id):
        *_, (latest_id, latest) = models.versions(workspace, form.id).items()
        if latest.kind != form.form.settings.model and form.row.model_id == latest_id:
            return True
        needed = min(form.form.settings.retrain_after, max(latest.records // 2, 10))  # a young form learns fastest
        selection = replace(selection, after_id=latest.considered_to)
    return 0 < needed == len(records.ids(workspace, form.id, selection, needed))


def _judge(workspace: Workspace, form: StoredForm, learned: Learned, recent: Records) -> tuple[bool, str]:
    if not len(recent):
        return False, "Set aside, as there is no new record to test it on."
    order = rules.to_positions(recent.form, rules.mended(recent.form, form.order))
    rival = assistant.suggester_of(models.current(workspace, form)).model
    old, new = (score(Replayer(model, recent).replay(order)) for model in (rival, learned.model))
    figures = (
        f"it saves {new:.1%} of the effort, and the one before it {old:.1%}, on the {len(recent):,} latest records"
    )
    return new >= old, f"{'Accepted' if new >= old else 'Set aside'}: {figures}, which neither learned from."


def _settle(transaction: Transaction, form: StoredForm, winner: int | None, order: list[int]) -> None:
    """People work by habit, so only a form's first order applies by itself."""
    if winner is not None:
        order = rules.mended(form.form, order)
        placed = (
            {"proposed_order": None if order == form.order else order}
            if form.row.field_order
            else {"field_order": order}
        )
        stored_forms.change(transaction, form.id, model_id=winner, **placed)
    needed = {winner, form.row.model_id}
    stored.delete(transaction, set(list(stored.versions(transaction, form.id))[:-KEPT_VERSIONS]) - needed)
