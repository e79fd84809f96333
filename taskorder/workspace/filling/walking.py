"""Walking through a draft: what is passed, what is proposed, where the person stops, and what keeps it unsaved."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from taskorder.assistant_state import AssistantState
from taskorder.changes.content import TestedStep
from taskorder.entry import EntryState, Step
from taskorder.forms import conformity
from taskorder.forms.answers import Answer, Shown
from taskorder.forms.dependent_lists import misfits
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.suggesting.sureness import SPOT_CHECK_SHARE, may_be_passed
from taskorder.workspace import Workspace, models
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Draft

_MOST_PROPOSED = 25
"""On a long form, each screen looks only so far ahead."""


class Passing(StrEnum):
    """Which proposals need no stop."""

    NONE = "none"
    SURE = "sure"
    ALL = "all"


@dataclass(frozen=True)
class Outlook:
    """The steps of a draft, by field id. No proposal is stored until its person saves the record."""

    order: list[int]
    """Of the lists alone, as only their order may vary with the record."""
    passed: dict[int, Step] = field(default_factory=dict)
    proposed: dict[int, Step] = field(default_factory=dict)
    """The open fields that the person will stop at, each as if the proposals before it were accepted."""
    spot_checks: set[int] = field(default_factory=set)
    """Those among them that would have been passed."""


def assistant_of(workspace: Workspace, draft: Draft) -> AssistantState:
    """The form's current model, in the order that the draft began with. Its first answer meets every Save so far."""
    form = draft.stored
    assistant = models.for_draft(workspace, form, draft.row.id) if draft.log else models.current(workspace, form)
    return assistant.reordered(draft.order)


def as_entry(workspace: Workspace, draft: Draft) -> EntryState:
    return entry_of(assistant_of(workspace, draft), draft)


def entry_of(assistant: AssistantState, draft: Draft) -> EntryState:
    entry = _started(assistant, draft)
    for field_id, answer in draft.answers.items():
        own = draft.form.fields[field_id]
        entry.answer(own.name, _fitted(own, answer))
    return entry


def look_ahead(assistant: AssistantState, draft: Draft, passing: Passing, carried: dict[int, Answer]) -> Outlook:
    """Up to the first stop, a field is judged by the answers before it alone, so later answers send no one back."""
    entry = _started(assistant, draft)
    walk = entry.walk
    outlook = Outlook(walk.choices, _coded_steps(draft))
    if draft.row.blind:
        return outlook
    asked = [field_id for field_id in walk.choices if field_id in _untouched(draft)]
    while (target := entry.next_field(set(walk.steps) - entry.scope.waiting)) is not None:
        if passing is not Passing.ALL and len(outlook.proposed) == _MOST_PROPOSED:
            break
        asked.append(target.id)
        if target.id in draft.answers:
            entry.answer(target.name, _fitted(target, draft.answers[target.id]))
            continue
        if target.id in outlook.passed:
            entry.answer(target.name, outlook.passed[target.id].preselected)
            continue
        step = _proposal(entry, draft, target, carried.get(target.id))
        is_sure = passing is Passing.SURE and step.sure and not outlook.proposed
        if is_sure and drafts.lot(draft.row.id, target.id) < SPOT_CHECK_SHARE:
            outlook.spot_checks.add(target.id)
            is_sure = False
        if is_sure or (passing is Passing.ALL and may_be_passed(target, bool(step.preselected), step.unsure)):
            outlook.passed[target.id] = step
        else:
            if not outlook.proposed and (later := _answer_the_rest(entry, draft)):
                asked += later
                step = _proposal(entry, draft, target, carried.get(target.id))
            outlook.proposed[target.id] = step
        is_an_answer = may_be_passed(target, bool(step.preselected), step.unsure)
        entry.answer(target.name, step.preselected if is_an_answer else None)
    lists = (field_id for field_id in dict.fromkeys([*asked, *walk.choices]) if field_id in walk.choices)
    return replace(outlook, order=list(lists)) if walk.varies else outlook


def check_weight(draft: Draft, outlook: Outlook, passing: Passing, field_id: int) -> float | None:
    """How many steps a stop here stands for, as a test of sureness. A visit that the person chose tests nothing."""
    if draft.is_correction or field_id in draft.answers or field_id in {*outlook.passed, *_turned_down(draft)}:
        return None
    if passing is Passing.NONE:
        return 1
    if passing is Passing.ALL or field_id != next(iter(outlook.proposed), None):
        return None
    return 1 / SPOT_CHECK_SHARE if field_id in outlook.spot_checks else 1


def withheld_steps(assistant: AssistantState, draft: Draft) -> tuple[TestedStep, ...]:
    """Return what a blind draft's person would have been offered. It is worked out only once they have answered."""
    entry = _started(assistant, draft)
    steps = []
    while (target := entry.next_field(entry.walk.steps)) is not None:
        if (answer := draft.answers.get(target.id)) is not None:
            step = entry.suggest(target.name, k=1)
            ticked = list(target.choices.ids_in(target.parse(step.preselected)) or ()) if target.is_choice else None
            steps.append(TestedStep(target.id, step.confidence, step.preselected if ticked is None else ticked, 1))
        entry.answer(target.name, _fitted(target, answer))
    return tuple(steps)


def with_passed(draft: Draft, outlook: Outlook) -> Draft:
    """The draft as saving would store it."""
    passed = {
        field_id: draft.form.fields[field_id].parse(step.preselected) for field_id, step in outlook.passed.items()
    }
    return replace(draft, answers=passed | draft.answers)


def next_stop(draft: Draft, entry: EntryState, resuming: bool) -> Field | None:
    """None is the review. An opening field that was left blank is asked again only before any choice was made."""
    walk = entry.walk
    latest = draft.form.fields[draft.log[-1].field_id] if draft.log else None
    if latest and latest.is_choice and entry.scope.complaint(latest):  # it is best mended at once
        return latest
    has_chosen = any(logged.field_id in walk.steps for logged in draft.log)
    is_starting = (resuming or bool(draft.form.document_fields)) and not has_chosen  # a document has its own screen
    opening = [each for each in walk.opening if is_starting or draft.form.fields[each].logic.condition]
    return entry.next_field([*opening, *walk.sequence[len(walk.opening) :]])


def problems(draft: Draft, entry: EntryState) -> dict[int, str]:
    """What keeps the draft from being saved, by field id."""
    fields = draft.form.fields
    stale = {
        child.id: f'"{child.title}" does not fit the new "{fields[child.choices.parent].title}". Answer it again.'
        for child in entry.outdated
        if child.choices.parent is not None
    }
    found = conformity.problems(draft.form, draft.answers, draft.base if draft.is_correction else None) | stale
    given = _untouched(draft) if draft.recheck else {}  # a second person answers only for what they are asked
    return {field_id: problem for field_id, problem in found.items() if field_id not in given}


def _started(assistant: AssistantState, draft: Draft) -> EntryState:
    """An entry with the text, and what the record came with. Those are known at once, so none outdates another."""
    fields = draft.form.fields
    suggested = assistant.suggester.typed_ids
    typed = {at: answer for at, answer in draft.answers.items() if not (fields[at].is_choice or at in suggested)}
    known = {fields[at].name: _fitted(fields[at], answer) for at, answer in (_untouched(draft) | typed).items()}
    settings = draft.form.settings
    adaptive = settings.adaptive and not draft.row.blind
    return assistant.start(known, adaptive=adaptive, precision=settings.precision)


def _coded_steps(draft: Draft) -> dict[int, Step]:
    """Coded answers are always passed, unless one no longer applies, or fits its field or parent."""
    fields = draft.form.fields
    coded = draft.coded
    closed = Scope(draft.form, coded | draft.answers).closed if coded else ()
    return {
        at: Step(fields[at].name, [], as_preselected(fields[at], answer))
        for at, answer in coded.items()
        if (fields[at].is_choice or at in draft.form.typed_steps)
        and at not in closed
        and not fields[at].problem(answer)
        and not misfits(draft.form, fields[at], coded | draft.answers)
    }


def as_preselected(target: Field, answer: Answer) -> list[str]:
    shown = target.show(answer)
    return [shown] if shown and isinstance(shown, str) else list(shown or ())


def _fitted(target: Field, answer: Answer) -> Shown:
    """For an entry, where a field has since come to take one value. The draft keeps them all for its person to pick."""
    return target.show(answer[:1] if answer and target.kind is Kind.SINGLE else answer)


def _untouched(draft: Draft) -> dict[int, Answer]:
    return {at: answer for at, answer in draft.base.items() if draft.form.fields[at].same(answer, draft.answers[at])}


def _answer_the_rest(entry: EntryState, draft: Draft) -> list[int]:
    given = entry.values
    steps = (draft.form.fields[field_id] for field_id in entry.walk.steps)
    later = [step for step in steps if step.id in draft.answers and step.name not in given]
    for step in later:
        entry.answer(step.name, _fitted(step, draft.answers[step.id]))
    return [step.id for step in later]


def _turned_down(draft: Draft) -> frozenset[int]:
    return draft.record.content.pending.turned_down if draft.record else frozenset()


def _proposal(entry: EntryState, draft: Draft, target: Field, carried: Answer) -> Step:
    step = entry.suggest(target.name, k=1)
    if target.id in _turned_down(draft):
        return Step(step.field, step.suggestions, [], unsure=True)
    if not carried or target.same(carried, target.parse(step.preselected)):
        return step
    return replace(step, preselected=as_preselected(target, carried), unsure=False, sure=False)
