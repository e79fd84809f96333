"""A typed date, in its field's format or in ISO's."""

from taskorder.forms import dates
from taskorder.forms.kinds.base import Described
from taskorder.forms.kinds.text import TextKind


class DateKind(TextKind):
    is_ordered = True

    def size(self, field: Described, text: str) -> float | None:
        moment = field.calendar.moment(text)
        return moment.timestamp() if moment else None

    def wanted_instead(self, field: Described, text: str) -> str | None:
        own_format = field.calendar.date_format
        if field.calendar.moment(text) if own_format else dates.is_date(text):
            return None
        formats = (dates.day_format(own_format or dates.ISO_DATES), dates.ISO_DATES)
        examples = dict.fromkeys(dates.spell(dates.EXAMPLE, date_format) for date_format in formats)
        return f"a date, such as {' or '.join(examples)}"

    def standard(self, field: Described, text: str) -> str:
        moment = field.calendar.moment(text)
        return moment.date().isoformat() if moment else text
