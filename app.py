"""The web app: its pages, its routes, and the guard in front of both."""

from pathlib import Path

import streamlit as st

from taskorder import api
from taskorder.ui import frame
from taskorder.workspace.people import Role

PAGES = Path(__file__).resolve().with_name("pages")


def main() -> None:
    frame.show(
        [
            (st.Page(PAGES / "fill.py", title="Fill", icon=":material/edit_note:", default=True), Role.CLERK),
            (st.Page(PAGES / "records.py", title="Records", icon=":material/table_rows:"), Role.CLERK),
            (st.Page(PAGES / "forms.py", title="Forms", icon=":material/tune:"), Role.ADMIN),
            (st.Page(PAGES / "preferences.py", title="Preferences", icon=":material/grid_on:"), Role.ANALYST),
            (st.Page(PAGES / "order.py", title="Order", icon=":material/low_priority:"), Role.ANALYST),
            (st.Page(PAGES / "effort.py", title="Effort", icon=":material/insights:"), Role.ANALYST),
            (st.Page(PAGES / "multilabel.py", title="Multi-label F1", icon=":material/sell:"), Role.ANALYST),
        ]
    )


# A function, not a script: with a script, a deep link would run a file in pages/ without this one.
app = st.App(main, routes=[*api.routes(), *frame.routes()], middleware=api.middleware())
