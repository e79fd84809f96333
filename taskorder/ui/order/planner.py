"""Trying rules and moves by hand, seeing what they cost, and making the result the form's order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
import streamlit as st

from taskorder.errors import InputError
from taskorder.evaluation import wording
from taskorder.forms.form import Form
from taskorder.forms.settings import Place, Rule
from taskorder.ordering import rules
from taskorder.ordering.preferences import Preferences
from taskorder.scoring.metrics import Metric
from taskorder.ui import charts, findings, frame
from taskorder.ui.confirming import confirmed
from taskorder.ui.downloads import download_table
from taskorder.ui.order import arc_diagram
from taskorder.workspace.analysis import effort, kept, orders, preferences
from taskorder.workspace.analysis.preferences import Evidence
from taskorder.workspace.forms import StoredForm

_PLACES = {
    "comes first": Place.FIRST,
    "comes last": Place.LAST,
    "comes before": Place.BEFORE,
    "is at position": Place.AT,
}


@dataclass
class Plan:
    """What this person is trying. The form is untouched until they adopt it."""

    rules: tuple[Rule, ...]
    order: list[int] | None
    """None stands for the solver's."""


def _plan_for(stored: StoredForm) -> Plan:
    """It starts from the form's own order, and again whenever that, the form's fields or its rules change."""
    key = f"plan-{stored.id}"
    now = ([(field.id, field.choices.parent) for field in stored.form.step_fields], stored.form.rules, stored.order)
    based_on, plan = st.session_state.get(key, (None, None))
    if based_on != now:
        plan = Plan(stored.form.rules, stored.order)
        st.session_state[key] = now, plan
    return cast(Plan, plan)


def show_finding(stored: StoredForm) -> None:
    """The verdict is the Effort page's own, so that the two never differ."""
    standing = kept.find(frame.workspace(), effort.saving(stored.id))
    if standing.result is not None and "order" not in standing.changed:
        findings.headline(wording.order_verdict(effort.report_of(standing)))
        st.caption(f"That is the result of the Effort page. {standing.mark or ''}")
    elif asked := [each for each in stored.order if stored.form.fields[each].is_asked]:
        names = _short_names(stored.form)
        findings.headline(f"The form begins with “{names[asked[0]]}” and ends with “{names[asked[-1]]}”.")
        st.caption("This order has no verdict yet. The Effort page tests whether it beats a random one.")


def show(stored: StoredForm, evidence: Evidence, found: Mapping[Metric, Preferences]) -> None:
    plan = _plan_for(stored)
    wishes = found[Metric.UTILITY]
    form = replace(stored.form, rules=plan.rules)
    solution = orders.solve(frame.workspace(), form, wishes)
    order = plan.order or solution.order
    st.write(
        "For each pair of fields, one way round saves more effort than the other. No order can suit every pair, so "
        "a solver finds the one that gives up least. Add a rule or move a field to see what that costs."
    )
    if len(set(rules.phases_of(form))) > 1:
        st.caption(rules.WHY_PHASES)
    picture, controls = st.columns([3, 2], gap="large")
    with picture:
        trying = "the solver's order" if order == solution.order else "your order"
        st.subheader("In use" if order == stored.order else f"Trying {trying}", anchor=False)
        cells = np.ix_(*[rules.to_positions(form, order)] * 2)
        names = [form.fields[each].title for each in order]
        arc_diagram.show(names, 100 * wishes.margins[cells], wishes.stands_out[cells], " points")
        if order == solution.order:
            arc_diagram.show_proof(solution, 100, ".2f")
    with controls:
        _trial(stored, evidence, plan, order)
        starts = {
            "Try the solver's order": solution.order,
            "Back to the form's order": rules.mended(form, stored.order),
        }
        for label, start in starts.items():
            if start != order and st.button(label, type="tertiary", icon=":material/swap_vert:"):
                plan.order = start
                st.rerun()
        _rules(form, evidence, wishes, plan, None if order == solution.order else order)
        _by_hand(form, plan, order)


def _trial(stored: StoredForm, evidence: Evidence, plan: Plan, order: list[int]) -> None:
    form = stored.form
    is_new = order != stored.order
    label = "Effort saved in a quick trial"
    saving = f"{orders.saving(evidence, order):.1%}"
    said = [preferences.setting(frame.workspace(), stored, evidence)]
    with st.container(border=True):
        if is_new:
            gain = orders.gain(evidence, order, stored.order)
            st.metric(label, saving, f"{wording.points(gain.value, '+')} against the form's order", "off")
            said += [wording.interval(gain), "The solver went by the same records, which flatters its orders."]
        else:
            st.metric(label, saving)
            said.append("It serves to compare orders. The Effort page has what a team will get.")
        st.caption(" ".join(said))
        with st.container(horizontal=True, vertical_alignment="center"):
            if not is_new and plan.rules == form.rules:
                st.markdown(":green[:material/check:] The form uses this order", width="content")
            elif st.button("Make it the form's order", type="primary"):
                orders.adopt(frame.workspace(), stored.id, order, plan.rules)
                frame.done("New records are asked in this order. Those that are open keep theirs.")
            table = pd.DataFrame(
                {"position": range(1, len(order) + 1), "field": [form.fields[each].name for each in order]}
            )
            download_table("Download", table, f"{form.name}-{'tried-' if is_new else ''}order.csv")


def _rules(form: Form, evidence: Evidence, wishes: Preferences, plan: Plan, by_hand: list[int] | None) -> None:
    """The solver's order is solved again under other rules, and one that was made by hand only bends to them."""
    st.subheader("Rules", anchor=False)
    for rule in plan.rules:
        others = tuple(other for other in plan.rules if other != rule)
        with_it, without = (
            orders.solve(frame.workspace(), replace(form, rules=each), wishes).order for each in (plan.rules, others)
        )
        cost = orders.saving(evidence, without) - orders.saving(evidence, with_it)
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(
                f"{rules.describe(form, rule)}: costs {wording.points(cost) if cost >= 0.0005 else 'nothing'}",
                width="stretch",
            )
            question = f"Remove this rule?\n{rules.describe(form, rule)}"
            if confirmed("Remove", question, (form.name, rule), yes="Yes, remove"):
                plan.rules = others
                plan.order = by_hand
                st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = _ask_field(form, "Field")
        place = _PLACES[st.selectbox("Rule", _PLACES)]
        other = _ask_field(form, "Other field") if place is Place.BEFORE else 0
        other = st.number_input("Position", 1, len(rules.places_for(form, field))) if place is Place.AT else other
        wanted = st.button("Add rule")
    with frame.attempt():
        if wanted:
            ruled = replace(form, rules=tuple(dict.fromkeys([*plan.rules, Rule(field, place, other)])))
            rules.constraints_of(ruled)
            plan.rules = ruled.rules
            plan.order = by_hand and rules.mended(ruled, by_hand)
            st.rerun()


def _by_hand(form: Form, plan: Plan, order: list[int]) -> None:
    st.subheader("Arrange by hand", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = _ask_field(form, "Move")
        position = st.number_input("To position", 1, len(order))
        wanted = st.button("Move field")
    with frame.attempt():
        if wanted:
            moved = [each for each in order if each != field]
            moved.insert(position - 1, field)
            if broken := rules.broken_by(form, moved):
                raise InputError(
                    f"That move breaks a rule: {'; '.join(rules.describe(form, each) for each in broken)}. Remove the "
                    "rule first."
                )
            if rules.completed(form, moved) != moved:
                raise InputError(f"That move is not possible. {rules.WHY_PHASES}")
            plan.order = moved
            st.rerun()


def _ask_field(form: Form, label: str) -> int:
    names = _short_names(form)
    return st.selectbox(label, list(names), format_func=names.__getitem__, width=440)


def _short_names(form: Form) -> dict[int, str]:
    field_ids = rules.completed(form, [])
    return dict(zip(field_ids, charts.shortened([form.fields[at].title for at in field_ids], 48), strict=True))
