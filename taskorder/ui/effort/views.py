"""The Effort page's three views."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from taskorder.evaluation import comparison, wording
from taskorder.forms.settings import ModelName
from taskorder.scoring.metrics import Metric
from taskorder.ui import downloads, frame, waiting
from taskorder.ui.effort import document, order_comparison, panels, saving_panels, usage_panels
from taskorder.workspace import forms
from taskorder.workspace.analysis import effort, usage
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.people import Role

_STAYS = "You can leave this page: the work goes on, and its result is kept."
_SIGN_TEST = "Sign test"


def linked_choice(label: str, names: dict[str, str]) -> str:
    """One of the keys. The choice lives in the URL, so that a reload finds the same result."""
    key = label.lower()
    linked = st.query_params.get(key)
    st.session_state[key] = linked if linked in names else next(iter(names))
    st.segmented_control(
        label,
        list(names),
        format_func=names.__getitem__,
        key=key,
        required=True,
        label_visibility="collapsed",
        on_change=lambda: st.query_params.update({key: st.session_state[key]}),
    )
    return str(st.session_state[key])


def offer_document(form: StoredForm) -> None:
    workspace = frame.workspace()
    if not (kept := effort.kept(effort.find_report(workspace, form))) or not (report := kept.report):
        return

    def report_file() -> bytes:
        found = (effort.kept(effort.find_comparison(workspace, form, model)) for model in _models(form))
        comparisons = [each.comparison for each in found if each and each.comparison]
        return document.build(form.form, report, comparisons, usage.of_form(workspace, form.id))

    downloads.download("Download the report", report_file, f"{form.form.name} effort.html")


def saving(form: StoredForm) -> None:
    ensure = partial(effort.ensure_report, frame.workspace(), form)
    kept = effort.EffortResult.from_json(
        waiting.until_done(ensure, f"Testing suggestions on records kept from them. {_STAYS}")
    )
    report = kept.report
    assert report is not None
    _headline(wording.headline(report), partial(ensure, again=True))
    st.write(f"{wording.findings(report)} {wording.order_verdict(report)}")
    for warning in report.warnings:
        frame.notice(warning, ":orange[:material/warning:]")
    panels.show_numbers(saving_panels.numbers(report))
    st.caption(f"{wording.setting(report)} {saving_panels.meaning(form.form.settings)}{_since(form, kept)}")
    panels.show(saving_panels.panels(report), form.form.name)


def orders(form: StoredForm) -> None:
    workspace = frame.workspace()
    comparison.check_comparable(form.form, effort.record_count(workspace, form))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("Does it matter in which order the fields are asked? This repeats a published experiment, with")
        model = ModelName(linked_choice("Model", {str(each): wording.MODELS[each] for each in _models(form)}))
    ensure = partial(effort.ensure_comparison, workspace, form, model)
    if effort.find_comparison(workspace, form, model) is None:
        if st.button("Compare orders", type="primary"):
            ensure()
            st.rerun()
        st.caption(f"It can take several minutes. {_STAYS}")
        return
    kept = effort.EffortResult.from_json(waiting.until_done(ensure, f"Comparing orders. {_STAYS}"))
    found = kept.comparison
    assert found is not None
    _headline(wording.comparison_verdict(found), partial(ensure, again=True))
    st.caption(order_comparison.setting(found) + _since(form, kept))
    panels.show([order_comparison.scores(found)], form.form.name)
    shown = st.segmented_control(
        "Compare each pair by", [*map(str, Metric), _SIGN_TEST], default="UTILITY", required=True
    )
    panels.show([order_comparison.matrix(found, None if shown == _SIGN_TEST else Metric(shown))], form.form.name)
    with st.expander("The methods and the metrics"):
        panels.show([order_comparison.glossary(found)], form.form.name)


def real_use(form: StoredForm) -> None:
    found = usage.of_form(frame.workspace(), form.id)
    if not found.periods:
        frame.notice("No record has been entered on the Fill page yet. Acceptance and time will show here.")
    panels.show_numbers(usage_panels.numbers(found))
    panels.show(usage_panels.panels(found), form.form.name)
    st.subheader("Time saved, and blind acceptance", anchor=False)
    for finding in usage_panels.findings(found):
        st.write(finding)
    _set_unaided_share(form)


def _set_unaided_share(form: StoredForm) -> None:
    may_change = frame.may(Role.ADMIN)
    with st.form(f"unaided-{form.id}"):
        st.write(
            "To measure both, have a share of the records entered with no suggestions. They are picked by chance. "
            "0 turns this off." + " An admin can change it." * (not may_change)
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


def _headline(text: str, run_again: Callable[[], object]) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.header(text, anchor=False)
        if st.button("Run again", icon=":material/refresh:"):
            run_again()
            st.rerun()


def _since(form: StoredForm, kept: effort.EffortResult) -> str:
    added = effort.record_count(frame.workspace(), form) - kept.records_then
    capped = f" At most {effort.MOST_RECORDS:,} records are used." * (kept.records_then > effort.MOST_RECORDS)
    return capped + f" The form has gained {added:,} since; run again to include them." * (added > 0)
