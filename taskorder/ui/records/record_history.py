"""A record's history in words: who did what, and what a coding run had filled in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from taskorder.changes.change import Act
from taskorder.changes.content import Arrival, Content, Origin
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.ui.records.answer_words import worded
from taskorder.workspace import Workspace, records
from taskorder.workspace.backlog import runs
from taskorder.workspace.backlog.runs import MachineAnswers
from taskorder.workspace.changesets import listing
from taskorder.workspace.changesets.reports import differences
from taskorder.workspace.forms import StoredForm

COLUMNS = ("When", "Who", "What", "Before", "After", "Source")
CODED_COLUMNS = ("Field", "Coded as", "Confidence", "Since then", "Run", "When")
_CODED = " (coded automatically)"
_VERBS = {
    Origin.IMPORTED: "Imported",
    Origin.GIVEN: "Changed",
    Origin.PASSED: "Accepted the form's answer to",
    Origin.CODED: "Coded automatically:",
    Origin.DERIVED: "The form's rules set",
}


def rows(workspace: Workspace, form: StoredForm, record_id: int) -> list[list[object]]:
    """Return the table under `COLUMNS`, oldest first."""
    _, versions = records.with_versions(workspace, form.id, record_id)
    changesets = listing.with_ids(workspace, {version.changeset_id for version in versions})
    coded = runs.latest(workspace, [record_id]).get(record_id)
    found: list[list[object]] = []
    for old, new in pairwise([None, *versions]):
        assert new
        changeset = changesets[new.changeset_id]
        is_after_the_run = coded and coded.run.id < changeset.id and changeset.act is Act.SAVE
        waiting = {at: own.answer for at, own in coded.answers.items()} if coded and is_after_the_run else {}
        events = (
            _events(form.form, old.content, new.content, changeset.act, waiting)
            if old
            else [[_beginning(form.form, new.content), "", ""]]
        )
        found += [[new.saved_at, new.author or "", *event, listing.source_of(changeset)] for event in events]
    return found


def coded_rows(form: Form, content: Content, coded: Sequence[MachineAnswers]) -> Iterator[list[object]]:
    """Yield the table under `CODED_COLUMNS`, the latest run first."""
    for run, answers in reversed(coded):
        named = str(run.id) + f", by {run.author}" * bool(run.author) + " (undone)" * run.is_undone
        for field_id, (machine, confidence) in answers.items():
            field, standing = form.fields[field_id], content.answer(field_id)
            if (standing is None and content.is_waiting) or content.origin(field_id) is Origin.CODED:
                since = "Not looked at"
            elif field.same(machine, standing):
                since = "Confirmed"
            else:
                since = "Taken out" if standing is None else f"Corrected to {worded(field, standing)}"
            yield [field.title, worded(field, machine), confidence, since, named, run.made_at]


def _events(form: Form, old: Content, new: Content, act: Act, waiting: Mapping[int, Answer]) -> list[list[str]]:
    """`waiting` has the answers that a run coded. No version has them while the record is in the queue."""
    events = [["Deleted" if new.deleted else "Undeleted", "", ""]] if old.deleted != new.deleted else []
    changed = differences(form, old, new)
    for field, before, after in changed:
        verb = "Changed back" if act is Act.UNDO else _VERBS[new.origin(field.id)]
        was_coded = old.origin(field.id) is Origin.CODED
        if before is None and field.id in waiting:
            before, was_coded = waiting[field.id], True
        if was_coded and new.origin(field.id) in (Origin.GIVEN, Origin.PASSED):
            verb = "Confirmed" if field.same(before, after) else "Corrected"
        events.append([f"{verb} {field.title}", worded(field, before) + _CODED * was_coded, worded(field, after)])
    if looked_at := set(old.coded) - set(new.coded) - {field.id for field, _, _ in changed}:
        events.append([f"Confirmed {_titles(form, looked_at)}", "", ""])
    if old.is_finished != new.is_finished:
        events.append(["Finished" if new.is_finished else "Back in the queue", "", ""])
    return events or [["Kept its answers" if act in (Act.KEEP, Act.RULING) else "No answer changed", "", ""]]


def _beginning(form: Form, first: Content) -> str:
    if first.coded:
        return f"Coded automatically: {_titles(form, first.coded)}"
    if passed := [field_id for field_id, stamp in first.stamps.items() if stamp.origin is Origin.PASSED]:
        return f"Entered, accepting the form's answers to {_titles(form, passed)}"
    return {Arrival.ENTERED: "Entered", Arrival.UNFINISHED: "Queued"}.get(first.arrival, "Imported")


def _titles(form: Form, field_ids: Collection[int]) -> str:
    return ", ".join(field.title for field in form.fields if field.id in field_ids)
