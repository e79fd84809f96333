"""A form's changesets, and what the page and the command line say about each."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from taskorder.changes.change import FILES, Act
from taskorder.changes.changeset import Changeset, ChangesetState, Count
from taskorder.errors import counted, quoted
from taskorder.forms.form import Form
from taskorder.store import changesets, history, keys
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets.reports import differences

LISTED_ACTS = frozenset(Act) - {Act.UNDO}

_ON_ONE_RECORD = {
    Act.SAVE: "Saved",
    Act.POST: "Added over the API:",
    Act.PUT: "Put over the API:",
    Act.RULING: "Settled a disagreement on",
    Act.DELETION: "Deleted",
    Act.UNDELETION: "Brought back",
}
_SOURCES = {
    **dict.fromkeys((Act.POST, Act.PUT, Act.QUEUE_POST), "API"),
    **dict.fromkeys((Act.KEEP, Act.TAKE), "A settled conflict"),
    **dict.fromkeys((Act.DELETION, Act.UNDELETION), "Records page"),
    Act.SAVE: "Fill page",
    Act.CODING: "Coding the queue",
    Act.REVIEW: "Review in bulk",
    Act.RULING: "A settled disagreement",
    Act.UNDO: "Undo",
}
_WAYS_ON = {
    **dict.fromkeys(FILES, "import the file again, or undo it"),
    Act.CODING: "code the queue again, or undo it",
    Act.ERASURE: "finish it",
}


@dataclass(frozen=True)
class Listed:
    changeset: Changeset
    summary: str

    @property
    def can_be_undone(self) -> bool:
        return self.changeset.state is not ChangesetState.UNDONE and self.changeset.act is not Act.ERASURE

    @property
    def is_a_cut_off_erasure(self) -> bool:
        return self.changeset.act is Act.ERASURE and self.changeset.state is ChangesetState.APPLYING

    @property
    def remark(self) -> str:
        """What there is to say about its state. Mostly nothing."""
        changeset = self.changeset
        if changeset.state is ChangesetState.UNDONE:
            return f"Undone. {changeset.details.undo_report}".strip()
        if changeset.state is ChangesetState.UNDOING:
            return "Half undone. If nobody is undoing it now, that was cut off: undo it again to finish."
        if changeset.state is ChangesetState.APPLYING:
            return f"Not complete. If it is no longer running, it was cut off: {_WAYS_ON[changeset.act]}."
        return ""


def newest(
    workspace: Workspace,
    form_id: int,
    acts: Collection[Act] = LISTED_ACTS,
    *,
    most: int,
    offset: int = 0,
    author: str | None = None,
) -> list[Listed]:
    """List the changesets that did something, newest first. With an `author`, only theirs."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        found = changesets.listed(transaction, form_id, acts, author=author, most=most, offset=offset)
        subjects = {own.id: _subject(transaction, form, own) for own in found if own.act in _ON_ONE_RECORD}
    return [Listed(changeset, _summary(form, changeset, subjects.get(changeset.id, ""))) for changeset in found]


def with_ids(workspace: Workspace, ids: Collection[int]) -> dict[int, Changeset]:
    with workspace.reading() as transaction:
        return changesets.with_ids(transaction, ids)


def authors(workspace: Workspace, form_id: int) -> list[str]:
    """List everyone who has changed the form's records, whether or not they still have an account."""
    with workspace.reading() as transaction:
        return sorted(changesets.authors(transaction, form_id), key=str.casefold)


def source_of(changeset: Changeset) -> str:
    """Name in a word or two where a version came from."""
    source = changeset.details.file_name or _SOURCES.get(changeset.act, "")
    return f"{source} (undone)".strip() if changeset.is_undone else source


def _subject(transaction: Transaction, form: Form, changeset: Changeset) -> str:
    """Name the one record of a changeset, and the fields that it changed there."""
    ids = history.touched_by(transaction, changeset.id, 0, 1)
    for versions in history.versions(transaction, stored_records.with_ids(transaction, changeset.form_id, ids)):
        steps = ((old, new) for old, new in pairwise(versions) if new.changeset_id == changeset.id)
        changed = [own.field.title for old, new in steps for own in differences(form, old.content, new.content)]
        written = keys.id_of(form, versions[-1].content.answers)
        return f"record {ids[0]}" + f" ({written})" * bool(written) + f", changing {quoted(changed, 4)}" * bool(changed)
    return "an erased record"


def _summary(form: Form, changeset: Changeset, subject: str) -> str:
    act = changeset.act
    details = changeset.details
    counts = changeset.counts
    conflicts = f", {counted(counts[Count.CONFLICTS], 'conflict')}" if counts[Count.CONFLICTS] else ""
    if act in _ON_ONE_RECORD:
        return f"{_ON_ONE_RECORD[act]} {subject}{conflicts}"
    if act is Act.FILE:
        changed = f", {counts[Count.CHANGED]:,} changed" if counts[Count.CHANGED] else ""
        return f"Imported {details.file_name}: {counted(counts[Count.ADDED], 'record')} added{changed}{conflicts}"
    if act in (Act.QUEUE_FILE, Act.QUEUE_POST):
        source = f"from {details.file_name}" if details.file_name else "over the API"
        return f"Queued {counted(counts[Count.QUEUED], 'record')} {source}"
    answers = counted(counts[Count.ANSWERS], "answer")
    finished = counts[Count.FINISHED]
    if act is Act.CODING:
        unseen = f", and saved {counted(finished, 'record')} with no one looking" if finished else ""
        return f"Coded {answers} in the queue at {100 * (details.precision or 0):g}%{unseen}"
    if act is Act.REVIEW:
        subject = "" if details.field_id is None else f" to “{form.fields[details.field_id].title}”"
        return f"Reviewed {answers}{subject} in bulk" + (
            f", which finished {counted(finished, 'record')}" * bool(finished)
        )
    records = counted(counts[Count.CHANGED], "record")
    if act is Act.ERASURE:
        return f"Erased {records} for good"
    return f"Settled conflicts in {records} for the {'imported answers' if act is Act.TAKE else 'answers given here'}"
