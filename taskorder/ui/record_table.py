"""Records as a table on a page, and as downloads."""

from collections.abc import Callable, Collection
from functools import partial

import pandas as pd
import streamlit as st

from taskorder.records import Answer, Records
from taskorder.tables import writing
from taskorder.ui.downloads import download
from taskorder.workspace import open_workspace, records
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.records import Origin, Page

NOT_ANSWERED = "—"


def show(page: Page) -> None:
    # Columns go by position, as a field may have any name, "Record" included.
    form = page.records.form
    columns = {
        "record": st.column_config.NumberColumn("Record", format="%d", pinned=True),
        "saved": st.column_config.DatetimeColumn("Saved", format="D MMM YYYY, HH:mm", timezone=st.context.timezone),
    } | {f"field {field.id}": st.column_config.Column(field.name) for field in form.fields}
    cells = [
        [row.id, row.saved_at, *map(_shown, answers.values())]
        for row, answers in zip(page.rows, page.records.answers(), strict=True)
    ]
    table = pd.DataFrame(cells, columns=list(columns))
    st.dataframe(table, column_config=columns, hide_index=True, height=min(35 * len(table) + 38, 563))


def downloads(stored: StoredForm, origins: Collection[Origin]) -> None:
    def content(write: Callable[[Records], bytes]) -> bytes:
        return write(records.load(open_workspace(), stored.id, origins))

    download("Download CSV", partial(content, writing.to_csv), f"{stored.form.name}.csv")
    download("Download JSON Lines", partial(content, writing.to_json_lines), f"{stored.form.name}.jsonl")


def _shown(answer: Answer) -> str:
    return NOT_ANSWERED if answer is None else answer if isinstance(answer, str) else " | ".join(answer)
