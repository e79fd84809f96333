"""Trying rules and moves by hand, seeing what they cost, and making the result the form's order."""

from collections.abc import Mapping
from dataclasses import replace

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
from taskorder.ui.effort import saving_figure
from taskorder.ui.order import arc_diagram, plan
from taskorder.workspace.analysis import effort, orders
from taskorder.workspace.analysis.preferences import Evidence
from taskorder.workspace.forms import StoredForm

_PLACES = {
    "comes first": Place.FIRST,
    "comes last": Place.LAST,
    "comes before": Place.BEFORE,
    "is at position": Place.AT,
}
_PRESSED_FOR = "order-to-adopt"


def show_finding(stored: StoredForm) -> None:
    """The verdict is the Effort page's own, so that the two never differ."""
    if standing := effort.saving_in_this_order(frame.workspace(), stored.id):
        findings.headline(wording.order_verdict(effort.report_of(standing)))
        st.caption(f"That is the result of the Effort page. {standing.mark or ''}")
    elif asked := rules.asked(stored.form, stored.order):
        names = _short_names(stored.form)
        findings.headline(f"The form begins with “{names[asked[0]]}” and ends with “{names[asked[-1]]}”.")
        st.caption("To learn whether this order saves work against a random one, open the Effort page.")


def show(stored: StoredForm, evidence: Evidence, found: Mapping[Metric, Preferences]) -> None:
    wishes = found[Metric.UTILITY]
    form = plan.ruled_form(stored)
    solution = orders.solve(frame.workspace(), form, wishes)
    order = plan.tried_order(stored, form, solution.order)
    _adopt_if_pressed(stored, form, order)
    st.write(
        "The form asks its fields in this order, from the top down. An answer helps it to suggest the later ones, so "
        "some orders leave people less work than others. Add a rule or move a field to see what that changes. The "
        "form stays as it is until you make the result its order."
    )
    if rules.has_phases(form):
        st.caption(rules.WHY_PHASES)
    picture, controls = st.columns([3, 2], gap="large")
    with picture:
        trying = "the recommended order" if order == solution.order else "your order"
        st.subheader("In use" if order == stored.order else f"Trying {trying}", anchor=False)
        asked = rules.asked(form, order)
        cells = np.ix_(*[rules.to_positions(form, asked)] * 2)
        names = [form.fields[field_id].title for field_id in asked]
        arc_diagram.show(names, 100 * wishes.margins[cells], wishes.stands_out[cells], " points")
        if order == solution.order:
            with st.expander("How this order was found"):
                st.write(
                    "For each pair of fields, one way round saves more effort than the other. No order suits every "
                    "pair, so a solver finds the one that gives up least."
                )
                arc_diagram.show_proof(solution, 100, ".2f")
    with controls:
        _trial(stored, evidence, form, order)
        if order != solution.order:
            _offer("Try the recommended order", plan.BEST)
        if order != rules.mended(form, stored.order):
            _offer("Back to the form's order", [])
        _rules(stored, form, evidence, wishes, plan.BEST if order == solution.order else order)
        _by_hand(form, order)


def _offer(label: str, order: plan.Tried) -> None:
    st.button(label, type="tertiary", icon=":material/swap_vert:", on_click=plan.try_order, args=(order,))


def _adopt_if_pressed(stored: StoredForm, form: Form, order: list[int]) -> None:
    """A press is for the order and the rules that were on the screen. Someone else may have changed either since."""
    if (seen := st.session_state.pop(_PRESSED_FOR, None)) is None:
        return
    if seen != (stored.id, order, set(form.rules)):
        frame.problem(
            "Your order was not adopted, because the form changed while this page was open. Below is what you were "
            "trying, fitted to the form as it is now. Check it, and make it the form's order if you still want it."
        )
        return
    orders.adopt(frame.workspace(), stored.id, order, form.rules)
    plan.forget()
    frame.done("New records are asked in this order. Those that are open keep theirs.")


def _trial(stored: StoredForm, evidence: Evidence, form: Form, order: list[int]) -> None:
    is_new = order != stored.order
    saving = f"{orders.saving(evidence, order):.1%}"
    said = [saving_figure.MEANING, saving_figure.about_the_trial(stored, evidence)]
    with st.container(border=True):
        if is_new:
            gain = orders.gain(evidence, order, stored.order)
            st.metric(saving_figure.TRIED, saving, f"{wording.points(gain.value, '+')} against the form's order", "off")
            flattered = "The recommended order was chosen on these same records, which flatters it."
            said = [wording.interval(gain), *said, flattered]
        else:
            st.metric(saving_figure.TRIED, saving)
        st.caption(" ".join(said))
        with st.container(horizontal=True, vertical_alignment="center"):
            if not is_new and set(form.rules) == set(stored.form.rules):
                st.markdown(":green[:material/check:] The form uses this order", width="content")
            else:
                shown = {_PRESSED_FOR: (stored.id, order, set(form.rules))}
                st.button("Make it the form's order", type="primary", on_click=st.session_state.update, args=(shown,))
            names = [form.fields[field_id].name for field_id in rules.asked(form, order)]
            table = pd.DataFrame({"position": range(1, len(names) + 1), "field": names})
            download_table("Download", table, f"{form.name}-{'tried-' if is_new else ''}order.csv")


def _rules(stored: StoredForm, form: Form, evidence: Evidence, wishes: Preferences, tried: plan.Tried) -> None:
    """The solver's order is solved again under other rules, and one that was made by hand only bends to them."""

    def go_on_with(wished: tuple[Rule, ...]) -> None:
        ruled = replace(form, rules=wished)
        rules.constraints_of(ruled)
        plan.try_rules(stored, wished)
        plan.try_order(plan.BEST if isinstance(tried, str) else rules.mended(ruled, tried))
        st.rerun()

    st.subheader("Rules", anchor=False)
    for rule in form.rules:
        others = tuple(other for other in form.rules if other != rule)
        with_it, without = (
            orders.solve(frame.workspace(), replace(form, rules=own), wishes).order for own in (form.rules, others)
        )
        cost = orders.saving(evidence, without) - orders.saving(evidence, with_it)
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(
                f"{rules.describe(form, rule)}: costs {wording.points(cost) if cost >= 0.0005 else 'nothing'}",
                width="stretch",
            )
            question = f"Remove this rule?\n{rules.describe(form, rule)}"
            if confirmed("Remove", question, (form.name, rule), yes="Yes, remove"):
                go_on_with(others)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = _ask_field(form, "Field")
        place = _PLACES[st.selectbox("Rule", _PLACES)]
        other = _ask_field(form, "Other field") if place is Place.BEFORE else 0
        other = st.number_input("Position", 1, len(rules.places_for(form, field))) if place is Place.AT else other
        wanted = st.button("Add rule")
    with frame.attempt():
        if wanted:
            go_on_with(tuple(dict.fromkeys([*form.rules, Rule(field, place, other)])))


def _by_hand(form: Form, order: list[int]) -> None:
    asked = rules.asked(form, order)
    st.subheader("Arrange by hand", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = _ask_field(form, "Move")
        position = st.number_input("To position", 1, len(asked))
        wanted = st.button("Move field")
    with frame.attempt():
        if wanted:
            moved = [field_id for field_id in order if field_id != field]
            moved.insert(len(order) - len(asked) + position - 1, field)  # lists that are not asked stand first
            if broken := rules.broken_by(form, moved):
                raise InputError(
                    f"That move breaks a rule: {'; '.join(rules.describe(form, rule) for rule in broken)}. Remove the "
                    "rule first."
                )
            if rules.completed(form, moved) != moved:
                raise InputError(f"That move is not possible. {rules.WHY_PHASES}")
            if rules.mended(form, moved) != moved:
                raise InputError(
                    "That move is not possible. A field comes after those that its condition reads, and stays in its "
                    "section."
                )
            plan.try_order(moved)
            st.rerun()


def _ask_field(form: Form, label: str) -> int:
    names = _short_names(form)
    return st.selectbox(label, list(names), format_func=names.__getitem__, width=440)


def _short_names(form: Form) -> dict[int, str]:
    field_ids = rules.asked(form, rules.completed(form, []))
    return dict(zip(field_ids, charts.shortened([form.captions[at] for at in field_ids], 48), strict=True))
