"""The multi-label F1 experiment: which way of predicting a record's labels scores best, and why."""

import streamlit as st

from taskorder.multilabel.experiment import wording
from taskorder.multilabel.experiment.ingredients import Ingredient
from taskorder.ui import findings, frame
from taskorder.ui.multilabel import record_view, result_charts, run_options, step_table
from taskorder.workspace.analysis import multilabel

form = frame.pick_form("Multi-label F1")
opening = st.container()
st.write(
    "Could a computer fill in this form's lists alone, from just the text? This page finds out. It tries many ways to "
    "predict a record's **labels**, which are the values picked in its lists, and scores the best way on records that "
    "it has never seen. The score, **F1**, is 1 when the labels are exactly right, and falls towards 0 with each one "
    "that is missed or wrong. It is an experiment for analysts, and changes nothing in the form."
)
with st.expander("Try it on a file of your own"):
    st.markdown(
        "- **A spreadsheet or CSV** with a column of text and a column of labels: an admin makes a form from it on the "
        "Forms page, under New form. Then pick that form at the top of this page.\n"
        "- **ARFF or svmlight,** the formats of research data sets, go through the command line: "
        "`taskorder multilabel train.arff --test test.arff --labels labels.xml`"
    )
controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    experiment = run_options.pick_experiment(form)
standing = findings.until_kept(experiment, "Training about forty models.")
result = multilabel.result_of(standing)
report = result.report
with opening:
    findings.show_kept(wording.headline(report), experiment, standing)
with controls:
    st.space("stretch")
    step_table.downloads(report, form.form.name, standing)
run_options.show_records_used(result)

with st.container(horizontal=True):
    plain = report.step(Ingredient.PLAIN)
    low, high = report.interval
    st.metric(
        "F1 of the best way found",
        f"{report.example_f1:.3f}",
        help=f"The mean over the test records. Its 95% interval is {low:.3f} to {high:.3f}.",
    )
    st.metric("F1 of the plain method", f"{plain.example_f1:.3f}", help="It picks each label that is over 50% likely.")
    st.metric(
        "F1 of all answers together",
        f"{report.micro_f1:.3f}",
        help="The chosen method, with all hits and mistakes pooled. This is also called micro F1.",
    )
    st.metric(
        "F1 if rare labels count as much",
        f"{report.macro_f1:.3f}",
        help="The chosen method's mean over the labels, each scored by itself. This is also called macro F1.",
    )
st.write(f"**The chosen method.** {wording.chosen(report)}")

st.header("What each idea gains", anchor=False)
st.caption(
    "The first three are measured against the plain method, and each later one against the best method before it. "
    "A line is a 95% interval: if it crosses zero, the change may be chance. Times are for the whole method."
)
result_charts.gains(report)
with st.expander("What each idea is, and all its figures"):
    st.caption(f"The chosen method in full: {report.step(report.chosen).method}. {wording.setting(report)}")
    step_table.show(report)

st.header("One record", anchor=False)
record_view.show(form, result)

st.header("A closer look", anchor=False)
left, right = st.columns(2, gap="large")
with left:
    st.subheader("Fewer features, and L1 against L2", anchor=False)
    st.caption(
        "A feature is usually a word, and those most tied to some label are kept. L2 models give every feature a "
        "small weight; L1 models use only a few anyway."
    )
    result_charts.features_kept(report)
with right:
    st.subheader("Views against their average", anchor=False)
    st.caption("A view is a model with one share of the features. Their average can beat each of them.")
    result_charts.views(report)

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Favouring recent records", anchor=False)
    st.caption(
        "If habits change over time, the latest records teach most."
        if report.in_time_order
        else "These records have no dates, so this only shows what less data costs, and is never chosen."
    )
    result_charts.recency(report)
with right:
    st.subheader("Rare and common labels", anchor=False)
    st.caption("Labels are grouped by how many training records have them.")
    result_charts.by_frequency(report)

st.subheader("Could the test scores be foreseen?", anchor=False)
st.caption(
    "Each choice was made on validation records, which are set aside from the training records. "
    + wording.forecast(report)
)
result_charts.forecast(report)
