"""The multi-label experiment's steps as a table, and as downloads."""

import json
from functools import partial

import pandas as pd
import streamlit as st

from taskorder.multilabel.experiment.ingredients import TITLES, Ingredient
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.ui import findings
from taskorder.ui.downloads import download, download_table
from taskorder.workspace.analysis.kept import AnalysisState

MEANINGS = {
    Ingredient.PLAIN: "One logistic regression for each label. Every label that is over 50% likely is picked.",
    Ingredient.AT_LEAST_ONE: "The same, but the likeliest label is always picked.",
    Ingredient.TUNED_THRESHOLD: "The same, with 50% replaced by the level that works best.",
    Ingredient.F_OPTIMAL: "For each record, pick the set of labels whose F1 is expected to be highest.",
    Ingredient.NEVER_EMPTY: "The same, but never pick no label at all.",
    Ingredient.POWER: "Take the square root of each feature, so that no few words drown out the rest.",
    Ingredient.RECENT: "Learn only from the latest records.",
    Ingredient.WEIGHTS: "Learn from all records, but let old ones count less.",
    Ingredient.SELECTION: "Keep only the features that are most tied to some label (χ²max).",
    Ingredient.VIEWS: "Average several models that keep different shares of the features.",
    Ingredient.L1: "Use a kind of logistic regression that sets most features' weights to zero.",
    Ingredient.SVM: "Use support vector machines, with their scores turned into probabilities.",
    Ingredient.STACKED: "Add a second model that learns which labels go together.",
    Ingredient.BLEND: "Average different kinds of model.",
    Ingredient.JOINT: "When picking a set, also predict how many labels come with each label.",
}


def show(report: ExperimentReport) -> None:
    st.markdown("\n".join(f"- **{TITLES[step.name]}.** {MEANINGS[step.name]}" for step in report.steps))
    st.caption("A model's cost says how closely it fits its training records. It is tuned once for all labels.")
    table = _table(report)
    formats = {
        name: st.column_config.NumberColumn(format="%.2f" if name.startswith("Seconds") else "%.3f")
        for name in table.select_dtypes("number")
    }
    st.dataframe(table, column_config=formats, hide_index=True, height="content")


def downloads(report: ExperimentReport, form_name: str, standing: AnalysisState) -> None:
    name = partial(findings.file_name, f"{form_name}-multilabel", standing)
    download_table("Download CSV", _table(report), name("csv"))
    download("Download JSON", lambda: json.dumps(report.to_json(), indent=1).encode(), name("json"))


def _table(report: ExperimentReport) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Idea": TITLES[step.name],
            "Chosen": step.name is report.chosen,
            "Validation F1": step.validation_f1,
            "Test F1": step.example_f1,
            "Micro F1": step.micro_f1,
            "Macro F1": step.macro_f1,
            # The plain method is measured against itself.
            "Gain": step.gain.value if step.gain else 0.0,
            "Gain, at least": step.gain.low if step.gain else 0.0,
            "Gain, at most": step.gain.high if step.gain else 0.0,
            "Over": TITLES[step.compared_with or step.name],
            "Seconds to train": step.training_seconds,
            "Seconds to pick": step.choosing_seconds,
            "Method": step.method,
        }
        for step in report.steps
    )
