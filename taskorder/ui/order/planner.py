"""Trying rules and moves by hand, seeing what they cost, and making the result the form's order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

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
from taskorder.ui import frame
from taskorder.ui.downloads import download_table
from taskorder.ui.order import arc_diagram
from taskorder.workspace.analysis import orders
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
    by_hand: list[int] | None = None


def _plan_for(stored: StoredForm) -> Plan:
    """It starts afresh when someone else changes the form's fields or rules."""
    current = stored.form.rules
    key = f"plan-{stored.id}-{[(field.id, field.parent) for field in stored.form.choice_fields]}"
    based_on, plan = st.session_state.get(key, (current, Plan(current)))
    kept: Plan = plan if current in (based_on, plan.rules) else Plan(current)
    st.session_state[key] = current, kept
    return kept


def show(stored: StoredForm, evidence: Evidence, found: Mapping[Metric, Preferences]) -> None:
    plan, wishes = _plan_for(stored), found[Metric.UTILITY]
    form = replace(stored.form, rules=plan.rules)
    solution = orders.solve(frame.workspace(), form, wishes)
    order = plan.by_hand or solution.order
    st.write(
        "For each pair of fields, one way round saves more effort than the other. No order can suit every pair, so "
        "a solver finds the one that gives up least. Add a rule or move a field to see what that costs."
    )
    picture, controls = st.columns([3, 2], gap="large")
    with picture:
        st.subheader("Your order" if plan.by_hand else "The solver's order", anchor=False)
        cells, names = np.ix_(*[rules.to_positions(form, order)] * 2), [form.fields[each].title for each in order]
        is_clear = np.abs(wishes.margins) > 2 * wishes.errors
        arc_diagram.show(names, 100 * wishes.margins[cells], is_clear[cells], " points")
        if not plan.by_hand:
            arc_diagram.show_proof(solution, 100, ".2f")
    with controls:
        _verdict(stored, evidence, plan, order)
        _rules(form, evidence, wishes, plan)
        _by_hand(stored, form, plan, order)


def _verdict(stored: StoredForm, evidence: Evidence, plan: Plan, order: list[int]) -> None:
    form, is_new = stored.form, order != stored.order
    gain = orders.gain(evidence, order, stored.order if is_new else None)
    against = "the form's order" if is_new else "a random order"
    with st.container(border=True):
        st.metric(
            "Effort saved with this order",
            f"{orders.saving(evidence, order):.1%}",
            f"{wording.points(gain.value, '+')} against {against}",
            "normal" if gain.is_clear else "off",
        )
        st.caption(
            f"{wording.interval(gain)} Measured on {len(evidence.held_out):,} records that the model did not learn "
            "from. The solver went by the same records, so its orders look slightly better than they are."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if not is_new and plan.rules == form.rules:
                st.badge("The form uses this order", icon=":material/check:", color="green")
            elif st.button("Make it the form's order", type="primary"):
                orders.adopt(frame.workspace(), stored.id, order, plan.rules)
                frame.done("New records are asked in this order. Those that are open keep theirs.")
            table = pd.DataFrame(
                {"position": range(1, len(order) + 1), "field": [form.fields[each].name for each in order]}
            )
            download_table("Download", table, f"{form.name}-order.csv")


def _rules(form: Form, evidence: Evidence, wishes: Preferences, plan: Plan) -> None:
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
            if st.button("Remove", f"remove-{rule}", type="tertiary"):
                plan.rules = others
                st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = _ask_field(form, "Field")
        place = _PLACES[st.selectbox("Rule", _PLACES)]
        other = _ask_field(form, "Other field") if place is Place.BEFORE else 0
        other = st.number_input("Position", 1, len(form.choice_fields)) if place is Place.AT else other
        wanted = st.button("Add rule")
    with frame.attempt():
        if wanted:
            ruled = replace(form, rules=tuple(dict.fromkeys([*plan.rules, Rule(field, place, other)])))
            rules.constraints_of(ruled)
            plan.rules, plan.by_hand = ruled.rules, plan.by_hand and rules.mended(ruled, plan.by_hand)
            st.rerun()


def _by_hand(stored: StoredForm, form: Form, plan: Plan, order: list[int]) -> None:
    st.subheader("Arrange by hand", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field, position = _ask_field(form, "Move"), st.number_input("To position", 1, len(order))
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
            plan.by_hand = moved
            st.rerun()
    starts = {"Back to the solver's order": None, "Start from the form's order": rules.mended(form, stored.order)}
    for label, start in starts.items():
        if (start != order if start else plan.by_hand) and st.button(label, type="tertiary", icon=":material/undo:"):
            plan.by_hand = start
            st.rerun()


def _ask_field(form: Form, label: str) -> int:
    return st.selectbox(label, [field.id for field in form.choice_fields], format_func=lambda at: form.fields[at].title)
