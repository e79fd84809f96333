"""What a queued record still lacks."""

from collections.abc import Iterable, Mapping

from taskorder.changes.content import Content
from taskorder.forms import conformity
from taskorder.forms.answers import Answer, labels_in
from taskorder.forms.field import Field, Need
from taskorder.forms.form import Form
from taskorder.forms.logic.scope import Scope


def askable(form: Form) -> list[Field]:
    """List the fields that the Fill page stops at in a queued record that lacks them."""
    asked = (
        field for field in form.fields if field.is_asked and not field.logic.is_note and not field.logic.calculation
    )
    copied = {field.id for field in form.fields if field.may_be_suggested} if form.document_fields else form.typed_steps
    return [field for field in asked if field.is_choice or field.id in copied or not form.is_known_at_start(field)]


def queueing(form: Form) -> list[Field]:
    """List the fields whose blanks put a finished record into the queue: the lead's choice, or else the usual ones.

    An optional closing text is not among those, as it is blank in every open ticket.
    """
    chosen = [field for field in askable(form) if field.name in form.settings.queue_for]
    return chosen or [field for field in askable(form) if field.is_choice or field.need is not Need.OPTIONAL]


def needs_a_person(form: Form, content: Content) -> bool:
    """Tell whether the record has a blank that is a reason to wait in the queue."""
    fields = queueing(form) if content.is_finished else askable(form)
    return _has_blank(form, content.current(form), fields)


def is_whole(form: Form, content: Content) -> bool:
    """Tell whether the record can leave the queue with no stop: it has no blank, no new value and no problem."""
    answers = content.current(form)
    if needs_a_person(form, content) or any(map(labels_in, answers.values())):
        return False
    return not conformity.problems(form, answers) and not any(map(answers.get, _closed(form, answers)))


def _has_blank(form: Form, answers: Mapping[int, Answer], fields: Iterable[Field]) -> bool:
    blank = {field.id for field in fields if answers[field.id] is None}
    return bool(blank and blank - _closed(form, answers))


def _closed(form: Form, answers: Mapping[int, Answer]) -> set[int]:
    return Scope.finished(form, answers).closed if form.has_logic else set()
