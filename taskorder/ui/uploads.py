"""Taking a table from a person, with what they can say about how to read it."""

from typing import Final

import streamlit as st

from taskorder.runtime import files
from taskorder.tables.options import NO_HEADER, ReadOptions
from taskorder.workspace.importing import File

DATE_ORDERS = {
    "dmy": "Day first: 03/04/2026 is 3 April",
    "mdy": "Month first: 03/04/2026 is 4 March",
    "ymd": "Year first: 26-04-03 is 3 April 2026",
}
_LATEST = "latest-uploads"
_FORGOTTEN = "uploads-forgotten"
_GUESSED = "Found by itself"
_KEPT: Final = "session"


def ask_table(label: str, key: str) -> tuple[str, File] | None:
    """Return the file with an id that is new for each upload.

    Streamlit empties the uploader when its tab is left, so the session keeps the latest uploads until `forget`.
    """
    widget = f"{key}-{st.session_state.get(_FORGOTTEN, 0)}"

    def keep() -> None:
        others = [kept for kept in st.session_state.get(_LATEST, {}).items() if kept[0] != key]
        st.session_state[_LATEST] = dict(others[-1:]) | {key: st.session_state[widget]}  # a page has at most two

    formats = "CSV, TSV, Excel, OpenDocument, JSON, JSON Lines or Parquet. A zip file may hold documents beside it."
    upload = st.file_uploader(label, help=formats, key=widget, on_change=keep)
    if upload is None:
        upload = st.session_state.get(_LATEST, {}).get(key)
        if upload is None:
            return None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Uploaded: {upload.name}")
            st.button("Remove the file", f"remove-{key}", on_click=forget, args=(key,))
    return upload.file_id, File(upload.name, files.unpacked(upload.getvalue(), upload.name))


def forget(key: str) -> None:
    """Drop a file that has been used. Only a new key empties an uploader."""
    st.session_state.get(_LATEST, {}).pop(key, None)
    st.session_state[_FORGOTTEN] = st.session_state.get(_FORGOTTEN, 0) + 1


def ask_options(key: str) -> ReadOptions:
    with st.expander("How to read the file"):
        left, right = st.columns(2)
        with left:
            separator = _ask_text("Between several values in a cell", f"separator-{key}")
            missing = st.multiselect(
                "Cells that mean “not answered”",
                ["?", "-", "n/a", "unknown"],
                accept_new_options=True,
                key=f"missing-{key}",
                persist_state=_KEPT,
            )
            if st.checkbox("A blank means “not answered”, rather than “none”", key=f"blank-{key}", persist_state=_KEPT):
                missing = [*missing, ""]
            header = _ask_header(key)
        with right:
            encoding = _ask_text("Encoding", f"encoding-{key}")
            order = st.selectbox(
                "Dates that could be read in several ways",
                DATE_ORDERS,
                None,
                DATE_ORDERS.__getitem__,
                key=f"dates-{key}",
                persist_state=_KEPT,
            )
            sheet = _ask_text("Sheet", f"sheet-{key}")
    options = ReadOptions(
        separator=separator or None,
        missing=tuple(missing),
        encoding=encoding.strip() or None,
        sheet=sheet or None,
        date_order=order,
        header=header,
    )
    if options != ReadOptions():  # they outlast the tab, and the expander may hide them
        st.caption("What you set under “How to read the file” applies to this file.")
    return options


def _ask_text(label: str, key: str) -> str:
    return st.text_input(label, placeholder=_GUESSED, key=key, persist_state=_KEPT)


def _ask_header(key: str) -> int | str | None:
    row = st.number_input(
        "Row with the columns' names", 1, value=None, placeholder=_GUESSED, key=f"header-{key}", persist_state=_KEPT
    )
    has_none = st.checkbox("The file has no row of names", key=f"no-header-{key}", persist_state=_KEPT)
    return NO_HEADER if has_none else row
