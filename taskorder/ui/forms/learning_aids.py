"""What a lead can add to a form's learning: a precision for its sure answers, and a sentence encoder."""

import pandas as pd
import streamlit as st

from taskorder.forms.settings import DEFAULT_ENCODER
from taskorder.ordering import rules
from taskorder.ui import frame
from taskorder.workspace import encoders, forms, learning, models
from taskorder.workspace.forms import StoredForm

_PRECISIONS = (0.8, 0.9, 0.95, 0.98, 0.99)
_WHY_EFFORT_DIFFERS = (
    "This is of the model in use. The Effort page can differ: it tests another model on other records, and leaves "
    "out the sure answers that the form asks anyway, to check itself."
)


def show_sureness(stored: StoredForm) -> None:
    sureness = models.sureness(frame.workspace(), stored)
    if not len(sureness.checks):
        return
    precision = stored.form.settings.precision
    st.subheader("Sure answers", anchor=False)
    st.write("People can let the form fill in the answers that it is sure of, and look only at the others.")
    wished = st.segmented_control(
        "Of those, at least so many must be exactly right",
        sorted({*_PRECISIONS, precision}),
        default=precision,
        required=True,
        format_func=lambda share: f"{100 * share:g}%",
        key=f"precision-{stored.id}-{precision}",
    )
    if wished != precision:
        forms.edit_settings(frame.workspace(), stored.id, precision=wished)
        frame.done(f"Sure answers must now be {100 * wished:g}% right.")
    asked = rules.asked(stored.form, stored.order)
    fields = [("The whole form", None), *((stored.form.fields[field_id].title, field_id) for field_id in asked)]
    rows = [(title, *sureness.measured(precision, field_id)) for title, field_id in fields]
    if rows[0][1] == 0:
        st.caption(
            "At this precision nothing is sure yet. Every field is asked until enough answers have been checked. "
            + _WHY_EFFORT_DIFFERS
        )
        return
    share = st.column_config.NumberColumn(format="percent", step=0.001)
    table = pd.DataFrame(rows, columns=["Field", "Sure", "Right among those", "Checked answers"])
    columns = {"Sure": share, "Right among those": share}
    st.dataframe(table, width=640, height="content", hide_index=True, column_config=columns, placeholder="—")
    st.caption(
        "Measured on records that training did not see, and on the answers that people have checked since. "
        + _WHY_EFFORT_DIFFERS
    )


def show_encoder(stored: StoredForm, is_training: bool) -> None:
    if not encoders.could_help(stored):
        return
    workspace = frame.workspace()
    name = stored.form.settings.encoder
    st.subheader("Meaning", anchor=False)
    if encoders.is_proposed(workspace, stored):
        frame.notice("This form has few records to learn from, so reading for meaning is likely to help it.")
    is_on = st.toggle("Read texts for their meaning", bool(name), key=f"encoder-{stored.id}-{name}")
    if name:
        st.text(f"The sentence encoder {name} runs on this computer. No record leaves it.")
    else:
        st.caption(
            "The form can then suggest a value by what its name means, even before anyone has used it. Turning this "
            f"on downloads the sentence encoder {DEFAULT_ENCODER} ({encoders.DEFAULT_MEGABYTES} MB) from "
            "Hugging Face, once. It runs on this computer, and no record leaves it."
        )
    if is_on and not name:
        _turn_on(stored, DEFAULT_ENCODER)
    elif name and not is_on:
        encoders.turn_off(workspace, stored.id)
        frame.done("The form goes by spelling alone again.")
    elif problem := encoders.problem(stored):
        frame.notice(f"Suggestions go by spelling alone. {problem}")
        if st.button("Download it"):
            _turn_on(stored, name)
    elif name and not is_training:
        for note in models.current(workspace, stored).notes:
            st.text(note)
    _ask_other_encoder(stored)


def _ask_other_encoder(stored: StoredForm) -> None:
    with st.expander("Use another encoder"), frame.attempt():
        if name := st.text_input("Its name on Hugging Face, or its folder on this computer", width=480).strip():
            size = encoders.download_size(name)
            if st.button(f"Download {size / 1e6:,.0f} MB and use it" if size else "Use it"):
                _turn_on(stored, name)


def _turn_on(stored: StoredForm, name: str) -> None:
    with frame.attempt():
        with st.spinner("Getting the encoder"):
            encoders.turn_on(frame.workspace(), stored.id, name)
        learning.start(frame.workspace(), stored.id)
        frame.done("The form learns again, now with the meaning of its texts.")
