"""What coding runs filled in, and what has become of it. A correction counts against its run for good."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.changes.changeset import Changeset, ChangesetState
from taskorder.changes.content import Origin, Turn
from taskorder.errors import counted
from taskorder.forms.form import Form
from taskorder.store import changesets, cursors, history
from taskorder.store import records as stored_records
from taskorder.store.checks import codings
from taskorder.store.checks.codings import CodedAnswer
from taskorder.suggesting.backlog import judging, reports
from taskorder.suggesting.backlog.evidence import Filled
from taskorder.workspace import Workspace, forms, models

_PIECE_RECORDS = 2_000


class MachineAnswers(NamedTuple):
    """What one run filled into one record, by field id."""

    run: Changeset
    answers: dict[int, CodedAnswer]


@dataclass(frozen=True)
class Aftermath:
    filled: Filled
    seen: int
    """The answers that a person has had before them since, or that the outside has replaced."""
    corrected: Counter[int]
    """By field id, those among them that are now another."""


def of_records(workspace: Workspace, record_ids: Collection[int]) -> dict[int, list[MachineAnswers]]:
    """Return each coded record's runs, oldest first, with those that were undone."""
    with workspace.reading() as transaction:
        found = codings.of_records(transaction, record_ids)
        runs = changesets.with_ids(transaction, {coding.run_id for own in found.values() for coding in own})
    return {at: [MachineAnswers(runs[run_id], answers) for run_id, answers in own] for at, own in found.items()}


def latest(workspace: Workspace, record_ids: Collection[int]) -> dict[int, MachineAnswers]:
    """Return each record's latest run, which took the place of any earlier one. An undone one counts only if alone.

    People may have confirmed its answers before that.
    """
    found = of_records(workspace, record_ids)
    return {at: max(own, key=lambda coded: (not coded.run.is_undone, coded.run.id)) for at, own in found.items()}


def aftermath(workspace: Workspace, run: Changeset) -> Aftermath:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, run.form_id)
        edition = (form.row.revision, run.counts.total(), *cursors.latest(transaction, run.form_id))
    return workspace.cache.get((aftermath, run.id), lambda: _aftermath(workspace, run), edition)


def since(form: Form, run: Changeset, found: Aftermath) -> str:
    """Say in words what people have made of a run's answers."""
    filled, corrected = found.filled.total(), found.corrected.total()
    if not found.seen:
        return "Nobody has looked at its answers yet."
    words = f"People have since seen {found.seen:,} of its {counted(filled, 'answer')}, and corrected {corrected:,}"
    if not corrected:
        return f"{words}."
    by_field = ", ".join(f"{form.fields[at].title} {count:,}" for at, count in found.corrected.most_common())
    among_seen = f"That leaves {reports.percent(1 - corrected / found.seen)} right among those that they saw."
    missed = f" The run has missed its {100 * (run.details.precision or 0):g}%." * has_missed(run, found)
    return f"{words}: {by_field}. {among_seen}{missed}"


def has_missed(run: Changeset, found: Aftermath) -> bool:
    return round(found.corrected.total() - (1 - (run.details.precision or 0)) * found.filled.total(), 6) > 0


def report(workspace: Workspace, run_id: int) -> str:
    with workspace.reading() as transaction:
        run = changesets.with_ids(transaction, [run_id])[run_id]
        form = forms.load(workspace, transaction, run.form_id).form
    found = aftermath(workspace, run)
    by_whom = f" by {run.author}" if run.author else ""
    state = {ChangesetState.DONE: "", ChangesetState.APPLYING: " It is not complete."}.get(run.state, " It was undone.")
    afterwards = [f"The run was started{by_whom} on {run.made_at:%d %b %Y at %H:%M} UTC, as change {run.id}.{state}"]
    afterwards.append(since(form, run, found))
    if run.details.evidence is None:
        unvouched = f"Filled in {counted(found.filled.total(), 'answer')} of “{form.name}”. No sample vouched for them."
        return "\n\n".join([unvouched, *afterwards]) + "\n"
    return "\n".join(reports.as_text(form, run.details.evidence, found.filled, afterwards)) + "\n"


def _aftermath(workspace: Workspace, run: Changeset) -> Aftermath:
    form = forms.get(workspace, run.form_id)
    suggester = models.current(workspace, form).suggester
    filled: Filled = Counter()
    corrected: Counter[int] = Counter()
    seen = after_id = 0
    with workspace.reading() as transaction:
        while record_ids := history.touched_by(transaction, run.id, after_id, _PIECE_RECORDS):
            after_id = record_ids[-1]
            coded = codings.of_records(transaction, record_ids)
            for record in stored_records.with_ids(transaction, run.form_id, coded):
                content = record.content
                own = (coding.answers for coding in coded[record.id] if coding.run_id == run.id)
                for field_id, (machine, _) in next(own, {}).items():
                    filled[field_id, bool(machine)] += 1
                    is_open = content.answer(field_id) is None and content.pending.turn is not Turn.OVER
                    if not is_open and content.origin(field_id) is not Origin.CODED:
                        seen += 1
                        field = form.form.fields[field_id]
                        corrected[field_id] += not judging.is_same(suggester, field, machine, content.answer(field_id))
    return Aftermath(filled, seen, +corrected)
