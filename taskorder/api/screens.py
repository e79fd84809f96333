"""What the Fill page needs to draw a draft, under the names that its scripts use."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from taskorder.entry import EntryState
from taskorder.forms import conformity, dates
from taskorder.forms.answers import Answer, Shown
from taskorder.forms.dependent_lists import misfits
from taskorder.forms.field import Field, Need, Presence
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import file_name
from taskorder.forms.logic.scope import Scope
from taskorder.forms.spelling import search_key
from taskorder.workspace import Workspace
from taskorder.workspace.documents import duplicates
from taskorder.workspace.filling import drafts, examples, explanations, listings, outlines, saving, suggestions, walking
from taskorder.workspace.filling.drafts import Draft
from taskorder.workspace.filling.walking import Outlook, Passing

if TYPE_CHECKING:
    from taskorder.assistant_state import AssistantState

Show: TypeAlias = int | Literal["resume", "next", "review"]
"""A field by its id, where the work stopped, the next stop, or the whole record."""

RANKED_VALUES = 100
"""A step holds no more. The rest of a longer list is fetched apart."""
RANKED_CODES = 500
"""A search puts these in the order of their chances, and the rest in the order of their list."""
TYPED_SUGGESTIONS = 5


def screen(workspace: Workspace, draft: Draft, show: Show, passing: Passing) -> dict[str, Any]:
    carried = suggestions.starting_answers(workspace, draft)
    assistant = walking.assistant_of(workspace, draft)
    outlook = walking.look_ahead(assistant, draft, passing, carried)
    whole = walking.with_passed(draft, outlook)
    entry = walking.entry_of(assistant, whole)
    field = _field_to_show(whole, entry, show)
    described = _draft(workspace, draft, entry.scope) | _walk(draft, outlines.of(whole, entry, outlook, field), outlook)
    described["sureRight"] = (
        None if draft.row.blind else assistant.sureness.measured(draft.form.settings.precision).precision
    )
    described["problems"] = walking.problems(whole, entry) | saving.id_problems(workspace, draft)
    described["carried"] = _shown(draft, carried)
    listed = (described[part] for part in ("conflicts", "carried", "proposed"))
    described["captions"] = _captions(draft, entry.scope, [_shown(draft, whole.answers), *listed])
    if field is None:
        return {"draft": described, "place": "review", "review": _review(workspace, draft, whole, entry)}
    if not field.is_choice and field.id not in described["steps"]:
        return {"draft": described, "place": field.id}
    step = _step(workspace, assistant, whole, entry, field) if field.is_choice else _typed_step(entry, field)
    if (proposal := outlook.proposed.get(field.id)) and not carried.get(field.id):  # as the record so far shows it
        step |= {"preselected": proposal.preselected, "unsure": proposal.unsure, "confidence": proposal.confidence}
    step["checkWeight"] = None if draft.row.blind else walking.check_weight(draft, outlook, passing, field.id)
    step["spotCheck"] = field.id in outlook.spot_checks
    return {"draft": described, "place": field.id, "step" if field.is_choice else "typedStep": step}


def summary(draft: Draft) -> dict[int, Shown]:
    """The answers by which a person knows an unfinished record again."""
    fields = draft.form.fields
    named = {field.id: file_name(str(draft.answers.get(field.id) or "")) for field in draft.form.document_fields}
    return {
        at: fields[at].choices.captions(answer) if isinstance(answer, list) else answer
        for at, answer in sorted((_shown(draft, draft.answers) | named).items())
        if fields[at].presence in (Presence.ASKED, Presence.CONTEXT)
    }


def _shown(draft: Draft, answers: Mapping[int, Answer]) -> dict[int, Shown]:
    return {field_id: draft.form.fields[field_id].show(answer) for field_id, answer in answers.items()}


def _captions(draft: Draft, scope: Scope, shown: Iterable[Mapping[int, Shown]]) -> dict[int, dict[str, str]]:
    """By field id, each code among these answers with its label."""
    captions: dict[int, dict[str, str]] = defaultdict(dict)
    for at, answer in chain.from_iterable(each.items() for each in shown):
        if draft.form.fields[at].choices.code_list and isinstance(answer, list):
            choices = scope.labelled(draft.form.fields[at]).choices
            captions[at].update(zip(answer, choices.captions(answer), strict=True))
    return captions


def _field_to_show(draft: Draft, entry: EntryState, show: Show) -> Field | None:
    if (
        isinstance(show, int)
        and (field := drafts.field_with_id(draft.form, show)).is_asked
        and entry.applies(field.name)
    ):
        return field
    return None if show == "review" else walking.next_stop(draft, entry, resuming=show == "resume")


def _draft(workspace: Workspace, draft: Draft, scope: Scope) -> dict[str, Any]:
    row = draft.row
    return {
        "id": row.id,
        "formName": draft.form.name,
        "fields": [
            _field(field, conformity.need_of(draft.form, field, draft.answers), scope) for field in draft.form.fields
        ],
        "context": [field.id for field in draft.form.fields if field.presence is Presence.CONTEXT],
        "answers": _shown(draft, draft.answers),
        "conflicts": _shown(draft, {field_id: conflict.standing for field_id, conflict in draft.conflicts.items()}),
        "conflictsOfTabs": [
            at
            for at, conflict in draft.conflicts.items()
            if not draft.form.fields[at].same(conflict.standing, draft.base.get(at))
        ],
        "revision": row.revision,
        "isExample": row.example_id is not None,
        "unsaved": bool(draft.changed or draft.coded),
        "record": row.record_id,
        "recordAuthor": draft.record and draft.record.author,
        "obstacle": saving.obstacle(draft),
        "queued": row.task_id is not None or row.recheck_id is not None,
        "finishedElsewhere": bool(draft.task and draft.task.done),
        "blind": row.blind,
    }


def _walk(draft: Draft, outline: outlines.Outline, outlook: Outlook) -> dict[str, Any]:
    """A Save that was refused has left its passed answers in the draft. Nobody has stopped at those either."""
    sent = {at: walking.as_preselected(draft.form.fields[at], draft.answers[at]) for at in draft.passed}
    has_nothing_to_go_on = bool(outline.opening) and not any(draft.answers.values()) and not draft.log
    proposed = {at: step for at, step in outlook.proposed.items() if not (step.unsure or has_nothing_to_go_on)}
    return {
        "opening": outline.opening,
        "steps": outline.steps,
        "asked": outline.asked,
        "runs": outline.runs,
        "setAside": outline.set_aside,
        "nothingToPick": outline.nothing_to_pick,
        "notes": outline.notes,
        "passed": sent | {at: step.preselected for at, step in outlook.passed.items()},
        "proposed": {at: step.preselected for at, step in proposed.items()},
    }


def _field(field: Field, need: Need, scope: Scope) -> dict[str, Any]:
    return {
        "id": field.id,
        "name": scope.worded(field.title),
        "linkName": field.name
        if field.presence in (Presence.ASKED, Presence.CONTEXT) and field.kind not in (Kind.DOCUMENT, Kind.IGNORED)
        else None,
        "section": " › ".join(map(scope.worded, field.logic.section)),
        "hidesCodes": field.choices.code_list.hides_codes,
        "carriesOver": field.carry_over,
        "kind": field.kind,
        "help": scope.worded(field.help),
        "required": need is not Need.OPTIONAL,
        "mayBeNone": need is not Need.REQUIRED,
        "closed": field.choices.closed,
        "example": field.calendar.date_format and dates.spell(dates.EXAMPLE, field.calendar.date_format),
    }


def _step(
    workspace: Workspace, assistant: "AssistantState", draft: Draft, entry: EntryState, field: Field
) -> dict[str, Any]:
    parent = None if field.choices.parent is None else draft.form.fields[field.choices.parent]
    parent_answer = draft.answers.get(parent.id) if parent else None
    own_listing = listings.in_record(draft.form, field, draft.answers, entry.scope)
    listing = own_listing or listings.of_field(workspace, draft.stored, field, parent_answer)
    if draft.row.blind:
        values = list(islice(listing.search_keys, RANKED_VALUES))
        aid: dict[str, Any] = {}
    else:
        step = entry.suggest(field.name, RANKED_CODES if field.choices.code_list else RANKED_VALUES)
        values = [each.value for each in step.suggestions]
        aid = {
            "probabilities": [round(each.probability, 5) for each in step.suggestions],
            "preselected": step.preselected,
            "unsure": step.unsure,
            "confidence": step.confidence,
            "fresh": suggestions.fresh(assistant, field, listing.search_keys),
        }
    is_short = len(values) >= len(listing.search_keys) and len(listing.elsewhere) <= RANKED_VALUES
    is_whole = is_short and not listing.codes
    return aid | {
        "field": field.id,
        "values": values,
        "searchKeys": list(map(search_key, values)),
        "numbered": listing.numbered,
        "elsewhere": listing.elsewhere if is_whole else [],
        "wholeList": None
        if is_whole
        else {
            "digest": listing.digest,
            "parentAnswer": parent and parent.show(parent_answer),
            "sent": own_listing and whole_list(own_listing),
        },
    }


def whole_list(listing: listings.Listing) -> dict[str, Any]:
    values = [] if listing.codes else list(listing.search_keys.items())
    return {"values": values, "codes": listing.codes, "elsewhere": listing.elsewhere}


def _typed_step(entry: EntryState, field: Field) -> dict[str, Any]:
    offer = entry.offer(field, TYPED_SUGGESTIONS)
    return {
        "suggestions": [
            {
                "value": candidate.value,
                "probability": round(candidate.probability, 5),
                "place": candidate.place and dict(zip(("field", "start", "end"), candidate.place, strict=True)),
            }
            for candidate in offer.candidates
        ],
        "preselected": [offer.preselected] if offer.preselected else [],
        "confidence": offer.confidence,
        "completions": entry.suggester.completions(field),
    }


def _review(workspace: Workspace, draft: Draft, whole: Draft, entry: EntryState) -> dict[str, Any]:
    # The true values stay on the server until the person has been through every field.
    verdict = (
        examples.verdict(workspace, draft) if set(draft.order) <= entry.scope.closed.union(whole.answers) else None
    )
    return {
        "doubts": {}
        if draft.row.blind
        else explanations.doubts(whole, entry) | explanations.typed_doubts(whole, entry),
        "duplicates": [
            {"record": record_id, "likeness": likeness} for record_id, likeness in _duplicates(workspace, draft, whole)
        ],
        "unlisted": saving.unlisted(draft),
        "strays": _strays(whole),
        "unconsidered": saving.is_unconsidered(draft),
        "example": verdict and _example(draft, verdict),
    }


def _duplicates(workspace: Workspace, draft: Draft, whole: Draft) -> list[duplicates.Duplicate]:
    """A correction's record was weighed when it was saved, and a recheck's would give the first answers away."""
    own_id = draft.record.id if draft.record else None
    return [] if draft.is_correction or draft.recheck else duplicates.of(workspace, draft.stored, whole.answers, own_id)


def _strays(draft: Draft) -> dict[int, str]:
    """By field id, a remark on a value that belongs under another answer to the field's parent."""
    return {
        field.id: conformity.note_on_misfit(draft.form, field, value_id)
        for field in draft.form.choice_fields
        for value_id in misfits(draft.form, field, draft.answers)
    }


def _example(draft: Draft, verdict: examples.ExampleVerdict) -> dict[str, Any]:
    return {
        "truth": _shown(draft, verdict.truth),
        "values": verdict.values,
        "additions": verdict.additions,
        "deletions": verdict.deletions,
        "effortSaved": verdict.effort_saved,
    }
