"""An answer as one line of text."""

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import file_name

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
