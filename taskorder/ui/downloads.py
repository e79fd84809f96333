"""Download buttons. Content is made when the button is pressed, not on every run of the page."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st

from taskorder.tables.writing import rows_to_csv


def download(label: str, content: Callable[[], bytes], file_name: str) -> None:
    safe_name = re.sub(r"[^\w.()-]+", "-", file_name)
    st.download_button(label, content, safe_name, icon=":material/download:", on_click="ignore")


def download_table(label: str, table: pd.DataFrame, file_name: str) -> None:
    download(label, lambda: rows_to_csv([table.columns, *table.itertuples(index=False)]), file_name)
