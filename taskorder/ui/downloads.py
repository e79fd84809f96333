"""Download buttons. Content is made when the button is pressed, and sent by api/downloads.py."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st

from taskorder.api.downloads import LEAST_ROLE, Download
from taskorder.runtime.files import Content
from taskorder.tables.writing import rows_to_csv
from taskorder.ui import frame
from taskorder.ui.assets import STATIC

_SCRIPT = (STATIC / "download.js").read_text(encoding="utf-8")
_STYLES = (STATIC / "download.css").read_text(encoding="utf-8")


def download(label: str, content: Callable[[], Content], file_name: str) -> None:
    """A button, for those whose role may download."""
    person = frame.person()
    if not person.may_act_as(LEAST_ROLE):
        return
    safe_name = re.sub(r"[^\w.()-]+", "-", file_name)
    # The session holds each button's download, so that its address lasts through reruns and ends with the page.
    held: dict[tuple[str, str], Download] = st.session_state.setdefault("downloads", {})
    offered = held.setdefault((label, file_name), Download(person, safe_name, content))
    offered.make = content
    address = frame.site().downloads.offer(offered)
    button = st.components.v2.component("taskorder_download", js=_SCRIPT, css=_STYLES)
    button(data={"label": label, "address": address, "fileName": safe_name}, width="content")


def download_table(label: str, table: pd.DataFrame, file_name: str) -> None:
    download(label, lambda: rows_to_csv([table.columns, *table.itertuples(index=False)]), file_name)
