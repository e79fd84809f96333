"""The Effort page's three views."""

import streamlit as st

from taskorder.evaluation import wording
from taskorder.forms.settings import ModelName
from taskorder.scoring.metrics import Metric
from taskorder.team.person import Role
from taskorder.ui import downloads, findings, frame, waiting
from taskorder.ui.effort import document, order_comparison, panels, saving_panels, usage_panels
from taskorder.workspace import forms
from taskorder.workspace.analysis import effort, kept, usage
from taskorder.workspace.forms import StoredForm

_SIGN_TEST = "Sign test"


def offer_document(form: StoredForm) -> None:
    workspace = frame.workspace()
    if kept.find(workspace, effort.saving(form.id)).result is None:
        return

    def report_file() -> bytes:
        report = kept.find(workspace, effort.saving(form.id))
        compared = (kept.find(workspace, effort.orders_compared(form.id, model)) for model in _models(form))
        finished = [each for each in compared if each.result]
        return document.build(forms.get(workspace, form.id).form, report, finished, usage.of_form(workspace, form.id))

    downloads.download("Download the report", report_file, f"{form.form.name} effort.html")


def saving(form: StoredForm) -> None:
    waiting.until_trained(form)  # the first training gives the form its order
    analysis = effort.saving(form.id)
    standing = findings.until_kept(
        analysis, "Measuring how much work suggestions save, by entering some past records again."
    )
    report = effort.report_of(standing)
    findings.show_kept(wording.headline(report), analysis, standing)
    st.write(saving_panels.meaning(form.form.settings, report))
    for warning in report.warnings:
        frame.notice(warning, findings.WARNING)
    panels.show_numbers(saving_panels.numbers(report))
    st.markdown("\n".join(f"- {say(report)}" for say in (wording.stops, wording.keys, wording.order_verdict)))
    st.caption(wording.setting(report))
    panels.show(saving_panels.panels(form.form, report), form.form.name, standing)


def orders(form: StoredForm) -> None:
    workspace = frame.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("Which way of choosing an order is best? This repeats a published experiment, with")
        model = ModelName(findings.linked_choice("Model", {str(each): wording.MODELS[each] for each in _models(form)}))
    analysis = effort.orders_compared(form.id, model)
    if kept.find(workspace, analysis).is_untried:
        if st.button("Compare orders", type="primary"):
            kept.start(workspace, analysis)
            st.rerun()
        st.caption(f"It can take several minutes. {findings.STAYS}")
        return
    standing = findings.until_kept(analysis, "Comparing orders.")
    found = effort.comparison_of(standing)
    findings.show_kept(wording.comparison_verdict(found), analysis, standing)
    st.caption(order_comparison.setting(found))
    panels.show([order_comparison.scores(found)], form.form.name, standing)
    tests = {name: name for name in (*map(str, Metric), _SIGN_TEST)}
    shown = findings.linked_widget(findings.BUTTONS, "Compare each pair by", "test", tests, str(Metric.UTILITY))
    matrix = order_comparison.matrix(found, None if shown == _SIGN_TEST else Metric(shown))
    panels.show([matrix], form.form.name, standing)
    with st.expander("The methods and the metrics"):
        panels.show([order_comparison.glossary(found)], form.form.name)


def real_use(form: StoredForm) -> None:
    found = usage.of_form(frame.workspace(), form.id)
    if not found.periods:
        frame.notice("No record has been entered on the Fill page yet. Acceptance and time will show here.")
    panels.show_numbers(usage_panels.numbers(found))
    panels.show(usage_panels.panels(found), form.form.name)
    st.subheader("With suggestions and without", anchor=False)
    for finding in usage_panels.findings(found):
        st.write(finding)
    _set_unaided_share(form)


def _set_unaided_share(form: StoredForm) -> None:
    may_change = frame.may(Role.ADMIN)
    with st.form(f"unaided-{form.id}"):
        st.write(
            "To measure this, have a share of the new records answered blind, with no suggestions. Chance picks them. "
            "0 turns this off, and only an admin can change it."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            now = 100 * form.form.settings.unaided_share
            label = "Records without suggestions, in %"
            share = st.number_input(label, 0.0, 100.0, now, 5.0, "%g", disabled=not may_change, width=240)
            if st.form_submit_button("Save", disabled=not may_change) and may_change:
                forms.edit_settings(frame.workspace(), form.id, unaided_share=share / 100)
                frame.done(f"{share:g}% of new records will have no suggestions.")


def _models(form: StoredForm) -> list[ModelName]:
    return list(dict.fromkeys([ModelName.SVM, form.form.settings.model]))
