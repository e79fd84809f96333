"""Writing a record's log, and keeping track of what playing that log again makes of the record.

Each method logs a change, and does to stamps and pending matters what format 3 does when it applies that change.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from taskorder.store.migrations.to_changesets.form import Answer, Answers, Form, stated

_UNKNOWN = "\ufffd"
"""An answer that no record has. It stands only in logs, and the next change replaces it."""


class Logged(NamedTuple):
    changeset_id: int
    answers: Answers
    details: dict[str, Any]

    def content(self, afterwards: Sequence[Answer]) -> dict[str, Any]:
        """Return the change as it is stored beside the version with these answers."""
        known = stated(afterwards)
        other = {field_id: answer for field_id, answer in self.answers.items() if answer != known.get(field_id)}
        parts = {"fields": list(self.answers), "other": other} | self.details
        return {name: part for name, part in parts.items() if part}


class Play:
    def __init__(
        self, form: Form, answers: Sequence[Answer], arrival: str, stamps: Mapping[int, tuple[str, int]]
    ) -> None:
        """Start from a record's first version."""
        self.form = form
        self.answers = stated(answers)
        self.arrival = arrival
        self.stamps = dict(stamps)
        self.tested_steps: list[Any] | None = None
        self.log: list[Logged] = []
        self.outside: Answers = dict.fromkeys(stamps)
        self.conflicts: set[int] = set()
        self.turn = "waiting" if arrival == "unfinished" else None
        self._coded: Answers = {}
        self._spot_checks: list[int] = []
        self._turned_down: list[int] = []

    @property
    def pending(self) -> dict[str, Any]:
        parts = {
            "outside": self.outside,
            "conflicts": sorted(self.conflicts),
            "turn": self.turn,
            "coded": self._coded,
            "spot_checks": self._spot_checks,
            "turned_down": self._turned_down,
        }
        return {name: part for name, part in parts.items() if part}

    def origin(self, field_id: int) -> str:
        return self.stamps[field_id][0] if field_id in self.stamps else "imported"

    def note(self, changeset_id: int, answers: Answers | None = None, **details: Any) -> None:
        self.log.append(Logged(changeset_id, answers or {}, details))

    def update(self, changeset_id: int, changed: Answers, repeated: Collection[int]) -> None:
        """Take a file's or a PUT's answers. Of the `repeated` fields, it had the imported answers as they stand."""
        known = (at for at in repeated if self.origin(at) == "imported" or self.form.fields[at].is_id)
        answers = {at: self.answers[at] for at in known if self.answers.get(at) is not None}
        answers |= self._left_behind(changed) | changed
        # Format 2 let an import fill a field that a person had cleared.
        self.note(changeset_id, answers, overrides=not self.outside.keys().isdisjoint(changed))
        for field_id, answer in answers.items():
            if not self._stands(field_id, answer):
                self._take(changeset_id, field_id, answer)
            self._note_agreement(field_id)
        self._tidy_up()

    def insist(self, changeset_id: int, field_id: int) -> None:
        """Make a person's answer one that the outside lacks. Format 2 took it so even if they had only confirmed it."""
        origin = self.origin(field_id)
        for answer in (_UNKNOWN, self.answers.get(field_id)):
            self.note(changeset_id, {field_id: answer}, passed=[field_id] if origin == "passed" else [])
            self._give(changeset_id, field_id, answer, origin)

    def dispute(self, changeset_id: int, field_id: int, theirs: Answer) -> bool:
        """Bring an imported answer against one from here, and tell whether that makes a conflict."""
        field = self.form.fields[field_id]
        if field_id not in self.outside or self.origin(field_id) == "coded" or field.is_calculated:
            return False
        if self._stands(field_id, theirs):
            self.note(changeset_id, {field_id: theirs})
            self._note_agreement(field_id)
            return False
        if self._stands(field_id, self.outside[field_id]):
            return False
        if field.same(theirs, self.outside[field_id]):
            # Format 2 also listed an answer that the outside had all along. Only a changed one is a conflict now.
            self.note(changeset_id, {field_id: _UNKNOWN})
        self.note(changeset_id, {field_id: theirs})
        self.outside[field_id] = theirs
        self.conflicts.add(field_id)
        return True

    def keep(self, changeset_id: int, field_id: int) -> None:
        self.note(changeset_id, {field_id: self.outside[field_id]})
        self.conflicts.remove(field_id)
        self.stamps[field_id] = (self.origin(field_id), changeset_id)

    def take(self, changeset_id: int, field_id: int) -> None:
        self.note(changeset_id, {field_id: self.outside[field_id]})
        self._take(changeset_id, field_id, self.outside[field_id])

    def save(
        self,
        changeset_id: int,
        answers: Answers,
        origins: Mapping[int, str],
        *,
        finishes: bool = False,
        tested_steps: list[Any] | None = None,
    ) -> None:
        """Store a person's answers. `origins` names those that they did not give at a step of their own."""
        answers = {at: own for at, own in self._left_behind(answers).items() if self.origin(at) != "coded"} | answers
        passed = [field_id for field_id in answers if origins.get(field_id) == "passed"]
        self.note(changeset_id, answers, passed=passed, finishes=finishes, tested_steps=tested_steps)
        for field_id, answer in answers.items():
            self._give(changeset_id, field_id, answer, origins.get(field_id, "given"))
        self.tested_steps = tested_steps or self.tested_steps
        if finishes:
            self._leave_the_queue("entered")
        self._tidy_up()

    def lacks_answers(self, given: Answers) -> bool:
        """Tell whether a queued row would leave its known record with a blank that is a reason to wait."""
        opened = self.answers | self.opened_by(given)
        return any(field.queues_when_blank and opened.get(field.id) is None for field in self.form.fields)

    def opened_by(self, given: Answers) -> Answers:
        """Return what a queued row makes of a known record's imported blanks: its own answers, or open questions."""
        opened: Answers = {}
        for field in self.form.fields:
            standing = self.answers.get(field.id)
            if standing or self.origin(field.id) != "imported" or field.is_calculated:
                continue
            if given.get(field.id) or (standing is not None and field.is_askable):
                opened[field.id] = given.get(field.id) or None
        return opened

    def enqueue(self, changeset_id: int, given: Answers) -> None:
        self.note(changeset_id, given)
        for field_id, answer in self.opened_by(given).items():
            self._take(changeset_id, field_id, answer)
        self.turn = "waiting"

    def review(
        self,
        changeset_id: int,
        answers: Answers,
        origins: Mapping[int, str],
        turned_down: Collection[int],
        *,
        finishes: bool,
    ) -> None:
        self._turned_down = sorted(turned_down)
        passed = sorted(answers.keys() & origins.keys())
        self.note(changeset_id, answers, passed=passed, held_back=self._turned_down, finishes=finishes)
        for field_id, answer in answers.items():
            self._give(changeset_id, field_id, answer, origins.get(field_id, "given"))
        if finishes:
            self._leave_the_queue("entered")

    def code(self, changeset_id: int, answers: Answers, spot_checks: Collection[int], *, finishes: bool) -> None:
        self._spot_checks = sorted(spot_checks)
        self.note(changeset_id, answers, held_back=self._spot_checks, finishes=finishes)
        still_open = (at for at in answers if self.answers.get(at) is None and at not in self._turned_down)
        self._coded = {field_id: answers[field_id] for field_id in still_open}
        if finishes:
            for field_id, answer in answers.items():
                self._give(changeset_id, field_id, answer, "coded")
            self._leave_the_queue("coded")

    def follow(self, changeset_id: int, answers: Answers) -> None:
        """Store what the form calculated or cleared after a change. The form does that again, so it is not logged."""
        for field_id, answer in answers.items():
            self._give(changeset_id, field_id, answer, "derived")

    def _stands(self, field_id: int, answer: Answer) -> bool:
        return self.form.fields[field_id].same(self.answers.get(field_id), answer)

    def _left_behind(self, changed: Answers) -> Answers:
        """Return the dependent lists that misfit a changed parent. They stay only if the change names them too."""
        children = ((field, self.answers.get(field.id)) for field in self.form.fields if field.parent in changed)
        return {field.id: own for field, own in children if not field.fits(own, changed[field.parent or 0])}

    def _take(self, changeset_id: int, field_id: int, answer: Answer) -> None:
        self.answers[field_id] = answer
        self.stamps[field_id] = ("derived" if self.form.fields[field_id].is_calculated else "imported", changeset_id)
        self._note_agreement(field_id)

    def _give(self, changeset_id: int, field_id: int, answer: Answer, origin: str) -> None:
        standing = self.answers.get(field_id)
        is_new = not self._stands(field_id, answer)
        if is_new:
            self.answers[field_id] = answer
        if not standing and answer in (None, ""):
            return
        self.stamps[field_id] = (origin, changeset_id)
        if is_new and self._stands(field_id, self.outside.setdefault(field_id, standing)):
            self.outside[field_id] = None

    def _note_agreement(self, field_id: int) -> None:
        self.outside.pop(field_id, None)
        self.conflicts.discard(field_id)

    def _leave_the_queue(self, arrival: str) -> None:
        if self.arrival == "unfinished":
            self.arrival = arrival
        self.turn = self.turn and "over"
        self._coded, self._spot_checks, self._turned_down = {}, [], []

    def _tidy_up(self) -> None:
        if self.arrival == "coded" and all(origin != "coded" for origin, _ in self.stamps.values()):
            self.arrival = "entered"
