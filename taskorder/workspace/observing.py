"""A stored model together with every record that was saved, corrected, deleted or imported since its training.

Nothing but the records is stored for this. So a restarted server, and a second one, come to the same state.
"""

import threading
import time
from functools import partial
from typing import NamedTuple

from taskorder.assistant_state import AssistantState
from taskorder.changes.content import TestedStep
from taskorder.changes.record import Record
from taskorder.forms.answers import Answer
from taskorder.store import cursors
from taskorder.store import records as stored_records
from taskorder.store.cursors import Cursor
from taskorder.suggesting.memory import CAPACITY, Observation, StepOutcome
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.typed_steps import means_the_same
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.documents import texts
from taskorder.workspace.forms import StoredForm

_PATIENCE_SECONDS = 0.05
STEADY_SECONDS = 20


class _Loan(NamedTuple):
    assistant: AssistantState
    form_state: tuple[int, ...]
    until: float


class Observer:
    def __init__(self, trained: AssistantState, cursor: Cursor) -> None:
        """`cursor` is the moment up to which `trained` knows the records."""
        self.trained = trained
        self._assistant = trained
        self._cursor = cursor
        self._form_state: tuple[int, ...] = (-1,)
        self._lock = threading.Lock()
        self._loans: dict[str, _Loan] = {}
        self._lending = threading.Lock()

    def steady_for(self, workspace: Workspace, form: StoredForm, draft_id: str) -> AssistantState:
        """Like `caught_up`, but a draft keeps what it got for a short while, unless the form changes.

        A record's steps share most of their work, which each colleague's Save would otherwise throw away.
        """
        now = time.monotonic()
        loan = self._loans.get(draft_id)
        if loan is None or loan.until <= now or loan.form_state != _state_of(form):
            loan = _Loan(self.caught_up(workspace, form), _state_of(form), now + STEADY_SECONDS)
            with self._lending:
                running = {holder: each for holder, each in self._loans.items() if each.until > now}
                self._loans = running | {draft_id: loan}
        return loan.assistant

    def caught_up(self, workspace: Workspace, form: StoredForm) -> AssistantState:
        """Observing a large import takes a while. Others go on with the state before it, if that fits their form."""
        fits = self._form_state[0] >= form.row.revision
        if self._lock.acquire(timeout=_PATIENCE_SECONDS if fits else -1):
            try:
                self._catch_up(workspace, form.id)
            finally:
                self._lock.release()
        return self._assistant

    def _catch_up(self, workspace: Workspace, form_id: int) -> None:
        with workspace.reading() as transaction:
            form = forms.load(workspace, transaction, form_id)  # as the records below know it
            cursor = cursors.latest(transaction, form_id)
            rows = []
            if cursor != self._cursor:
                ids = cursors.ids_since(transaction, form_id, self._cursor, records.LEARNED_FROM.arrivals, CAPACITY)
                rows = stored_records.with_ids(transaction, form_id, ids)
            cells = [texts.in_row(transaction, form.form, row.content.learnable) for row in rows]
        form_state = _state_of(form)
        current = self._assistant
        if form_state != self._form_state:
            current = current.adapted(form.form, form.order)
        if rows:
            current = current.taught(map(partial(_as_observation, current.suggester), rows, cells))
        self._assistant = current
        self._cursor = cursor
        self._form_state = form_state


def _state_of(form: StoredForm) -> tuple[int, ...]:
    return (form.row.revision, *form.order)


def _as_observation(suggester: Suggester, record: Record, cells: tuple[Answer, ...]) -> Observation:
    """A record that is no longer learned from is observed as empty, which takes back what it taught."""
    content = record.content
    if content.deleted or content.arrival not in records.LEARNED_FROM.arrivals:
        return Observation(record.id)
    checks = [
        StepOutcome(step.field_id, step.confidence, _was_right(suggester, step, answer), step.weight)
        for step in content.tested_steps
        if (answer := content.answer(step.field_id)) is not None
    ]
    return Observation(record.id, cells, record.author, tuple(checks))


def _was_right(suggester: Suggester, step: TestedStep, answer: Answer) -> bool:
    field = suggester.form.fields[step.field_id]
    if isinstance(answer, str):
        return means_the_same(suggester, field, answer, "".join(map(str, step.preselected)))
    return field.same(answer, tuple(step.preselected))
