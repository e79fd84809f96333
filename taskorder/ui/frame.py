"""What every page has: the navigation, a title with the choice of form, and a place for errors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from taskorder.errors import TaskorderError
from taskorder.locations import OPENING_FORM_VARIABLE
from taskorder.workspace import forms, open_workspace
from taskorder.workspace.forms import StoredForm

STATIC = Path(__file__).with_name("static")


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"  # or an upgraded server would meet old scripts
        if str(arguments[0]).endswith(".js"):
            response.headers["content-type"] = "text/javascript; charset=utf-8"  # Windows may guess text/plain
        return response


def routes() -> list[BaseRoute]:
    return [Mount("/ui-static", _Scripts(directory=STATIC)), Route("/fill", _to_first_page)]


def _to_first_page(request: Request) -> Response:
    """Streamlit gives every page its own path, except the first."""
    return RedirectResponse(request.url.replace(path="/"))


def show(pages: Sequence[st.Page]) -> None:
    st.set_page_config(page_icon=str(STATIC / "icon.svg"), layout="wide")
    st.logo(str(STATIC / "icon.svg"))
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · taskorder")
    st.html(STATIC / "frame.css")
    try:
        page.run()
    except TaskorderError as error:
        problem(str(error))


def problem(message: str) -> None:
    """An error that may quote users' text."""
    with st.container(border=True, horizontal=True, wrap=False):
        st.markdown(":red[:material/error:]", width="content")
        st.text(message)


def pick_form(title: str) -> StoredForm:
    """The page's title and its form. The choice lives in the URL, and follows the person from page to page."""
    workspace = open_workspace()
    names, linked = forms.names(workspace), st.query_params.get("form")
    wishes = (linked, st.session_state.get("last_form"), os.environ.get(OPENING_FORM_VARIABLE), names[0])
    name = st.session_state["form"] = st.session_state["last_form"] = next(wish for wish in wishes if wish in names)
    with st.container(key="heading", horizontal=True, wrap=False, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.selectbox("Form", names, key="form", on_change=_link_to_form, label_visibility="collapsed")
    if linked is None:
        st.query_params["form"] = name
    elif linked != name:
        problem(f'There is no form named "{linked}", so this is "{name}".')
    with st.spinner("Opening the form"):
        return forms.named(workspace, name)


def _link_to_form() -> None:
    st.query_params.from_dict({"form": st.session_state["form"]})
