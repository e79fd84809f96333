"""What a file did to a form's records, or would do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Count
from taskorder.changes.content import Content, Turn
from taskorder.errors import counted, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.store import keys
from taskorder.workspace.changesets import deciding
from taskorder.workspace.changesets.deciding import Outcome

MOST_EXAMPLES = 200


class Difference(NamedTuple):
    field: Field
    before: Answer
    after: Answer


def differences(form: Form, old: Content, new: Content) -> list[Difference]:
    pairs = (Difference(own, old.answer(own.id), new.answer(own.id)) for own in form.fields)
    return [pair for pair in pairs if not pair.field.same(pair.before, pair.after)]


@dataclass
class ImportReport:
    form: Form
    act: Act
    rows: int = 0
    added: int = 0
    """To the records or, for a file for the queue, to that."""
    changed: int = 0
    conflicts: int = 0
    repeats: int = 0
    """How many rows have no id, and are just like a record."""
    examples: list[tuple[str, Difference]] = field(default_factory=list)
    """The first changes, each with its record's id as the file has it."""
    reading_notes: list[str] = field(default_factory=list)
    _findings: dict[str, Counter[str]] = field(default_factory=dict)
    """For each sentence, the fields that it is true of, with how often."""
    _queued_before: int = 0

    @property
    def left(self) -> int:
        return self.rows - self.added - self.changed

    @property
    def notes(self) -> list[str]:
        notes = [*self.reading_notes]
        notes += [
            f"{finding}: {counted(uses.total(), 'answer')} in {quoted(uses)}."
            for finding, uses in self._findings.items()
        ]
        if self._queued_before:
            notes.append(f"Left, as the queue has or has had the same id: {counted(self._queued_before, 'row')}.")
        if self.act is Act.QUEUE_FILE and (complete := self.left - self._queued_before):
            notes.append(f"Left, as the record with that id lacks nothing or is deleted: {counted(complete, 'row')}.")
        return notes

    def summary(self, place: str) -> str:
        sentences = [f"Added {counted(self.added, 'record')} to {place}."]
        if self.changed or self.left:
            sentences.append(f"Changed {self.changed:,}, and left {self.left:,}.")
        if self.conflicts:
            sentences.append(f"Conflicts with answers given here: {self.conflicts:,}. Settle them under Forms → Files.")
        return " ".join(sentences)

    def count_in(self, outcomes: Iterable[Outcome]) -> None:
        outcomes = list(outcomes)
        counts = deciding.counts_of(self.act, outcomes)
        self.added += counts[Count.ADDED if self.act is Act.FILE else Count.QUEUED]
        self.changed += counts[Count.CHANGED]
        for outcome in outcomes:
            self._note_findings(outcome)
            if (before := outcome.before) is None:
                continue
            self.conflicts += len(outcome.conflicts)
            self._queued_before += self.act is Act.QUEUE_FILE and before.content.pending.turn is not Turn.NEVER_QUEUED
            if self.act is Act.FILE and len(self.examples) < MOST_EXAMPLES and outcome.is_changed:
                written = keys.id_of(self.form, before.content.answers)
                self.examples += [(written, found) for found in differences(self.form, before.content, outcome.content)]

    def new_records(self, changeset: Changeset, changes: Iterable[Change]) -> Iterator[Content]:
        """Yield what each row makes as a new record, and count it in."""
        for change in changes:
            outcome = deciding.outcome_of(self.form, changeset, change, None)
            self.added += 1
            self._note_findings(outcome)
            yield outcome.content

    def _note_findings(self, outcome: Outcome) -> None:
        for field_id in outcome.overruled:
            is_calculated = (
                self.form.fields[field_id].logic.calculation and outcome.content.answer(field_id) is not None
            )
            self._find(
                "Replaced by the form's calculation" if is_calculated else "Cleared, as they no longer apply", field_id
            )
        for field_id in outcome.problems:
            self._find("Kept in updated records, though the form would refuse them", field_id)

    def _find(self, finding: str, field_id: int) -> None:
        self._findings.setdefault(finding, Counter())[self.form.fields[field_id].name] += 1
