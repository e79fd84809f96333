"""Checking what a person types. This loads nothing heavy, as it runs on every answer."""

from datetime import datetime

from taskorder.errors import InputError
from taskorder.forms import dates
from taskorder.forms.form import ISO_DATES, Field, Kind
from taskorder.forms.numbers import is_number

_EXAMPLE = datetime.fromisoformat("2026-12-31")


def check_typed(field: Field, text: str) -> None:
    """Refuse text that is no date in a date field, or no number in a number field. A blank is fine."""
    if not (text := text.strip()):
        return
    if field.kind is Kind.NUMBER and not is_number(text):
        raise InputError(f'"{field.name}" takes a number, such as 12 or 3.5, but got "{text}".')
    if field.kind is Kind.DATE and not _is_date(text, field.date_format):
        examples = dict.fromkeys(
            dates.spell(_EXAMPLE, each and dates.day_format(each)) for each in (field.date_format, ISO_DATES)
        )
        raise InputError(f'"{field.name}" takes a date, such as {" or ".join(examples)}, but got "{text}".')


def _is_date(text: str, date_format: str | None) -> bool:
    if date_format is None:
        return dates.is_date(text)
    return any(dates.parse(text, each) for each in (date_format, dates.day_format(date_format), ISO_DATES))
