"""From an uploaded file, through a preview in which every guess can be changed, to a form."""

import math
from dataclasses import dataclass, field, replace
from itertools import islice

import streamlit as st

from taskorder.forms import dating
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.tables.interpreting import Reading
from taskorder.tables.options import ReadOptions
from taskorder.ui import frame, uploads
from taskorder.ui.forms import form_words, model_versions, xlsform_preview
from taskorder.workspace import importing
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.importing import File

_COLUMNS_A_PAGE = 25
_UPLOADER = "new-form"


@dataclass
class Preview:
    """What is kept of an upload between runs of the page."""

    upload_id: str
    kinds: dict[str, Kind] = field(default_factory=dict)
    id: str | None = None
    date: str | None = None
    written_afterwards: set[str] = field(default_factory=set)
    last: tuple[ReadOptions, Reading] | None = None

    def set_kind(self, name: str, kind: Kind) -> None:
        """A form has one id, so the column that was named for that before is guessed anew."""
        if self.id and (kind is Kind.ID or name == self.id):
            del self.kinds[self.id]
            self.id = None
        self.kinds[name] = kind
        if kind is Kind.ID:
            self.id = name

    def read(self, file: File, options: ReadOptions) -> Reading:
        if self.last is None or self.last[0] != options:
            with st.spinner("Reading the file"):
                self.last = options, file.read(options)
        return self.last[1]


def show() -> None:
    if (uploaded := uploads.ask_table("An export of your past records, one record a row", _UPLOADER)) is None:
        st.session_state.pop("preview", None)
        return
    upload_id, file = uploaded
    if "preview" not in st.session_state or st.session_state["preview"].upload_id != upload_id:
        st.session_state["preview"] = Preview(upload_id)
    preview: Preview = st.session_state["preview"]
    options = replace(
        uploads.ask_options(upload_id), kinds=tuple(preview.kinds.items()), id=preview.id, may_be_empty=True
    )
    reading = preview.read(file, options)
    if reading.records.form.xlsform:
        if made_from_xlsform := xlsform_preview.show(file, reading, upload_id):
            _leave_for(made_from_xlsform)
        return
    if len(reading.sheets) > 1:
        frame.notice(
            f"The workbook has the sheets {', '.join(reading.sheets)}. To read another, name it under “How to read the "
            "file”."
        )
    if reading.ambiguous_dates and options.date_order is None:
        frame.notice(
            f"The dates in {', '.join(reading.ambiguous_dates)} leave open which part comes first. Say which under "
            "“How to read the file”.",
            ":orange[:material/warning:]",
        )
    frame.show_notes([*reading.records.notes, *file.lacking(reading.records)])
    st.markdown(f"**{len(reading.records):,} records.** Check what each column is.")
    _ask_kinds(reading, preview)
    _ask_id(reading.records, preview)
    records = _ask_date(_ask_what_is_known(reading.records, preview), preview)
    free_name = importing.free_name(frame.workspace(), records.form.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name of the form", free_name, key=f"name-{upload_id}-{free_name}", width=400, persist_state="session"
        )
        wanted = st.button("Make the form", type="primary")
    with frame.attempt(), st.spinner("Storing the records"):
        if wanted:
            named = replace(records, form=replace(records.form, name=name.strip()))
            made = importing.create(
                frame.workspace(),
                named,
                file,
                replace(options, may_be_empty=False),
                frame.person().name,
                layout=reading.layout,
            )
            _leave_for(made.stored)


def _leave_for(made: StoredForm) -> None:
    del st.session_state["preview"]
    uploads.forget(_UPLOADER)
    model_versions.go_to(made)


def _ask_kinds(reading: Reading, preview: Preview) -> None:
    records, rows = reading.records, st.container(border=True, gap="xsmall")
    pages = math.ceil(len(records.form.fields) / _COLUMNS_A_PAGE)
    first = _COLUMNS_A_PAGE * (st.pagination(pages, key=f"columns-{preview.upload_id}") - 1 if pages > 1 else 0)

    def change(name: str, key: str) -> None:
        preview.set_kind(name, st.session_state[key])

    for each in records.form.fields[first : first + _COLUMNS_A_PAGE]:
        name, kind, reason, examples = rows.columns([2, 2, 2, 4], vertical_alignment="center")
        name.text(each.name)
        key = f"kind-{preview.upload_id}-{each.id}-{each.kind}"
        kind.selectbox(
            f"Kind of column {each.id + 1}",
            list(Kind),
            list(Kind).index(each.kind),
            form_words.KINDS.__getitem__,
            key,
            on_change=change,
            args=(each.name, key),
            label_visibility="collapsed",
        )
        reason.caption(f"Because {reading.reasons[each.name]}.")
        examples.text(_examples(records, each))


def _examples(records: Records, column: Field) -> str:
    if column.is_choice:
        shown = f"{len(column.choices.values):,} values: " + " · ".join(
            column.choices.captions(column.choices.values[:5])
        )
    else:
        shown = " · ".join(dict.fromkeys(islice(filter(None, records.columns[column.id]), 3)))
    shown = " ".join(shown[:400].split())
    return shown if len(shown) < 80 else shown[:79] + "…"


def _ask_id(records: Records, preview: Preview) -> None:
    ids = [each.name for each in records.form.fields if each.kind is Kind.ID]
    key = f"id-{preview.upload_id}-{ids}"

    def change() -> None:
        preview.set_kind(st.session_state[key], Kind.ID)

    if len(ids) > 1:
        st.selectbox("Which column tells one record from another?", ids, key=key, on_change=change, width=400)


def _ask_date(records: Records, preview: Preview) -> Records:
    names = [each.name for each in records.form.opening_dates]
    fullest = dating.fullest(records)
    if fullest is None or len(names) < 2:
        return replace(records, form=dating.dated_by(records.form, None))
    chosen = preview.date if preview.date in names else fullest.name
    key = f"date-{preview.upload_id}-{names}"

    def change() -> None:
        preview.date = st.session_state[key]

    question = "Which date tells which records are the latest?"
    st.selectbox(question, names, names.index(chosen), key=key, on_change=change, width=400)
    return replace(records, form=dating.dated_by(records.form, chosen))


def _ask_what_is_known(records: Records, preview: Preview) -> Records:
    typed = [each.name for each in records.form.fields if each.is_typed]
    if not typed:
        return records
    key = f"known-{preview.upload_id}-{typed}"

    def change() -> None:
        preview.written_afterwards = preview.written_afterwards.union(typed).difference(st.session_state[key])

    known = [name for name in typed if name not in preview.written_afterwards]
    or_copied = ", or stand in its document" if records.form.document_fields else ""
    question = f"Which of these are known when a person starts a record{or_copied}?"
    st.multiselect(question, typed, known, key=key, on_change=change)
    st.warning(
        "Take out anything that is written afterwards, such as a resolution or a closing note. It gives the answers "
        "away, so the results would look better than they will be. It is then asked last, and not learned from."
    )
    fields = tuple(
        replace(each, asked_last=each.name in typed and each.name not in known) for each in records.form.fields
    )
    return replace(records, form=replace(records.form, fields=fields))
