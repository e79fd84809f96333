"""What a commit would make of each change. This only reads, so no check of a form runs under the write lock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from taskorder.changes.applying import applied
from taskorder.changes.change import FILES, FROM_OUTSIDE, QUEUEING, Act, Change
from taskorder.changes.changeset import Changeset, Count
from taskorder.changes.content import Arrival, Content, Pending
from taskorder.changes.merging import Merged, merge
from taskorder.changes.record import Record
from taskorder.errors import ConflictError, InputError, OutdatedError, TaskorderError, quoted
from taskorder.forms import conformity
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in, unknown_document
from taskorder.store import history, keys
from taskorder.store import records as stored
from taskorder.store.database import Transaction
from taskorder.store.documents import files
from taskorder.store.writing import Place

_NO_RECORD = Content(answers=(), arrival=Arrival.UNFINISHED)


@dataclass(kw_only=True, slots=True)
class Outcome:
    """What became of one change."""

    change: Change | None
    before: Record | None
    content: Content
    """The record afterwards. If the change is refused, it is as it was."""
    refusal: TaskorderError | None = None
    overruled: dict[int, Answer] = field(default_factory=dict)
    problems: dict[int, str] = field(default_factory=dict)
    """What a file's row gets wrong. It is history, so it is stored all the same."""
    claimed_key: int | None = None
    """Of an id that the record did not have, and that must still be free when it is stored."""
    is_stored: bool = True
    """False where there is nothing to remember."""
    place: Place | None = None

    @property
    def stored_place(self) -> Place:
        """Where the record stands after a commit that took the change."""
        assert self.place
        return self.place

    @property
    def is_added(self) -> bool:
        return self.content.is_finished and not (self.before and self.before.content.is_finished)

    @property
    def is_changed(self) -> bool:
        return self.before is not None and not self.is_added and not self.content.is_same_version(self.before.content)

    @property
    def conflicts(self) -> list[int]:
        """The ids of the fields in which the change meets another answer from here."""
        return sorted(self.content.pending.conflicts.intersection(self.change.answers)) if self.change else []

    def refuse(self, refusal: TaskorderError) -> None:
        self.refusal = refusal
        self.content = self.before.content if self.before else _NO_RECORD
        self.claimed_key = None
        self.is_stored = False


def decide(transaction: Transaction, form: Form, changeset: Changeset, changes: Sequence[Change]) -> list[Outcome]:
    """No two of the changes may be for one record."""
    outcomes = []
    for change, before in zip(changes, _records_of(transaction, form, changeset, changes), strict=True):
        outcomes.append(outcome := outcome_of(form, changeset, change, before))
        if outcome.is_stored and before and outcome.content == before.content:
            outcome.is_stored = _is_worth_logging(transaction, changeset.act, change, before)
    refuse_taken_ids(transaction, form, changeset.form_id, outcomes)
    _refuse_unknown_documents(transaction, form, outcomes)
    return outcomes


def outcome_of(form: Form, changeset: Changeset, change: Change, before: Record | None) -> Outcome:
    act = changeset.act
    earlier = before.content if before else None
    content, logged, overruled = applied(form, earlier, _timed(form, act, change, earlier), act, changeset.id)
    outcome = Outcome(change=logged, before=before, content=content, overruled=overruled)
    if refusal := _unseen(form, act, change, before):
        outcome.refuse(refusal)
    elif act in FILES:
        is_checked = before and form.has_consequences
        outcome.problems = _problems(form, act, outcome) if is_checked else {}
    elif objections := [*_strays(form, act, change, overruled), *_problems(form, act, outcome).values()]:
        outcome.refuse(InputError(" ".join(objections)))
    return outcome


def _timed(form: Form, act: Act, change: Change, before: Content | None) -> Change:
    """Add the clock's readings to a change that finishes a record. They are logged, so that an undo keeps them."""
    if act not in (Act.SAVE, Act.POST) or not form.has_logic or (before and before.is_finished):
        return change
    readings = conformity.clock_readings(form, {**(before.current(form) if before else {}), **change.answers})
    return replace(change, answers={**change.answers, **readings}) if readings else change


def refuse_taken_ids(transaction: Transaction, form: Form, form_id: int, outcomes: Sequence[Outcome]) -> None:
    """Refuse each change that would give its record the id of another one."""
    claims = {}
    for outcome in outcomes:
        earlier = outcome.before.content if outcome.before else None
        written = "" if outcome.content.deleted else keys.id_of(form, outcome.content.answers)
        if written and (earlier is None or earlier.deleted or keys.id_of(form, earlier.answers) != written):
            key = keys.id_key(form_id, written)
            if key in claims:
                outcome.refuse(ConflictError(f'Two records would get the id "{written}". Give one another id.'))
            else:
                outcome.claimed_key = key
                claims[key] = (outcome, written)
    for key, (holder, *_) in stored.with_keys(transaction, form_id, claims).items():
        outcome, written = claims[key]
        if not holder.content.deleted:
            outcome.refuse(ConflictError(id_notice(holder, written)))


def _refuse_unknown_documents(transaction: Transaction, form: Form, outcomes: Sequence[Outcome]) -> None:
    for document in form.document_fields:
        new = [
            (outcome, digest_in(answer) or "")
            for outcome in outcomes
            if (answer := outcome.content.answer(document.id))
            and answer != (outcome.before.content if outcome.before else _NO_RECORD).answer(document.id)
        ]
        known = files.states(transaction, {digest for _, digest in new})
        for outcome in (outcome for outcome, digest in new if digest not in known):
            outcome.refuse(unknown_document(document.name))


def id_notice(holder: Record, written: str) -> str:
    if holder.content.is_finished:
        return (
            f'Record {holder.id} has the id "{written}" already. Give another id, or change that record. '
            "If two records may share it, a lead can make this field a text."
        )
    return (
        f'A record with the id "{written}" is in the queue already. Give another id, or take that one from the queue.'
    )


def deletion_notice(record: Record) -> str:
    return f"{record.author or 'Someone'} deleted record {record.id}. Bring it back from Deleted on the Records page."


def counts_of(act: Act, outcomes: Sequence[Outcome]) -> Counter[Count]:
    added = changed = queued = finished = conflicts = 0
    is_queueing = act in QUEUEING
    for outcome in outcomes:
        content = outcome.content
        earlier = outcome.before.content if outcome.before else _NO_RECORD
        if outcome.is_added:
            added += 1
        elif outcome.is_changed:
            changed += not (is_queueing and content.is_waiting)
        if content.pending != earlier.pending or content.deleted != earlier.deleted:
            queued += content.is_waiting and not earlier.is_waiting
            finished += earlier.is_waiting and not content.is_waiting
            conflicts += len(content.pending.conflicts - _still_the_same(earlier.pending, content.pending))
    counts = {Count.ADDED: added, Count.CHANGED: changed, Count.QUEUED: queued, Count.FINISHED: finished}
    return +Counter(counts | {Count.CONFLICTS: conflicts, Count.ANSWERS: _count_answers(act, outcomes)})


def _still_the_same(before: Pending, after: Pending) -> set[int]:
    return {field_id for field_id in before.conflicts if before.outside[field_id] == after.outside.get(field_id)}


def _count_answers(act: Act, outcomes: Sequence[Outcome]) -> int:
    """A review has dealt with those that it turned down, too."""
    changes = [outcome.change for outcome in outcomes if outcome.change] if act in (Act.CODING, Act.REVIEW) else []
    return sum(len(change.answers) + (act is Act.REVIEW) * len(change.held_back) for change in changes)


def _records_of(
    transaction: Transaction, form: Form, changeset: Changeset, changes: Sequence[Change]
) -> list[Record | None]:
    form_id = changeset.form_id
    id_field = form.id_field if changeset.act in FROM_OUTSIDE else None
    written = [str(change.answers.get(id_field.id) or "").strip() if id_field else "" for change in changes]
    wanted = [keys.id_key(form_id, own) if own else None for own in written]
    by_key = stored.with_keys(transaction, form_id, [key for key in wanted if key is not None])
    numbered = stored.with_ids(transaction, form_id, [change.record_id for change in changes if change.record_id])
    by_id = {record.id: record for record in numbered if record.content.arrival is not Arrival.ERASED}
    return [
        by_key[key][0] if key in by_key else by_id.get(change.record_id or 0)
        for change, key in zip(changes, wanted, strict=True)
    ]


def _unseen(form: Form, act: Act, change: Change, before: Record | None) -> TaskorderError | None:
    """Return the refusal of a change whose source has missed something that happened to the record."""
    if change.version is not None and (before is None or before.number != change.version):
        who = before.author if before else None
        return OutdatedError(f"{who or 'Someone'} changed this record meanwhile. Look at it again first.")
    if before is None:
        return ConflictError("This record has moved on or was erased. Look again.") if change.record_id else None
    if before.content.deleted and act not in FILES | QUEUEING | {Act.DELETION, Act.UNDELETION}:
        return ConflictError(deletion_notice(before))
    disputed = [
        field.title
        for field in (form.fields[field_id] for field_id in change.seen)
        if Merged.CONFLICT
        is merge(
            field,
            seen=change.seen[field.id],
            standing=before.content.answer(field.id),
            incoming=change.answers[field.id],
        )
    ]
    return ConflictError(conflict_notice(disputed)) if disputed else None


def conflict_notice(titles: Sequence[str]) -> str:
    return f"{quoted(titles)} got another answer elsewhere meanwhile. Choose which to keep, then save."


def _problems(form: Form, act: Act, outcome: Outcome) -> dict[int, str]:
    """A person who finishes a record answers for all of it. Any other change answers only for what it brings."""
    content = outcome.content
    # A queue row was never held to the form, so whatever finishes its record brings all of its answers.
    earlier = outcome.before.content if outcome.before and not outcome.is_added else _NO_RECORD
    is_finishing = act in (Act.SAVE, Act.POST) and outcome.change and outcome.change.finishes
    is_for_a_person_to_mend = act in QUEUEING and not content.is_finished
    if is_for_a_person_to_mend or (content.answers == earlier.answers and not is_finishing):
        return {}
    before = None if is_finishing else earlier.current(form)
    return conformity.problems(form, content.current(form), before, is_finished=content.is_finished)


def _strays(form: Form, act: Act, change: Change, overruled: dict[int, Answer]) -> list[str]:
    """Only the Fill page shows that an answer is set aside. Anywhere else, it would be lost unseen."""
    fields = (form.fields[at] for at in overruled if form.fields[at].same(change.answers.get(at), overruled[at]))
    names = [field.name for field in fields if not field.logic.calculation and act is not Act.SAVE]
    return [f"{quoted(names)} does not apply, given the other answers. Leave it out, or change those."] if names else []


def _is_worth_logging(transaction: Transaction, act: Act, change: Change, record: Record) -> bool:
    """Tell whether to remember a change that does nothing now. It would count if an earlier one were undone.

    A sync sends every record each day, so the log must not grow with its calls.
    """
    if act is Act.PUT:
        return not history.repeats_an_idle_put(transaction, record, change)
    return act in FILES or act is Act.CODING or (act is Act.QUEUE_POST and not record.content.is_finished)
