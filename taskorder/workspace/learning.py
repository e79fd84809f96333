"""Training a form, and keeping its model up with its records."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np

from taskorder.assistant_state import AssistantState
from taskorder.changes.change import Act
from taskorder.errors import ConflictError, TaskorderError
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.models.registry import FEWEST_TO_HOLD_OUT_FROM
from taskorder.ordering import rules
from taskorder.runtime.progress import Progress, stage
from taskorder.scoring.metrics import Metric, score
from taskorder.scoring.replay import Replayer
from taskorder.store import changesets, cursors
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored
from taskorder.store.cursors import Cursor
from taskorder.store.database import Transaction
from taskorder.store.models import FileRole
from taskorder.store.schema import now
from taskorder.suggesting.habits import PastAnswers
from taskorder.team.job import Job, State
from taskorder.team.model_version import ModelVersion
from taskorder.training import Learned, learn
from taskorder.workspace import Workspace, encoders, forms, jobs, models, records
from taskorder.workspace.analysis import preferences
from taskorder.workspace.documents import reading
from taskorder.workspace.forms import StoredForm

KEPT_VERSIONS = 5
MOST_TESTED_ON = 500
NOTHING_NEW = "Nothing has changed since this version was trained, so no new one was made."
_FEWEST_NEW = 3
_LEAST_ENTERED = 0.02
_SHORTEST_REST, _LONGEST_REST = timedelta(seconds=30), timedelta(hours=1)


@dataclass(frozen=True)
class TrainingResult:
    version: int
    in_use: bool
    verdict: str
    utility: float | None


def job_of(workspace: Workspace, form_id: int) -> Job | None:
    return jobs.find(workspace, _key(form_id))


def start(workspace: Workspace, form_id: int) -> Job:
    """Unless it is running already."""
    awaited = not models.opens(workspace, forms.get(workspace, form_id).row.model_id)
    return jobs.ensure(workspace, _key(form_id), train_form, again=True, awaited=awaited, form_id=form_id)


def keep_up(workspace: Workspace, form_id: int) -> Job | None:
    """Start training if it is due. Gives the latest job. This follows a Save, so it must not fail."""
    with suppress(TaskorderError, OSError):  # the form may be gone, or there may be no room for a process
        job = job_of(workspace, form_id)
        if job and (job.state is State.RUNNING or now() < job.heard_at + _rest_after(workspace, job)):
            return job
        return start(workspace, form_id) if _is_due(workspace, forms.get(workspace, form_id)) else job
    return None


def is_in_use(workspace: Workspace, form_id: int) -> bool:
    """Whether people enter records in it already, so that they should not be kept waiting."""
    return bool(records.ids(workspace, form_id, records.ENTERED, 1))


def train_form(workspace: Workspace, progress: Progress, form_id: int) -> dict[str, Any]:
    """Train a new version, and use it unless it is worse. Returns a `TrainingResult` as JSON."""
    progress(0, "Reading the records")
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id)
        last_change = cursors.latest(transaction, form_id).last_change
        last_erasure = changesets.latest_id(transaction, form_id, Act.ERASURE)
    if latest := _latest_if_nothing_is_new(workspace, form):
        in_use = models.versions(workspace, form_id).get(form.row.model_id or 0) == latest
        return vars(TrainingResult(latest.number, in_use, NOTHING_NEW, latest.utility))
    ids, history = records.load_with_ids(workspace, form_id, records.LEARNED_FROM)
    history = reading.with_all_read(workspace, history, stage(progress, 0, 0.02))
    history = _in_order_of_arrival(workspace, form_id, ids, history)
    rival = _rival(workspace, form)
    kept = len(ids) - _count_to_test_on(ids, rival)
    with encoders.stored_vectors(workspace, form):
        order_in_use = form.order if form.row.field_order else None
        learned = learn(history.take(np.arange(kept)), 0, stage(progress, 0.02, 0.95), list(Metric), order_in_use)
        wins, verdict = _judge(workspace, form, learned, history.take(np.arange(kept, len(ids))))

    progress(0.97, "Storing the model")
    past = PastAnswers.of(history.take(np.flatnonzero(np.isin(ids[:kept], _saved_by_people(workspace, form_id, ids)))))
    learned = replace(learned, experience=replace(learned.experience, past=past))
    settings = history.form.settings
    version = ModelVersion(
        kind=settings.model,
        records=kept,
        learned_to=max(ids[:kept], default=0),
        considered_to=max(ids, default=0),
        utility=learned.utility,
        verdict=verdict,
        last_change=last_change,
        form_revision=form.row.revision + (wins and learned.with_steps(form.form) is not form.form),  # see `_settle`
        encoder=settings.encoder,
    )
    files = _files(history.form, learned, ids)
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id)
        if changesets.latest_id(transaction, form_id, Act.ERASURE) != last_erasure:
            raise ConflictError("A record was erased during the training, so its result was thrown away. Train again.")
        model_id = stored.add(transaction, form_id, version, files)
        if learned.preferences:
            preferences.keep(transaction, learned.with_steps(history.form), form_id, model_id, learned.preferences)
        number = stored.versions(transaction, form_id)[model_id].number
        _settle(transaction, form, model_id if wins else None, learned)
    return vars(TrainingResult(number, wins, verdict, learned.utility))


def _saved_by_people(workspace: Workspace, form_id: int, ids: list[int]) -> list[int]:
    """Those that were entered or corrected here. Among a file's rows, five alike in a row are mostly chance."""
    with workspace.reading() as transaction:
        at_end = Cursor(last_id=max(ids, default=0))
        corrected = cursors.ids_since(transaction, form_id, at_end, records.LEARNED_FROM.arrivals, len(ids))
    return corrected + records.ids(workspace, form_id, records.ENTERED, len(ids))


def _files(form: Form, learned: Learned, ids: list[int]) -> dict[FileRole, bytes]:
    files = {FileRole.MODEL: AssistantState.from_learned(form, learned).to_bytes()}
    if trial := learned.trial:
        held_out = [ids[at] for at in trial.held_out]
        files[FileRole.TRIAL] = models.pack_trial(models.StoredTrial(trial.model, held_out, learned.trial_rankers))
    return files


def _key(form_id: int) -> str:
    return f"train:{form_id}"


def _rest_after(workspace: Workspace, job: Job) -> timedelta:
    """A training that always fails, as for lack of memory, must not keep the server busy."""
    failures = workspace.failed_runs[job.key]
    if job.state is State.FAILED:
        failures.add(job.run)
        return min(_SHORTEST_REST * (1 << min(len(failures) - 1, 10)), _LONGEST_REST)
    if job.state is State.DONE:
        failures.clear()
    return _LONGEST_REST if job.state is State.CANCELLED else timedelta(0)


def _in_order_of_arrival(workspace: Workspace, form_id: int, ids: list[int], history: Records) -> Records:
    """Entered records came after imported ones, in a known order. The order of a file's rows may mean anything."""
    is_entered = np.isin(ids, records.ids(workspace, form_id, records.ENTERED, len(ids)))
    if not ids or is_entered.mean() < _LEAST_ENTERED:
        return history
    return replace(
        history, sequence=np.where(is_entered, np.arange(len(ids)), -np.random.default_rng(0).permutation(len(ids)))
    )


def _is_as_asked(version: ModelVersion, form: StoredForm) -> bool:
    """A version of format 1 is not: it has no checks to tell sure answers by."""
    return (version.kind, version.encoder) == (form.form.settings.model, form.form.settings.encoder)


def _rival(workspace: Workspace, form: StoredForm) -> ModelVersion | None:
    """The version that a new one must match. There is none if it is young or damaged, or of another kind."""
    version = models.versions(workspace, form.id).get(form.row.model_id or 0)
    is_comparable = version and not version.is_young and _is_as_asked(version, form)
    return version if is_comparable and models.is_whole(workspace, form.row.model_id) else None


def _count_to_test_on(ids: list[int], rival: ModelVersion | None) -> int:
    """The later half of the records that the rival has not learned from."""
    unseen = sum(record_id > rival.learned_to for record_id in ids) if rival else 0
    return max(min((unseen + 1) // 2, MOST_TESTED_ON, len(ids) - FEWEST_TO_HOLD_OUT_FROM), 0)


def _count_since(workspace: Workspace, form_id: int, version: ModelVersion | None, most: int) -> int:
    """The records that were added, corrected or deleted since a version's training."""
    cursor = Cursor(version.considered_to, version.last_change) if version else Cursor()
    with workspace.reading() as transaction:
        return len(cursors.ids_since(transaction, form_id, cursor, records.LEARNED_FROM.arrivals, most))


def _latest_if_nothing_is_new(workspace: Workspace, form: StoredForm) -> ModelVersion | None:
    if not models.is_whole(workspace, form.row.model_id) or _could_read_meaning_now(workspace, form):
        return None
    *_, latest = models.versions(workspace, form.id).values()
    is_same_form = latest.form_revision == form.row.revision and _is_as_asked(latest, form)
    return latest if is_same_form and not _count_since(workspace, form.id, latest, 1) else None


def _could_read_meaning_now(workspace: Workspace, form: StoredForm) -> bool:
    """Whether the encoder has come to this machine since the form was trained without it."""
    if not form.form.settings.encoder or not encoders.could_help(form) or encoders.problem(form):
        return False
    return models.current(workspace, form).model.meaning is None


def _is_due(workspace: Workspace, form: StoredForm) -> bool:
    settings = form.form.settings
    versions = models.versions(workspace, form.id)
    if not models.is_whole(workspace, form.row.model_id):
        needed = _FEWEST_NEW if settings.retrain_after else FEWEST_TO_HOLD_OUT_FROM
        # With documents, a model of no records is there to be taught by the very first Save.
        is_due_at_once = settings.encoder or versions or form.form.document_fields
        return bool(is_due_at_once) or _count_since(workspace, form.id, None, needed) == needed
    *_, (latest_id, latest) = versions.items()
    is_upgrade = latest.encoder is None and latest.kind == settings.model
    if form.row.model_id == latest_id and not _is_as_asked(latest, form) and (settings.retrain_after or not is_upgrade):
        return True
    needed = min(settings.retrain_after, max(latest.records // 2, _FEWEST_NEW))  # a young form learns fastest
    if latest.is_young:
        needed = min(needed or FEWEST_TO_HOLD_OUT_FROM, FEWEST_TO_HOLD_OUT_FROM - latest.records)
    return 0 < needed == _count_since(workspace, form.id, latest, needed)


def _judge(workspace: Workspace, form: StoredForm, learned: Learned, recent: Records) -> tuple[bool, str]:
    if not len(recent):
        return True, "Accepted without a test, which takes a version of the same kind and new records."
    rival = models.current(workspace, form)
    rivals = (rival.model, rival.suggester.experience.rankers), (learned.model, learned.experience.rankers)
    with_all_steps = recent.form.with_typed_steps({*recent.form.typed_steps, *learned.experience.rankers.by_field})
    recent = replace(recent, form=with_all_steps)
    if not recent.form.step_fields:
        return True, "Accepted without a test, as no field has suggestions."
    order = rules.to_positions(recent.form, rules.mended(recent.form, form.order))
    old, new = (score(Replayer(model, recent, rankers).replay(order)) for model, rankers in rivals)
    figures = (
        f"it saves {new:.1%} of the effort, and the one before it {old:.1%}, on the {len(recent):,} latest records"
    )
    return new >= old, f"{'Accepted' if new >= old else 'Set aside'}: {figures}, which neither learned from."


def _settle(transaction: Transaction, form: StoredForm, winner: int | None, learned: Learned) -> None:
    """People work by habit, so only a form's first learned order applies by itself."""
    needed = {winner, form.row.model_id}
    if winner is not None:
        form = models.put_to_use(transaction, form, winner, learned.experience.rankers.by_field)
    if winner is not None and learned.trial:
        order = rules.mended(form.form, learned.order)
        if form.row.field_order:
            stored_forms.change(transaction, form.id, proposed_order=None if order == form.order else order)
        else:
            stored_forms.change(transaction, form.id, field_order=order)
    stored.delete(transaction, set(list(stored.versions(transaction, form.id))[:-KEPT_VERSIONS]) - needed)
