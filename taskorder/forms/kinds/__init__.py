"""The kinds of field. To add one, write its module, and give it a line in `Kind` and in `KINDS`."""

from enum import StrEnum

from taskorder.forms.kinds.base import FieldKind
from taskorder.forms.kinds.date import DateKind
from taskorder.forms.kinds.document import DocumentKind
from taskorder.forms.kinds.ignored import IgnoredKind
from taskorder.forms.kinds.multi import MultiKind
from taskorder.forms.kinds.number import NumberKind
from taskorder.forms.kinds.single import SingleKind
from taskorder.forms.kinds.text import TextKind


class Kind(StrEnum):
    """A kind's name, as it is stored and shown."""

    TEXT = "text"
    SINGLE = "single"
    MULTI = "multi"
    DATE = "date"
    NUMBER = "number"
    ID = "id"
    DOCUMENT = "document"
    IGNORED = "ignored"


KINDS: dict[Kind, FieldKind] = {
    Kind.TEXT: TextKind(),
    Kind.SINGLE: SingleKind(),
    Kind.MULTI: MultiKind(),
    Kind.DATE: DateKind(),
    Kind.NUMBER: NumberKind(),
    Kind.ID: TextKind(),  # what sets an id apart is a matter of the whole form: see `Form.id_field`
    Kind.DOCUMENT: DocumentKind(),
    Kind.IGNORED: IgnoredKind(),
}
