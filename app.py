"""The web app: its pages, its routes, and the guard in front of both."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from taskorder import api
from taskorder.api.site import Site
from taskorder.runtime import startup
from taskorder.team.person import Role
from taskorder.ui import assets
from taskorder.workspace import Workspace

PAGES = Path(__file__).resolve().with_name("pages")
_PREPARING = "taskorder.workspace.analysis.preparing"

# `taskorder app` hands this file its site. Under `streamlit run`, the environment names the workspace.
site: Site = globals().get("site") or Site.of(Workspace.locate())


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    startup.preload(["taskorder.ui.fill", "taskorder.ui.waiting", "taskorder.api.drafts", _PREPARING])
    threading.Thread(target=prepare_results, daemon=True).start()
    yield


def prepare_results() -> None:
    startup.wait_for_preload()
    from taskorder.workspace.analysis import preparing

    preparing.keep_preparing(site.workspace)


def main() -> None:
    startup.wait_for_preload()
    from taskorder.ui import frame

    frame.show(
        site,
        [
            (st.Page(PAGES / "fill.py", title="Fill", icon=":material/edit_note:", default=True), Role.CLERK),
            (st.Page(PAGES / "records.py", title="Records", icon=":material/table_rows:"), Role.CLERK),
            (st.Page(PAGES / "forms.py", title="Forms", icon=":material/tune:"), Role.ADMIN),
            (st.Page(PAGES / "preferences.py", title="Preferences", icon=":material/grid_on:"), Role.ANALYST),
            (st.Page(PAGES / "order.py", title="Order", icon=":material/low_priority:"), Role.ANALYST),
            (st.Page(PAGES / "effort.py", title="Effort", icon=":material/insights:"), Role.ANALYST),
            (st.Page(PAGES / "multilabel.py", title="Multi-label F1", icon=":material/sell:"), Role.ANALYST),
        ],
    )


routes = [*api.routes(), *assets.routes(), site.downloads.route()]
# A function, not a script: with a script, a deep link would run a file in pages/ without this one.
app = st.App(main, lifespan=lifespan, routes=routes, middleware=api.middleware(site))
