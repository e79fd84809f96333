"""The web app: its pages, its routes, and the guard in front of both."""

import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from streamlit import delta_generator

from taskorder import api
from taskorder.api.site import Site
from taskorder.runtime import startup
from taskorder.runtime.locations import PREPARE_VARIABLE
from taskorder.team.person import Role
from taskorder.ui import assets
from taskorder.workspace import Workspace

PAGES = Path(__file__).resolve().with_name("pages")
_FOR_FILLING = ["taskorder.ui.fill", "taskorder.ui.waiting", "taskorder.api.drafts"]
_FOR_LATER = ["scipy.optimize", "taskorder.ui.preferences.pairs", "taskorder.workspace.analysis.preparing"]
_FIRST_PAGE_SECONDS = 5

# Streamlit searches every loaded module for a sign that it runs in a console, which delays the first page.
delta_generator._use_warning_has_been_displayed = True

# `taskorder app` hands this file its site. Under `streamlit run`, the environment names the workspace.
site: Site = globals().get("site") or Site.of(Workspace.locate())


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    startup.preload(_FOR_FILLING)
    if os.environ.get(PREPARE_VARIABLE) != "0":
        threading.Thread(target=prepare_other_pages, daemon=True).start()
    yield


def prepare_other_pages() -> None:
    startup.wait_for_preload()
    time.sleep(_FIRST_PAGE_SECONDS)
    startup.preload(_FOR_LATER)
    startup.wait_for_preload()
    from taskorder.ui import charts
    from taskorder.workspace.analysis import preparing

    charts.warm_up()
    preparing.keep_preparing(site.workspace)


def main() -> None:
    startup.wait_for_preload()
    from taskorder.ui import frame

    frame.show(
        site,
        [
            frame.Page(PAGES / "fill.py", "Fill", ":material/edit_note:", Role.CLERK),
            frame.Page(PAGES / "records.py", "Records", ":material/table_rows:", Role.CLERK),
            frame.Page(PAGES / "forms.py", "Forms", ":material/tune:", Role.ADMIN),
            frame.Page(PAGES / "preferences.py", "Preferences", ":material/grid_on:", Role.ANALYST),
            frame.Page(PAGES / "order.py", "Order", ":material/low_priority:", Role.ANALYST),
            frame.Page(PAGES / "effort.py", "Effort", ":material/insights:", Role.ANALYST),
            frame.Page(PAGES / "multilabel.py", "Multi-label F1", ":material/sell:", Role.ANALYST),
        ],
    )


routes = [*api.routes(), *assets.routes(), site.downloads.route()]
# A function, not a script: with a script, a deep link would run a file in pages/ without this one.
app = st.App(main, lifespan=lifespan, routes=routes, middleware=api.middleware(site))
