"""A form's pairwise preferences, Ω. Training leaves them ready; other costs, weights or repeats need a job."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, product
from typing import Any

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.models.registry import FEWEST_TO_HOLD_OUT_FROM
from taskorder.ordering.entropy import Entropies
from taskorder.ordering.preferences import Preferences, by_replay, usual_repeats
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress
from taskorder.scoring.metrics import Metric
from taskorder.scoring.replay import Replayer
from taskorder.store import cursors
from taskorder.store.cursors import Cursor
from taskorder.store.database import Transaction
from taskorder.team.job import Job
from taskorder.training import MOST_TYPED_REPLAYED, NOTHING_TO_SUGGEST
from taskorder.workspace import Workspace, cached, forms, jobs, models, records
from taskorder.workspace.documents import texts
from taskorder.workspace.forms import StoredForm

_SAMPLE = 20_000
_EVERY_ID = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Evidence:
    """What orders are judged by."""

    held_out: Records
    trial: models.StoredTrial
    sample: Records
    """The latest records, held out or not."""
    revised: list[tuple[int, int]]
    """The ids and versions of the held-out records that were corrected or deleted since training."""
    replays: dict[tuple[int, ...] | None, tuple[Floats, Floats]] = field(default_factory=dict)
    """By order, the effort that each record saved and could have saved."""

    @cached_property
    def replayer(self) -> Replayer:
        return Replayer(self.trial.model, self.held_out, self.trial.rankers, MOST_TYPED_REPLAYED)

    @cached_property
    def entropies(self) -> Entropies:
        return Entropies.of(self.sample)


def evidence(workspace: Workspace, form: StoredForm) -> Evidence:
    version = models.versions(workspace, form.id).get(form.row.model_id or 0)
    if form.row.model_id is None or version is None or version.is_young:
        raise InputError(f"Comparing orders needs {FEWEST_TO_HOLD_OUT_FROM} records. Enter or import some more.")
    if not form.form.step_fields:
        raise InputError(NOTHING_TO_SUGGEST)
    with workspace.reading() as transaction:
        last_change = cursors.latest(transaction, form.id).last_change
    return _evidence(workspace, form.id, form.row.revision, form.row.model_id, last_change)


def setting(workspace: Workspace, form: StoredForm, judged_by: Evidence) -> str:
    """What a quick trial rests on, and whether the form's records have moved on from there."""
    version = models.versions(workspace, form.id)[form.row.model_id or 0]
    trained_at = Cursor(version.considered_to, version.last_change)
    with workspace.reading() as transaction:
        is_behind = cursors.ids_since(transaction, form.id, trained_at, records.LEARNED_FROM.arrivals, 1)
    said = f"From a quick trial on {len(judged_by.held_out):,} past records, whose answers the model was not shown."
    return f"{said} Its model is older than the latest records, until the next training." if is_behind else said


@dataclass(frozen=True)
class Pairing:
    """How two fields' commonest values go together. A name of None is the answer "none"."""

    rows: list[str | None]
    columns: list[str | None]
    shares: list[list[float]]
    """Of the records with the row's value, the share that have the column's."""
    counts: list[int]
    """Those records, for each row."""


def pairing(sample: Records, first: Field, second: Field, most: int = 10) -> Pairing:
    cells = zip(sample.columns[first.id], sample.columns[second.id], strict=True)
    both = [(_values_in(one), _values_in(other)) for one, other in cells if one is not None and other is not None]
    rows, columns = (Counter(chain.from_iterable(pair[side] for pair in both)).most_common(most) for side in (0, 1))
    together = Counter(chain.from_iterable(product(*pair) for pair in both))
    return Pairing(
        [_caption(first, value) for value, _ in rows],
        [_caption(second, value) for value, _ in columns],
        [[together[row, column] / count for column, _ in columns] for row, count in rows],
        [count for _, count in rows],
    )


def ensure(workspace: Workspace, form: StoredForm, thorough: bool = False, again: bool = False) -> Job:
    """Its result is for `from_json`. `thorough` replays five times as many orders, which lessens the noise."""
    revised = evidence(workspace, form).revised
    key = job_key("thorough-omega" if thorough else "omega", form.form, form.id, form.row.model_id, *revised)
    return jobs.ensure(workspace, key, estimate, again=again, form_id=form.id, factor=5 if thorough else 1)


def estimate(workspace: Workspace, progress: Progress, form_id: int, factor: int) -> dict[str, Any]:
    replayer = evidence(workspace, forms.get(workspace, form_id)).replayer
    return _to_json(by_replay(replayer, list(Metric), factor * usual_repeats(len(replayer)), 0, progress))


def keep(
    transaction: Transaction, form: Form, form_id: int, model_id: int, found: Mapping[Metric, Preferences]
) -> None:
    jobs.put(transaction, job_key("omega", form, form_id, model_id), _to_json(found))


def from_json(result: Mapping[str, Any]) -> dict[Metric, Preferences]:
    return {Metric(name): Preferences(np.array(omega), np.array(errors)) for name, (omega, errors) in result.items()}


def job_key(what: str, form: Form, form_id: int, model_id: int | None, *more: object) -> str:
    """It changes with every setting that changes a replay's score."""
    settings = form.settings
    fields = [
        (
            each.id,
            float(each.effort_weight),
            each.choices.parent,
            sorted(each.choices.withheld - each.choices.merged.keys()),
            len(each.choices.merged),
        )
        for each in form.step_fields
    ]
    scored_by = [fields, float(settings.addition_cost), float(settings.deletion_cost), settings.ticking, *more]
    return f"{what}:{form_id}:{model_id}:{hashlib.sha256(json.dumps(scored_by).encode()).hexdigest()[:16]}"


def _values_in(answer: Answer) -> tuple[int | str | None, ...]:
    return ((answer.strip() or None,) if isinstance(answer, str) else answer) or (None,)


def _caption(field: Field, value: int | str | None) -> str | None:
    return field.choices.caption(value) if isinstance(value, int) else value


def _to_json(found: Mapping[Metric, Preferences]) -> dict[str, Any]:
    return {metric: [each.omega.tolist(), each.errors.tolist()] for metric, each in found.items()}


@cached
def _evidence(workspace: Workspace, form_id: int, revision: int, model_id: int, last_change: int) -> Evidence:
    if (trial := models.trial_of(workspace, model_id)) is None:
        raise InputError(
            "The model that orders are tried with is damaged. A new one is trained by itself, so come back later."
        )
    page = records.with_ids(workspace, form_id, trial.held_out)
    held_out = Records.from_rows(
        page.records.form, [row.content.learnable for row in page.rows if row.content.is_in_use]
    )
    if not len(held_out):
        raise InputError("The records that orders are tried on have been deleted. Train the form again, under Forms.")
    trained_at = Cursor(_EVERY_ID, models.versions(workspace, form_id)[model_id].last_change)
    with workspace.reading() as transaction:
        changed = set(cursors.ids_since(transaction, form_id, trained_at, records.LEARNED_FROM.arrivals, _EVERY_ID))
        held_out = texts.in_records(transaction, held_out)
    revised = [(row.id, row.number) for row in page.rows if row.id in changed]
    sample = records.newest(workspace, form_id, records.LEARNED_FROM, _SAMPLE).records
    return Evidence(held_out, trial, sample, revised)
