"""Taking a table from a person, with what they can say about how to read it."""

import streamlit as st

from taskorder.runtime import files
from taskorder.tables.options import ReadOptions
from taskorder.workspace.importing import File

DATE_ORDERS = {
    "dmy": "Day first: 03/04/2026 is 3 April",
    "mdy": "Month first: 03/04/2026 is 4 March",
    "ymd": "Year first: 26-04-03 is 3 April 2026",
}


def ask_table(label: str, key: str) -> tuple[str, File] | None:
    """With an id that is new for each upload."""
    formats = "CSV, TSV, Excel, OpenDocument, JSON, JSON Lines or Parquet. Text formats may be gzipped."
    if (upload := st.file_uploader(label, help=formats, key=key)) is None:
        return None
    return upload.file_id, File(upload.name, files.unpacked(upload.getvalue(), upload.name))


def ask_options(key: str) -> ReadOptions:
    with st.expander("How to read the file"):
        left, right = st.columns(2)
        separator = left.text_input(
            "Between several values in a cell", placeholder="Found by itself", key=f"separator-{key}"
        )
        encoding = right.text_input("Encoding", placeholder="Found by itself", key=f"encoding-{key}")
        missing = left.multiselect(
            "Cells that mean “not answered”",
            ["?", "-", "n/a", "unknown"],
            accept_new_options=True,
            key=f"missing-{key}",
        )
        order = right.selectbox(
            "Dates that could be read in several ways", DATE_ORDERS, None, DATE_ORDERS.__getitem__, key=f"dates-{key}"
        )
        blank = left.checkbox("A blank means “not answered”, rather than “none”", key=f"blank-{key}")
        sheet = right.text_input("Sheet", placeholder="Found by itself", key=f"sheet-{key}")
    return ReadOptions(
        separator=separator or None,
        missing=(*missing, *[""] * blank),
        encoding=encoding.strip() or None,
        sheet=sheet or None,
        date_order=order,
    )
