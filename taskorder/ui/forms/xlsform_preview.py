"""An uploaded XLSForm: its language, what is not supported, and its exported answers."""

from dataclasses import replace

import streamlit as st

from taskorder.errors import counted
from taskorder.tables.interpreting import Reading
from taskorder.tables.options import ReadOptions
from taskorder.ui import frame, uploads
from taskorder.workspace import importing
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.importing import File


def show(file: File, reading: Reading, upload_id: str) -> StoredForm | None:
    """Return the form, once it has been made."""
    form = reading.records.form
    asked = [each for each in form.fields if each.is_asked]
    st.markdown(
        f"**An XLSForm with {counted(len(asked), 'question')}.** Picked from a list: {len(form.choice_fields):,}. "
        f"Asked only after certain answers: {sum(bool(field.logic.condition) for field in asked):,}."
    )
    frame.show_notes(reading.records.notes)
    language = form.xlsform.language if form.xlsform else ""
    if len(reading.languages) > 1:
        position = reading.languages.index(language)
        language = st.selectbox("Language of the labels", reading.languages, position, width=400)
    uploaded = uploads.ask_table("Its exported answers, if there are any yet", f"answers-{upload_id}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the form", importing.free_name(frame.workspace(), form.name), width=400)
        wanted = st.button("Make the form", type="primary")
    with frame.attempt(), st.spinner("Storing the form"):
        if wanted:
            options = ReadOptions(language=language)
            records = file.read(options).records
            if uploaded:
                records = importing.with_answers(records, uploaded[1])
            named = replace(records, form=replace(records.form, name=name.strip()))
            source = uploaded[1] if uploaded else file
            return importing.create(frame.workspace(), named, source, options, frame.person().name).stored
    return None
