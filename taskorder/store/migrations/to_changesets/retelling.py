"""One record's versions, clashes and queued row, retold as a log of changes.

Every version keeps its number, answers, author and time. What was undone keeps its version, and is not logged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from taskorder.store.migrations.to_changesets import tables
from taskorder.store.migrations.to_changesets.form import Answer, Answers, by_number, stated
from taskorder.store.migrations.to_changesets.ledger import File, Ledger
from taskorder.store.migrations.to_changesets.playing import Play

_PUT = "put"
_SETTLED = "settled"
_UNDONE = "undone"
_UNDOING = "undoing"
_BY_A_PERSON = ("given", "passed")


@dataclass(frozen=True, kw_only=True)
class Version:
    number: int
    answers: list[Answer]
    saved_at: datetime
    author: str | None = None
    deleted: bool = False
    provenance: dict[int, str] = field(default_factory=dict)
    made_by: str | None = None
    """None for a person, a coding run or the record's first import. A later import left its token."""
    last_change: int | None = None

    @property
    def stands(self) -> bool:
        return self.made_by not in (_UNDONE, _UNDOING)

    @property
    def origins(self) -> dict[int, str]:
        return {field_id: how for field_id, how in self.provenance.items() if how != "confirmed"}

    def answers_since(self, earlier: "Version") -> Answers:
        """Return the answers that it changed or confirmed."""
        old, new = stated(earlier.answers), stated(self.answers)
        return {
            at: new.get(at)
            for at in sorted(old.keys() | new.keys())
            if old.get(at) != new.get(at) or earlier.provenance.get(at) != self.provenance.get(at)
        }

    def with_answers(self, changed: Answers) -> "Version":
        answers = dict(enumerate(self.answers)) | changed
        return replace(self, answers=[answers.get(at) for at in range(max(answers, default=-1) + 1)])


@dataclass(frozen=True, kw_only=True)
class Past:
    """All that format 2 knows of a record. A queued row that has no record yet has no versions."""

    record_id: int
    arrival: str
    versions: Sequence[Version] = ()
    tested_steps: list[Any] | None = None
    was_typed_in: bool = False
    clashes: Sequence[tables.Row] = ()
    queued: tables.Row | None = None
    finishing_version: int | None = None
    """The number of the version that took its row out of the queue."""


class Retold(NamedTuple):
    """Rows of the new tables."""

    record: dict[str, Any]
    earlier_versions: list[dict[str, Any]]
    changes: list[dict[str, Any]]


def retold(ledger: Ledger, past: Past) -> Retold:
    return _Retelling(ledger, past).rows()


class _Retelling:
    def __init__(self, ledger: Ledger, past: Past) -> None:
        self._ledger = ledger
        self._past = past
        self._versions: list[dict[str, Any]] = []
        self._changes: list[dict[str, Any]] = []
        self._given_at: dict[int, datetime] = {}
        self._matching = [file for file in ledger.files if file.has_matched(past.record_id)]
        tokens = {version.made_by for version in past.versions}
        self._repeating = [file for file in self._matching if file.token not in tokens]
        self._row_answers = self._answers_of_row()
        self._latest, self._begun_by, self._play = self._beginning()

    def rows(self) -> Retold:
        past, play = self._past, self._play
        first = self._latest
        later = [version for version in past.versions if version.number > first.number]
        self._store(first, self._begun_by)
        last = later[-1] if later else first
        is_withdrawn = last.deleted and last.made_by == _UNDOING
        if is_withdrawn:
            self._repeating = []
        self._tell_versions(first, later)
        if past.queued and (past.queued.removed or not past.queued.done):
            self._tell_waiting(past.queued)
        if not first.stands and not is_withdrawn:
            self._hand_on_the_beginning()
        pending = play.pending | ({"is_withdrawn": True} if is_withdrawn else {})
        record = self._versions.pop() | {"stamps": play.stamps or None, "begun_by": self._begun_by}
        record |= {"pending": pending or None, "has_conflicts": bool(play.conflicts)}
        return Retold(record, self._versions, self._changes)

    def _answers_of_row(self) -> Answers:
        """Return what the queued row came with, but for the answers that have clashed: those stay a person's."""
        past = self._past
        given = stated(past.queued.given) if past.queued else {}
        finished = next((own for own in past.versions if own.number == past.finishing_version), None)
        if finished is None:
            return given
        disputed = {clash.field_id for clash in past.clashes}
        disputed.update(*(new.answers_since(old) for old, new in pairwise(past.versions) if new.made_by == _SETTLED))
        saved, fields = stated(finished.answers), self._ledger.form.fields
        return {
            at: saved[at] if fields[at].same(answer, saved.get(at)) else answer  # a new value has got its id
            for at, answer in given.items()
            if at not in disputed
        }

    def _beginning(self) -> tuple[Version, int, Play]:
        ledger, past = self._ledger, self._past
        if past.queued and (not past.versions or past.finishing_version == 1):
            changeset_id = ledger.of_queued(past.queued.id)
            blank = Version(
                number=0 if past.versions else 1,
                answers=[None] * len(past.queued.given),
                saved_at=past.versions[0].saved_at if past.versions else _now(),
            )
            first = blank.with_answers(self._row_answers)
            return first, changeset_id, Play(ledger.form, first.answers, "unfinished", {})
        first = past.versions[0]
        if past.arrival in ("imported", "example"):
            play = Play(ledger.form, first.answers, past.arrival, {})
            changeset_id = self._import_of(first)
        else:
            is_coded = "coded" in first.provenance.values()
            act = "save" if past.was_typed_in else "coding" if is_coded else "review" if first.provenance else "post"
            changeset_id = ledger.shared(act, "done" if first.stands else "undone", is_first=True)
            answered = (at for at, answer in enumerate(first.answers) if answer not in (None, ""))
            stamps = {at: (first.origins.get(at, "given"), changeset_id) for at in answered}
            play = Play(ledger.form, first.answers, "coded" if is_coded else "entered", stamps)
        if not (past.queued and past.queued.draft_id and past.finishing_version):
            play.tested_steps = past.tested_steps
        return first, changeset_id, play

    def _import_of(self, first: Version) -> int:
        if not first.stands:
            return self._ledger.shared("file", "undone")
        if first.made_by == _PUT:
            return self._ledger.shared("put")
        is_example = self._past.arrival == "example"  # undoing a demo's file leaves them
        return self._ledger.shared("file") if is_example else self._ledger.of_imported(self._past.record_id)

    def _hand_on_the_beginning(self) -> None:
        """Let a record whose import was undone, and that stayed, depend on what kept it."""
        logged = {change["changeset_id"] for change in self._changes}
        keeping = (file.changeset_id for file in self._matching if file.changeset_id in logged)
        self._begun_by = next(keeping, 0) or self._ledger.shared("file")

    def _tell_versions(self, first: Version, later: Sequence[Version]) -> None:
        last_standing = next((version for version in reversed(later) if version.stands), first)
        for earlier, version in pairwise([first, *later]):
            if version.number > 1:
                self._tell_repeats(version.saved_at)
            if version is last_standing and version.deleted:  # a deleted record takes no import
                self._tell_clashes()
            self._store(version, self._tell(earlier, version) if version.stands else self._undone(earlier, version))
        self._tell_repeats(datetime.max)  # noqa: DTZ901
        if not last_standing.deleted:
            self._tell_clashes()

    def _tell(self, earlier: Version, version: Version) -> int:
        """Log what made a version, and return its changeset."""
        ledger, play = self._ledger, self._play
        answers = version.answers_since(earlier)
        if version.deleted != earlier.deleted:
            play.note(changeset_id := ledger.shared("deletion" if version.deleted else "undeletion"))
        elif version.made_by == _SETTLED:
            changeset_id = self._tell_taking(answers, version.saved_at)
        elif file := ledger.file_with(version.made_by):
            play.update(changeset_id := file.changeset_id, answers, file.field_ids)
        elif version.made_by:
            changeset_id = self._tell_put(answers)
        elif self._past.queued and version.number == self._past.finishing_version:
            changeset_id = self._tell_finishing(self._past.queued, earlier, version)
        else:
            play.save(changeset_id := ledger.shared("save"), answers, version.origins)
        if version.made_by is None:
            self._given_at |= dict.fromkeys(answers, version.saved_at)
        return changeset_id

    def _undone(self, earlier: Version, version: Version) -> int:
        """Return the changeset of an undo's version, or of one that was undone."""
        if version.made_by == _UNDOING or version.deleted:
            return self._ledger.shared("undo")
        origins = {version.origins.get(field_id) for field_id in version.answers_since(earlier)}
        act = "coding" if "coded" in origins else "review" if "passed" in origins else "file"
        return self._ledger.shared(act, "undone")

    def _tell_put(self, answers: Answers) -> int:
        """What else a PUT sent is not known. It is taken to repeat the first answers, so that it keeps the record."""
        play = self._play
        unchanged = [own.id for own in play.form.fields if own.is_id or own.id not in play.stamps]
        play.update(changeset_id := self._ledger.shared("put"), answers, unchanged)
        return changeset_id

    def _tell_repeats(self, until: datetime) -> None:
        while self._repeating and self._repeating[0].imported_at <= until:
            file = self._repeating.pop(0)
            if not self._latest.deleted:
                self._play.update(file.changeset_id, {}, file.field_ids)
        self._store_log()

    def _tell_clashes(self) -> None:
        for clash in self._past.clashes:
            is_conflict = self._dispute(self._ledger.of_update(clash.made_by), clash.field_id, clash.theirs)
            if is_conflict and clash.settled:
                self._play.keep(self._ledger.shared("keep"), clash.field_id)
        self._store_log()

    def _dispute(self, changeset_id: int, field_id: int, theirs: Answer) -> bool:
        play = self._play
        if field_id not in play.outside and play.origin(field_id) in _BY_A_PERSON:
            play.insist(self._ledger.shared("save"), field_id)
        return play.dispute(changeset_id, field_id, theirs)

    def _tell_taking(self, answers: Answers, settled_at: datetime) -> int:
        """A taken clash left no trace of its source. That was the last file since the person's answer, or a PUT."""
        changeset_id = self._ledger.shared("take")
        for field_id, theirs in answers.items():
            file = self._last_file(field_id, settled_at)
            if self._dispute(file.changeset_id if file else self._ledger.shared("put"), field_id, theirs):
                self._play.take(changeset_id, field_id)
            else:
                self._tell_put({field_id: theirs})
        return changeset_id

    def _last_file(self, field_id: int, until: datetime) -> File | None:
        since = self._given_at.get(field_id, self._past.versions[0].saved_at)
        between = (file for file in reversed(self._matching) if since <= file.imported_at <= until)
        return next((file for file in between if field_id in file.field_ids), None)

    def _tell_finishing(self, row: tables.Row, earlier: Version, version: Version) -> int:
        ledger, play = self._ledger, self._play
        before = dict(play.answers)
        opened: Answers = {}
        if play.turn is None and play.lacks_answers(self._row_answers):
            opened = play.opened_by(self._row_answers)
            play.enqueue(ledger.of_queued(row.id), self._row_answers)
        answers = version.answers_since(earlier.with_answers({at: own for at, own in opened.items() if own}))
        if row.draft_id:
            changeset_id = ledger.shared("save", is_first=version.number == 1)
            play.save(changeset_id, answers, version.origins, finishes=True, tested_steps=self._past.tested_steps)
        else:
            changeset_id = self._tell_finishing_in_bulk(row, version, answers)
        if skipped := {at: before[at] for at, own in opened.items() if own is None and at not in answers}:
            play.update(ledger.shared("put"), skipped, ())  # format 2 left the imported blank there
        return changeset_id

    def _tell_finishing_in_bulk(self, row: tables.Row, version: Version, answers: Answers) -> int:
        play, origins = self._play, version.origins
        coded = {at: own for at, own in answers.items() if origins.get(at) == "coded"}
        derived = {at: own for at, own in answers.items() if own is None or play.form.fields[at].is_calculated}
        changeset_id = self._ledger.shared("review", is_first=version.number == 1)
        if reviewed := {at: own for at, own in answers.items() if at not in coded and at not in derived}:
            play.review(changeset_id, reviewed, origins, (), finishes=not coded)
        if coded:
            play.code(changeset_id := self._ledger.of_run(row.coding_id), coded, (), finishes=True)
        play.follow(changeset_id, derived)
        return changeset_id

    def _tell_waiting(self, row: tables.Row) -> None:
        ledger, play = self._ledger, self._play
        if play.turn is None:
            self._tell_queueing(row)
        settled = {at for at in play.stamps if play.origin(at) in _BY_A_PERSON and play.answers.get(at) is not None}
        if reviewed := {at: own for at, own in by_number(row.reviewed).items() if at not in settled}:
            confirmed = {field_id: answer for field_id, answer in reviewed.items() if answer is not None}
            changeset_id = ledger.shared("review")
            origins = dict.fromkeys(confirmed, "passed")
            play.review(changeset_id, confirmed, origins, reviewed.keys() - confirmed, finishes=False)
            self._add_version(confirmed, changeset_id)
        if row.coded or row.spot_checks:
            play.code(ledger.of_run(row.coding_id), by_number(row.coded), by_number(row.spot_checks), finishes=False)
            self._store_log()

    def _tell_queueing(self, row: tables.Row) -> None:
        """Format 2 kept a waiting row apart from its known record. Its answers now fill that record's blanks."""
        play = self._play
        opened = play.opened_by(self._row_answers)
        filled: Answers = {field_id: answer for field_id, answer in opened.items() if answer}
        if filled and not play.lacks_answers(self._row_answers):
            self._tell_put(filled)  # a queued row that leaves nothing to ask changes no record any more
        play.enqueue(changeset_id := self._ledger.of_queued(row.id), self._row_answers)
        self._add_version(opened, changeset_id)

    def _add_version(self, changed: Answers, changeset_id: int) -> None:
        if not changed:
            self._store_log()
            return
        last_change = self._ledger.next_change() if self._past.versions else None
        answers = self._latest.with_answers(changed).answers
        version = Version(number=self._latest.number + 1, answers=answers, saved_at=_now(), last_change=last_change)
        self._store(version, changeset_id)

    def _store(self, version: Version, changeset_id: int) -> None:
        play = self._play
        self._latest = version
        self._versions.append(
            {
                "record_id": self._past.record_id,
                "version": version.number,
                "deleted": version.deleted,
                "arrival": play.arrival,
                "author": version.author,
                "saved_at": version.saved_at,
                "changeset_id": changeset_id,
                "last_change": version.last_change,
                "answers": version.answers,
                "stamps": dict(play.stamps) or None,
                "tested_steps": play.tested_steps,
            }
        )
        self._store_log()

    def _store_log(self) -> None:
        """Put the latest changes beside the latest version."""
        place = {"record_id": self._past.record_id, "version": self._latest.number}
        for logged in self._play.log:
            content = logged.content(self._latest.answers)
            self._changes.append(place | {"changeset_id": logged.changeset_id, "content": content})
        self._play.log.clear()


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
