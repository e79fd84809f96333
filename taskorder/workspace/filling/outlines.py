"""The outline of a draft on the Fill page: the fields that apply, their screens, and the form's notes."""

from dataclasses import dataclass

from taskorder.entry import EntryState
from taskorder.forms.dependent_lists import has_nothing_to_offer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.syntax import reference_to
from taskorder.workspace.filling.drafts import Draft
from taskorder.workspace.filling.walking import Outlook


@dataclass(frozen=True)
class Outline:
    """Everything goes by field id. A field comes into sight once the answers show that it applies."""

    asked: list[int]
    opening: list[int]
    steps: list[int]
    """The lists, and the typed fields with suggestions."""
    runs: list[list[int]]
    """Typed fields that share a screen."""
    set_aside: list[int]
    nothing_to_pick: list[int]
    """The dependent lists that are not asked, as no value stands under their parent's answer."""
    notes: dict[int | str, list[str]]
    """By the field that they stand above, or under "review"."""


def of(draft: Draft, entry: EntryState, outlook: Outlook, shown: Field | None) -> Outline:
    form = draft.form
    walk = entry.walk
    scope = entry.scope
    hidden = scope.closed | scope.waiting.difference(draft.answers, [shown.id] if shown else [])
    lists = iter(outlook.order)
    in_order = [next(lists) if form.fields[each].is_choice else each for each in walk.with_notes]
    asked = []
    notes: dict[int | str, list[str]] = {}
    pending: list[str] = []
    for field in (form.fields[each] for each in in_order if each not in hidden):
        if field.logic.is_note:
            result = reference_to(field.name) if field.logic.calculation else ""
            pending.append(scope.worded(" ".join(filter(None, [field.label, result, field.help]))))
            continue
        asked.append(field.id)
        if pending and field.id not in outlook.passed:
            notes[field.id] = pending
            pending = []
    suggested = [] if draft.row.blind else walk.suggested
    return Outline(
        asked,
        opening=[each for each in walk.opening if each not in hidden],
        steps=[field_id for field_id in asked if form.fields[field_id].is_choice or field_id in suggested],
        runs=_runs(form, asked, {*suggested, *(field.id for field in form.document_fields)}),
        set_aside=[each for each in walk.sequence if each in scope.closed and draft.answers.get(each)],
        nothing_to_pick=[
            field.id
            for field in form.choice_fields
            if draft.answers.get(field.id) is None and has_nothing_to_offer(form, field, draft.answers)
        ],
        notes=notes | {"review": pending},
    )


def _runs(form: Form, asked: list[int], alone: set[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    previous = None
    for field in (form.fields[each] for each in asked):
        may_share = field.is_typed and field.id not in alone
        if may_share and previous and previous.id not in alone and _share_a_screen(form, previous, field):
            runs[-1].append(field.id)
        elif field.is_typed:
            runs.append([field.id])
        previous = field
    return runs


def _share_a_screen(form: Form, first: Field, second: Field) -> bool:
    """A field whose condition reads something typed gets a new screen, as that may have just changed."""
    if first.is_choice or form.is_known_at_start(first) != form.is_known_at_start(second):
        return False
    if second.logic.condition not in ("", first.logic.condition):
        reads_only_lists = all(form.fields[each].is_choice for each in form.dependencies.reads[second.id])
        return reads_only_lists and first.logic.section == second.logic.section
    return form.is_known_at_start(first) or first.logic.section == second.logic.section
