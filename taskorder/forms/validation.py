"""Checking what a person types. This loads nothing heavy, as it runs on every answer."""

from taskorder.errors import InputError, quoted
from taskorder.forms import dates
from taskorder.forms.form import Field, Kind
from taskorder.forms.logic.scope import Scope, Spelled
from taskorder.forms.numbers import is_number


def check_against_rules(field: Field, answer: Spelled, scope: Scope) -> None:
    """Refuse an answer that fails one of its field's checks, or that its filter does not offer."""
    if complaint := scope.complaint(field):
        raise InputError(f'"{scope.worded(field.title)}": {complaint}')
    refused = scope.filtered_out(field)
    if misfits := [value for value in answer or () if refused and field.value_id(value) in refused]:
        raise InputError(
            f'{quoted(field.captions(misfits))} does not go with the other answers. Change "{field.title}".'
        )


def check_typed(field: Field, text: str) -> None:
    """Refuse text that is no date in a date field, or no number in a number field. A blank is fine."""
    if not (text := text.strip()):
        return
    if field.kind is Kind.NUMBER and not is_number(text):
        raise InputError(f'"{field.name}" takes a number, such as 12 or 3.5, but got "{text}".')
    if field.kind is Kind.DATE and not (field.moment(text) if field.date_format else dates.is_date(text)):
        formats = (dates.day_format(field.date_format or dates.ISO_DATES), dates.ISO_DATES)
        examples = dict.fromkeys(dates.spell(dates.EXAMPLE, each) for each in formats)
        raise InputError(f'"{field.name}" takes a date, such as {" or ".join(examples)}, but got "{text}".')
