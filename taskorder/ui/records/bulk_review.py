"""Review in bulk. The list is a component of our own, since Streamlit's widgets lose keys."""

import uuid
from dataclasses import dataclass, field

import streamlit as st

from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.ui import frame
from taskorder.ui.assets import STATIC
from taskorder.ui.records import changeset_list
from taskorder.workspace.backlog import reviewing
from taskorder.workspace.backlog.reviewing import ProposedRecord, Verdict
from taskorder.workspace.forms import StoredForm

ROWS = 9
"""Each has a digit, and all fit on a screen, so that Enter confirms nothing that was out of sight."""
_SCRIPT = (STATIC / "bulk-review.js").read_text(encoding="utf-8")
_STYLES = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("keyed-form.css", "bulk-review.css"))


@dataclass
class _Sitting:
    """One person's review of one field. Its groups hold still while they work through them."""

    subject: tuple[int, int]
    """The ids of the form and the field."""
    groups: dict[tuple[int, ...], list[ProposedRecord]] = field(default_factory=dict)
    proposal: tuple[int, ...] | None = None
    outcome: str = ""
    token: str = ""
    """Names the list on the screen. A reply counts only for the list that it was given to."""

    def move_on(self, outcome: str) -> None:
        self.outcome = outcome
        self.token = uuid.uuid4().hex


def show(form: StoredForm) -> None:
    ordered = (form.form.fields[field_id] for field_id in form.order)
    fields = {form.form.captions[field.id]: field for field in ordered if field.is_asked}
    if not fields:
        frame.notice("No field of this form has suggestions yet, so there is nothing to review.")
        return
    choices = st.container(horizontal=True, vertical_alignment="bottom")
    last = reviewing.last_of(frame.workspace(), form.id, frame.person().name)
    key = f"bulk-field-{form.id}"
    for title, own in fields.items():
        if last and own.id == last.changeset.details.field_id:  # go on where the person left off
            st.session_state.setdefault(key, title)
    target = fields[choices.selectbox("Field", fields, key=key)]
    sitting = _sitting(form, target)
    if sitting.groups and target.is_choice:
        with choices:
            _pick_proposal(sitting, target)
    with choices:
        wants_undoing = last is not None and changeset_list.asks_to_undo(last)
    if last and wants_undoing:
        sitting.move_on(f"Undone. {changeset_list.undo(form, last)}")
        sitting.groups = {}
        st.rerun()
    if sitting.proposal in sitting.groups:
        _list(sitting, target)
    else:
        frame.notice(f"{sitting.outcome} No waiting record has a proposal for this field to review.".strip())


def _sitting(form: StoredForm, target: Field) -> _Sitting:
    sitting: _Sitting | None = st.session_state.get("bulk-sitting")
    if sitting is None or sitting.subject != (form.id, target.id):
        sitting = st.session_state["bulk-sitting"] = _Sitting((form.id, target.id))
    if not sitting.groups:
        with st.spinner("Grouping the queue"):
            sitting.groups = reviewing.groups(frame.workspace(), form.id, target.id, frame.person().name)
        sitting.move_on(sitting.outcome)
    if sitting.proposal not in sitting.groups:
        sitting.proposal = next(iter(sitting.groups), None)
    return sitting


def _pick_proposal(sitting: _Sitting, target: Field) -> None:
    key = f"bulk-proposal-{sitting.token}"
    labels = {f"{_name(target, each)} ({len(group):,})": each for each, group in sitting.groups.items()}

    def pick() -> None:
        sitting.proposal = labels[st.session_state[key]]
        sitting.move_on("")

    st.selectbox("Proposal", labels, list(labels.values()).index(sitting.proposal or ()), key=key, on_change=pick)


def _list(sitting: _Sitting, target: Field) -> None:
    proposal = sitting.proposal or ()
    shown = sitting.groups[proposal][:ROWS]
    data = {
        "token": sitting.token,
        "field": target.title,
        "proposal": _name(target, proposal) if target.is_choice else f"{len(sitting.groups[proposal]):,} proposals",
        "outcome": sitting.outcome,
        "rows": list(map(_row, shown)),
    }
    component = st.components.v2.component("taskorder_bulk_review", js=_SCRIPT, css=_STYLES)
    reply = component(key="bulk-review", data=data, on_verdict_change=lambda: None).get("verdict")
    if not reply or reply["token"] != sitting.token:
        return
    confirmed = {listed.task_id: listed.answer for listed in shown if listed.task_id in reply["ticked"]}
    verdict = Verdict(target.id, confirmed, {listed.task_id for listed in shown} - confirmed.keys())
    sitting.move_on("That was not stored. Try again.")
    stored = reviewing.store(frame.workspace(), sitting.subject[0], verdict, frame.person().name)
    sitting.groups[proposal] = sitting.groups[proposal][ROWS:]
    if not sitting.groups[proposal]:
        del sitting.groups[proposal]
    sitting.move_on(_outcome(stored, len(shown), target))
    st.rerun()


def _row(listed: ProposedRecord) -> dict[str, object]:
    return {
        "id": listed.task_id,
        "typed": listed.answer if isinstance(listed.answer, str) else "",
        "text": [part.replace("\n", " · ") for part in (listed.text, listed.marked, listed.text_after)],
        "confidence": listed.confidence,
    }


def _outcome(stored: Verdict, shown: int, target: Field) -> str:
    parts = [f"Confirmed {len(stored.confirmed)}."]
    if stored.turned_down:
        parts.append(f"Left {len(stored.turned_down)} for the Fill page.")
    if gone := shown - len(stored.confirmed) - len(stored.turned_down):
        in_use = ", or the id of another record" * (target.kind is Kind.ID)
        parts.append(f"Taken, answered or assigned by someone else meanwhile{in_use}: {gone}.")
    return " ".join(parts)


def _name(target: Field, value_ids: tuple[int, ...]) -> str:
    return " | ".join(map(target.choices.caption, value_ids)) or "(none)"
