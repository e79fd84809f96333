"""What holds for a form as a whole, its settings as a file, and deleting it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from taskorder.errors import InputError
from taskorder.forms.form import Form
from taskorder.forms.settings import ModelName, Settings, Ticking
from taskorder.tables import settings_file
from taskorder.tables.settings_file import SettingsFile
from taskorder.ui import frame
from taskorder.ui.downloads import download
from taskorder.workspace import forms, learning
from taskorder.workspace.forms import StoredForm

_MODELS = {
    ModelName.DEFAULT: "Default: the best in our tests",
    ModelName.SVM: "SVM: the research paper's classifier",
    ModelName.TEXT_ONLY: "Text only: ignores earlier answers",
    ModelName.MOST_FREQUENT: "Most frequent: ignores the record",
}
_TICKINGS = {
    Ticking.LEAST_EFFORT: "Least effort: fewest corrections",
    Ticking.BEST_F1: "Best F1: closest to the true values",
}


def show(stored: StoredForm) -> None:
    left, right = st.columns([4, 3], gap="large")
    with left, frame.attempt():
        _edit(stored)
    with right:
        _as_file(stored)
        _delete(stored)


def _edit(stored: StoredForm) -> None:
    # A Save is read against the settings that its person saw, though a colleague may have changed them since.
    seen, saving = f"settings-seen-{stored.id}", f"save-settings-{stored.id}"
    if not st.session_state.get(saving):
        st.session_state[seen] = stored.form.name, stored.form.settings
    old_name, old = st.session_state[seen]
    with st.form(f"settings-{stored.id}-{old}"):
        name = st.text_input("Name", old_name, disabled=stored.is_demo, help="Links and API calls use it.").strip()
        changes = _ask_changes(old)
        if st.form_submit_button("Save settings", key=saving, type="primary"):

            def edited(now: Form) -> Form:
                renamed = now if name == old_name else replace(now, name=name)
                return replace(renamed, settings=replace(now.settings, **changes))

            forms.edit(frame.workspace(), stored.id, edited)
            learning.keep_up(frame.workspace(), stored.id)
            st.query_params["form"] = stored.form.name if name == old_name else name
            frame.done("The settings are saved.")


def _ask_changes(old: Settings) -> dict[str, Any]:
    """Show the settings, and return by name those that the person has changed."""
    model, ticking = st.columns(2)
    addition, deletion = st.columns(2)
    retraining, unaided = st.columns(2)
    old_percent = 100.0 * old.unaided_share
    percent = unaided.number_input(
        "Records without suggestions, in %",
        0.0,
        100.0,
        old_percent,
        1.0,
        "%g",
        help="To measure the time that suggestions save.",
    )
    shown = {
        "model": model.selectbox("Model", _MODELS, list(_MODELS).index(old.model), _MODELS.__getitem__),
        "ticking": ticking.selectbox(
            "Tick values for", _TICKINGS, list(_TICKINGS).index(old.ticking), _TICKINGS.__getitem__
        ),
        "addition_cost": addition.number_input("Effort of adding a value", 0.0, None, float(old.addition_cost), 0.5),
        "deletion_cost": deletion.number_input("Effort of unticking one", 0.0, None, float(old.deletion_cost), 0.5),
        "adaptive": st.checkbox(
            "Let the order vary with the record",
            old.adaptive,
            help="It saves a little more, but breaks people's habits. With few records, it may stay fixed.",
        ),
        "unaided_share": old.unaided_share if percent == old_percent else percent / 100,
        "retrain_after": retraining.number_input(
            "Retrain after this many new records", 0, None, old.retrain_after, 50, help="0 means only when asked."
        ),
    }
    return {name: value for name, value in shown.items() if value != getattr(old, name)}


def _as_file(stored: StoredForm) -> None:
    st.subheader("Settings as a file", anchor=False)
    st.caption("The fields, lists, rules and order, with no records. The commands take it too.")
    download(
        "Download TOML",
        lambda: settings_file.dump(stored.form, stored.order, stored.reading),
        f"{stored.form.name}.toml",
    )
    download("Download as XLSForm", lambda: forms.as_xlsform(stored), f"{stored.form.name}.xlsx")
    upload = st.file_uploader("Upload settings", max_upload_size=50, key=f"toml-{stored.id}-{stored.row.revision}")
    with frame.attempt():
        if upload and st.button("Apply these settings"):
            given = SettingsFile.parse(upload.getvalue(), upload.name)
            forms.edit(frame.workspace(), stored.id, given.applied_to, given.order_in(given.applied_to(stored.form)))
            frame.done("The settings are applied.")


def _delete(stored: StoredForm) -> None:
    with st.expander("Delete this form"), frame.attempt():
        st.write("Its records, their history and its models go too, for good. Export the records first.")
        typed = st.text_input("Type the form's name to confirm", key=f"delete-{stored.id}")
        if st.button("Delete the form"):
            if typed.strip() != stored.form.name:
                raise InputError(f'Nothing was deleted. To confirm, type "{stored.form.name}".')
            forms.delete(frame.workspace(), stored.id)
            st.query_params.clear()
            frame.done(f"“{stored.form.name}” is deleted." + " A demo form then starts afresh." * stored.is_demo)
