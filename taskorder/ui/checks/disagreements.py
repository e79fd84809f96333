"""Settling disagreements by keyboard. It is a component of our own, since Streamlit's widgets lose keys."""

import uuid
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from taskorder.changes.blind_checks import Pair
from taskorder.changes.content import Origin
from taskorder.errors import TaskorderError, counted
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.ui import frame
from taskorder.ui.assets import STATIC
from taskorder.ui.records import documents
from taskorder.ui.records.answer_words import worded
from taskorder.workspace.checks import ruling
from taskorder.workspace.checks.ruling import Disagreement
from taskorder.workspace.forms import StoredForm

_LONGEST_SHOWN = 20_000
_SCRIPT = (STATIC / "disagreement.js").read_text(encoding="utf-8")
_STYLES = "".join((STATIC / name).read_text(encoding="utf-8") for name in ("keyed-form.css", "disagreement.css"))
_SOURCES = {Origin.IMPORTED: "Imported", Origin.CODED: "Coded automatically", Origin.DERIVED: "Worked out"}


@dataclass
class _Sitting:
    """A lead's way through the list. A reply counts only for the very disagreement that it was given to."""

    shown: Disagreement | None = None
    token: str = ""
    outcome: str = ""
    put_off: set[int] = field(default_factory=set)


def show(form: StoredForm) -> None:
    workspace = frame.workspace()
    sitting: _Sitting = st.session_state.setdefault(f"disagreements-{form.id}", _Sitting())
    found = ruling.unsettled(workspace, form.id, len(sitting.put_off) + 1)
    if all(own.recheck.id in sitting.put_off for own in found):
        sitting.put_off.clear()
    current = next((own for own in found if own.recheck.id not in sitting.put_off), None)
    if current != sitting.shown:
        if current and sitting.shown:
            sitting.outcome = "The list has changed meanwhile, so no pick was kept. Look at this record again."
        sitting.shown, sitting.token = current, uuid.uuid4().hex
    if current is None:
        frame.notice(f"{sitting.outcome} No disagreement is left to settle.".strip())
        sitting.outcome = ""
        return
    held = [own for own in form.form.document_fields if current.standing[own.id]]
    beside, pages = st.columns(2) if held else (st.container(), st.container())
    with pages:
        for own in held:
            documents.show_one(current.standing[own.id], f"disagreement-{current.recheck.id}-{own.id}")
    data = _described(form.form, current) | {"token": sitting.token, "outcome": sitting.outcome}
    data["left"] = f"{counted(ruling.count(workspace, form.id), 'record')} to settle"
    with beside:
        component = st.components.v2.component("taskorder_disagreement", js=_SCRIPT, css=_STYLES)
        reply = component(key="disagreement", data=data, on_ruling_change=lambda: None).get("ruling")
    if reply and reply["token"] == sitting.token:
        sitting.outcome = _settle(form, sitting, current, reply["choices"])
        sitting.shown = None
        st.rerun()


def _settle(form: StoredForm, sitting: _Sitting, seen: Disagreement, choices: list[int] | None) -> str:
    """Return what to tell the lead. With no choices, the record is put off until the others are done."""
    if choices is None:
        sitting.put_off.add(seen.recheck.id)
        return f"Record {seen.recheck.record_id} is left for later."
    pairs = zip(seen.differences, choices, strict=True)
    chosen = {pair.field_id: _options(form.form, seen, pair)[choice][1] for pair, choice in pairs}
    try:
        ruling.settle(frame.workspace(), form.id, seen, chosen, frame.person().name)
    except TaskorderError as refusal:
        return f"Record {seen.recheck.record_id} was not settled. {refusal}"
    return f"Record {seen.recheck.record_id} is settled."


def _options(form: Form, seen: Disagreement, pair: Pair) -> list[tuple[str, Answer]]:
    """Return who says what. A record that was corrected since has a third answer."""
    own, standing = form.fields[pair.field_id], seen.standing[pair.field_id]
    first = _SOURCES.get(pair.first_origin) or pair.first_author or "First answer"
    first = "Not answered at first" if pair.first is None else first
    options = [(first, pair.first), (seen.recheck.holder or "Second answer", pair.second)]
    is_third = not any(own.same(standing, answer) for _, answer in options)
    return [*options, ("As corrected since", standing)] if is_third else options


def _described(form: Form, seen: Disagreement) -> dict[str, Any]:
    differing = {pair.field_id for pair in seen.differences}
    agreed = [own for own in form.fields if seen.standing[own.id] and own.id not in differing]
    return {
        "record": seen.recheck.record_id,
        "link": f"/?{urlencode({'form': form.name, 'record': seen.recheck.record_id})}",
        "rest": [(own.title, worded(own, seen.standing[own.id])[:_LONGEST_SHOWN]) for own in agreed],
        "differences": [
            {
                "field": form.fields[pair.field_id].title,
                "options": [
                    (who, worded(form.fields[pair.field_id], answer)) for who, answer in _options(form, seen, pair)
                ],
            }
            for pair in seen.differences
        ],
    }
