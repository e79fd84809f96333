"""An answer as one line of text."""

from collections.abc import Mapping, Sequence

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import file_name
from taskorder.forms.logic.scope import Scope

NOT_ANSWERED = "—"


def as_text(field: Field, answer: Answer) -> str:
    """The answer "none" is a blank, which keeps a table easy to scan."""
    if (shown := field.show(answer)) is None:
        return NOT_ANSWERED
    if field.kind is Kind.DOCUMENT:
        return file_name(str(shown))
    return shown if isinstance(shown, str) else " | ".join(field.choices.captions(shown))


def worded(field: Field, answer: Answer) -> str:
    return "(none)" if answer == () else as_text(field, answer)


def as_labelled(form: Form, answers: Mapping[int, Answer]) -> Sequence[Field]:
    """Return the fields with the labels that their values have in one record."""
    if not any(field.labels_vary for field in form.fields):
        return form.fields
    return list(map(Scope.finished(form, answers).labelled, form.fields))
