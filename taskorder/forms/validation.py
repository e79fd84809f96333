"""Holding an answer against its field's checks and filter. This loads nothing heavy, as it runs on every answer."""

from taskorder.errors import InputError, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.logic.scope import Scope


def check_against_rules(field: Field, answer: Answer, scope: Scope) -> None:
    """Refuse an answer that fails one of its field's checks, or that its filter does not offer."""
    if complaint := scope.complaint(field):
        raise InputError(f'"{scope.worded(field.title)}": {complaint}')
    refused = scope.filtered_out(field)
    chosen = field.choices.ids_in(field.current(answer)) or ()
    if turned_down := [field.choices.caption(value_id) for value_id in chosen if value_id in refused]:
        raise InputError(f'{quoted(turned_down)} does not go with the other answers. Change "{field.title}".')
