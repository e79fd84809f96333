"""What one change makes of a record: its answers are merged in, and then the form has its say."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from taskorder.changes import blanks
from taskorder.changes.change import FILES, FROM_OUTSIDE, QUEUEING, Act, Change
from taskorder.changes.content import Arrival, Content, Origin, Pending, Stamp, Turn
from taskorder.changes.merging import Merged, merge
from taskorder.forms import conformity
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form

_NOBODYS = (Origin.IMPORTED, Origin.DERIVED)


class Applied(NamedTuple):
    content: Content
    change: Change
    """As it is to be logged."""
    overruled: dict[int, Answer]
    """By field id, the answers that the form cleared, or replaced by its calculation."""


def applied(form: Form, before: Content | None, change: Change, act: Act, changeset_id: int) -> Applied:
    """Return the record after a change. It never refuses one, so that a record's log can always be played again."""
    if before is None and act in FROM_OUTSIDE:
        content = _imported(form, change, act)
    else:
        content = before.copy() if before else Content(answers=(None,) * len(form.fields), arrival=Arrival.ENTERED)
    edit = _Edit(form, content, change, act, changeset_id)
    if before is not None or act not in FROM_OUTSIDE:
        _STEPS[act](edit)
    overruled = edit.conform(before) if content.is_finished and form.has_consequences else {}
    edit.tidy_up()
    return Applied(content, edit.change, overruled)


def _imported(form: Form, change: Change, act: Act) -> Content:
    answers = tuple(map(change.answers.get, range(len(form.fields))))
    if act in QUEUEING:
        return Content(answers=answers, arrival=Arrival.UNFINISHED, pending=Pending(turn=Turn.WAITING))
    return Content(answers=answers, arrival=Arrival.IMPORTED)


def _is_alike(field: Field, ours: Answer, theirs: Answer) -> bool:
    """The outside has one kind of blank."""
    return field.same(ours, theirs) or not (ours or theirs)


@dataclass(slots=True)
class _Edit:
    """One change at work on a copy of its record's content."""

    form: Form
    content: Content
    change: Change
    act: Act
    changeset_id: int

    def update(self) -> None:
        """Merge in a file's row or a PUT. In a file a blank changes nothing."""
        if self.content.deleted:
            return
        content = self.content
        before = content.answers
        held_back: dict[int, Answer] = {}
        self._note_echoes()
        for field_id, incoming in self.change.answers.items():
            field = self.form.fields[field_id]
            is_blank = not incoming or (isinstance(incoming, str) and incoming.isspace())
            if incoming is None or (is_blank and self.act is Act.FILE):
                continue
            if field.logic.calculation:
                if _is_alike(field, content.answer(field_id), incoming):
                    self._note_agreement(field_id)
            elif field_id in self.change.echoes and not field.same(content.answer(field_id), incoming):
                content.pending.outside[field_id] = incoming
            elif self._merge_in(field, incoming) in (Merged.KEPT, Merged.CONFLICT):
                held_back[field_id] = incoming
        if held_back and self.form.has_consequences:
            self._replace_what_would_be_cleared(held_back, Content(answers=before, arrival=content.arrival))
        if not content.is_finished:
            content.arrival = Arrival.IMPORTED

    def enqueue(self) -> None:
        """Let a known record wait for a person, if it needs one. Its row fills blanks, and replaces nothing."""
        content = self.content
        if content.deleted or (content.is_finished and content.pending.turn is not Turn.NEVER_QUEUED):
            return
        self._fill_blanks()
        opened = content.copy()
        unanswered = self._imported_blanks() if content.is_finished else []
        for field_id in unanswered:
            opened.set(field_id, None)
        if not content.is_finished or blanks.needs_a_person(self.form, opened):
            for field_id in unanswered:
                self._take(field_id, None, Origin.IMPORTED)
            content.pending.turn = Turn.WAITING

    def save(self) -> None:
        content = self.content
        self.give_all()
        content.tested_steps += self.change.tested_steps
        if self.change.finishes or not content.is_finished:
            self._leave_the_queue(Arrival.ENTERED)

    def review(self) -> None:
        pending = self.content.pending
        self.give_all()
        pending.turned_down |= self.change.held_back
        self._keep_coded_for_blanks()
        if pending.coded or not self.content.is_waiting:
            self.change = replace(self.change, finishes=False)
        elif self._finishes(self.content):
            self._leave_the_queue(Arrival.ENTERED)

    def code(self) -> None:
        """Put a run's answers in the place of any earlier run's."""
        content = self.content
        if not content.is_waiting:
            return
        content.pending.coded = dict(self.change.answers)
        self._keep_coded_for_blanks()
        coded = content.pending.coded
        supposed = content.copy()
        for field_id, answer in coded.items():
            supposed.set(field_id, answer)
        if not coded:
            self.change = replace(self.change, finishes=False)
        elif self._finishes(supposed):
            for field_id, answer in coded.items():
                self._give(self.form.fields[field_id], answer, Origin.CODED)
            self._leave_the_queue(Arrival.CODED)

    def settle(self) -> None:
        """Its answers are the imported ones that the lead saw. Where that conflict never came, it does nothing."""
        pending = self.content.pending
        for field_id, incoming in self.change.answers.items():
            if field_id in pending.conflicts and self.form.fields[field_id].same(pending.outside[field_id], incoming):
                pending.conflicts -= {field_id}
                if self.act is Act.TAKE:
                    self._take(field_id, incoming, Origin.IMPORTED)
                else:  # the new stamp has the answer handed back again
                    self.content.stamps[field_id] = Stamp(self.content.origin(field_id), self.changeset_id)

    def delete(self) -> None:
        self.content.deleted = True

    def undelete(self) -> None:
        content = self.content
        content.deleted = content.pending.is_withdrawn = False
        if not content.is_finished:
            content.pending.turn = Turn.WAITING

    def conform(self, before: Content | None) -> dict[int, Answer]:
        """Clear and calculate what follows from the change. Return the answers that this overruled."""
        content = self.content
        earlier = before if before and before.is_finished else None
        if earlier and earlier.answers == content.answers:
            return {}
        fields = self.form.fields
        answers = content.current(self.form)
        followed = self._consequences(answers, earlier)
        for field_id, answer in followed.items():
            if earlier and earlier.answer(field_id) == answer:
                self._put_back(field_id, earlier)
            elif self.act in FROM_OUTSIDE or self.act is Act.TAKE:
                self._take(field_id, answer, Origin.DERIVED)
            else:
                self._put_back(field_id, before)
                self._give(fields[field_id], answer, Origin.DERIVED)
        return {at: answers[at] for at in followed if answers[at] and (not earlier or not fields[at].logic.calculation)}

    def tidy_up(self) -> None:
        content = self.content
        if content.pending.turn is Turn.WAITING:
            self._keep_coded_for_blanks()
            if content.is_finished and not blanks.needs_a_person(self.form, content):
                self._leave_the_queue(content.arrival)
        if content.arrival is Arrival.CODED and not content.coded:
            content.arrival = Arrival.ENTERED

    def _consequences(self, answers: dict[int, Answer], earlier: Content | None) -> dict[int, Answer]:
        fields = self.form.fields
        given = {at for at, answer in self.change.answers.items() if answer and fields[at].same(answer, answers[at])}
        before = earlier.current(self.form) if earlier and earlier.is_finished else None
        return conformity.consequences(self.form, answers, before, given, is_history=self.act in FILES)

    def _merge_in(self, field: Field, incoming: Answer) -> Merged:
        content = self.content
        outside = content.pending.outside
        standing = content.answer(field.id)
        if standing == incoming and field.id not in outside:
            return Merged.AGREED
        is_from_here = field.id in outside and not self.change.overrides
        seen = outside[field.id] if is_from_here else standing
        if not incoming and not standing and (content.is_waiting or field.id in outside):
            incoming = standing  # the blank that a person is to fill, or has left
        elif not incoming and not seen and standing:
            incoming = seen  # the outside has one kind of blank
        merged = merge(field, seen=seen, standing=standing, incoming=incoming)
        if is_from_here and merged in (Merged.TAKEN, Merged.CONFLICT):
            # Even if it is back at what the outside had: the answer between may have been handed back, and now return.
            is_claimed = bool(seen) or standing not in (None, "")
            merged = Merged.CONFLICT if is_claimed and content.origin(field.id) is not Origin.CODED else Merged.TAKEN
        if merged is Merged.AGREED:
            self._note_agreement(field.id)
        elif merged is Merged.TAKEN:
            self._take(field.id, incoming, Origin.IMPORTED)
        elif merged is Merged.CONFLICT:
            outside[field.id] = incoming
            content.pending.conflicts |= {field.id}
        return merged

    def _replace_what_would_be_cleared(self, held_back: dict[int, Answer], before: Content) -> None:
        """Take the outside's answer where the rest of its change would clear the one from here."""
        answers = self.content.current(self.form)
        for field_id in held_back.keys() & self._consequences(answers, before).keys():
            if answers[field_id]:
                self._take(field_id, held_back[field_id], Origin.IMPORTED)

    def _take(self, field_id: int, answer: Answer, origin: Origin) -> None:
        """Store an answer that the outside has too."""
        self.content.set(field_id, answer)
        self.content.stamps[field_id] = Stamp(origin, self.changeset_id)
        self._note_agreement(field_id)

    def give_all(self) -> None:
        for field_id, answer in self.change.answers.items():
            origin = Origin.PASSED if field_id in self.change.passed else Origin.GIVEN
            self._give(self.form.fields[field_id], answer, origin)

    def _give(self, field: Field, answer: Answer, origin: Origin) -> None:
        """Store an answer from here, and remember what the outside has."""
        content = self.content
        pending = content.pending
        standing = content.answer(field.id)
        is_new = not field.same(standing, answer)
        if is_new:
            content.set(field.id, answer)
        if not standing and answer in (None, ""):
            return  # a skipped field or an empty box is no claim against a later import
        content.stamps[field.id] = Stamp(origin, self.changeset_id)
        if is_new:
            pending.outside.setdefault(field.id, standing)
        if field.id in pending.conflicts and _is_alike(field, pending.outside[field.id], answer):
            self._note_agreement(field.id)

    def _put_back(self, field_id: int, before: Content | None) -> None:
        """Undo what this change did to one field."""
        content = self.content
        content.set(field_id, before.answer(field_id) if before else None)
        content.stamps.pop(field_id, None)
        content.pending.outside.pop(field_id, None)
        if before and field_id in before.stamps:
            content.stamps[field_id] = before.stamps[field_id]
        if before and field_id in before.pending.outside:
            content.pending.outside[field_id] = before.pending.outside[field_id]
        else:
            content.pending.conflicts -= {field_id}

    def _note_agreement(self, field_id: int) -> None:
        pending = self.content.pending
        if field_id in pending.outside:
            del pending.outside[field_id]
            pending.conflicts -= {field_id}

    def _fill_blanks(self) -> None:
        for field_id, incoming in self.change.answers.items():
            if incoming and self._is_nobodys_blank(self.form.fields[field_id]):
                self._take(field_id, incoming, Origin.IMPORTED)

    def _imported_blanks(self) -> list[int]:
        """In the queue these are not answered, where in history they are "none"."""
        askable = (field for field in blanks.askable(self.form) if self._is_nobodys_blank(field))
        return [field.id for field in askable if self.content.answer(field.id) is not None]

    def _is_nobodys_blank(self, field: Field) -> bool:
        content = self.content
        is_from_here = field.id in content.pending.outside or content.origin(field.id) not in _NOBODYS
        return not (content.answer(field.id) or is_from_here or field.logic.calculation)

    def _note_echoes(self) -> None:
        answers = self.change.answers
        coded = (self.form.fields[field_id] for field_id in self.content.coded if field_id in answers)
        if echoes := {field.id for field in coded if field.same(self.content.answer(field.id), answers[field.id])}:
            self.change = replace(self.change, echoes=self.change.echoes | echoes)

    def _finishes(self, content: Content) -> bool:
        """Tell whether a coding run or a review takes the record out of the queue, and have the log say so."""
        change = self.change
        if change.finished_with is not None:
            return all(content.answer(field_id) is not None for field_id in change.finished_with)
        is_whole = change.finishes and blanks.is_whole(self.form, content)
        self.change = replace(change, finishes=is_whole)
        return is_whole

    def _keep_coded_for_blanks(self) -> None:
        content = self.content
        pending = content.pending
        still_open = (at for at in pending.coded if content.answer(at) is None and at not in pending.turned_down)
        pending.coded = {field_id: pending.coded[field_id] for field_id in still_open}

    def _leave_the_queue(self, arrival: Arrival) -> None:
        content = self.content
        pending = content.pending
        if not content.is_finished:
            content.arrival = arrival
        if pending.turn is Turn.WAITING:
            pending.turn = Turn.OVER
        pending.coded = {}
        pending.turned_down = frozenset()


_STEPS: dict[Act, Callable[[_Edit], None]] = {
    Act.FILE: _Edit.update,
    Act.PUT: _Edit.update,
    Act.QUEUE_FILE: _Edit.enqueue,
    Act.QUEUE_POST: _Edit.enqueue,
    Act.SAVE: _Edit.save,
    Act.POST: _Edit.save,
    Act.CODING: _Edit.code,
    Act.REVIEW: _Edit.review,
    Act.RULING: _Edit.give_all,
    Act.KEEP: _Edit.settle,
    Act.TAKE: _Edit.settle,
    Act.DELETION: _Edit.delete,
    Act.UNDELETION: _Edit.undelete,
}
