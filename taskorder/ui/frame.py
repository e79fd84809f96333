"""What every page has: the navigation, a title with the choice of form, and a place for errors."""

import html
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, tzinfo
from pathlib import Path
from typing import NamedTuple, NoReturn
from zoneinfo import ZoneInfo

import streamlit as st

from taskorder.api.access import COOKIE
from taskorder.api.site import Site
from taskorder.errors import AccessError, TaskorderError
from taskorder.team.person import Person, Role
from taskorder.ui.assets import STATIC
from taskorder.ui.confirming import tell_of_an_unmet_yes
from taskorder.workspace import Workspace, forms, people
from taskorder.workspace.forms import StoredForm

_SCRIPT = f"<script>{(STATIC / 'frame.js').read_text(encoding='utf-8')}</script>"


class Page(NamedTuple):
    script: Path
    title: str
    icon: str
    least_role: Role


def show(site: Site, pages: Sequence[Page]) -> None:
    """The first page is the app's own address."""
    st.session_state["site"] = site
    st.set_page_config(page_icon=str(STATIC / "icon.svg"), layout="wide")
    st.logo(str(STATIC / "icon.svg"))
    try:
        who = person()
        page = st.navigation([_for(who, page, page is pages[0]) for page in pages], position="top")
        st.set_page_config(page_title=f"{page.title} · taskorder")
        st.html(STATIC / "frame.css")
        page.run()
    except TaskorderError as error:
        problem(str(error))
    tell_of_an_unmet_yes()


def _for(who: Person, page: Page, is_first: bool) -> st.Page:
    """A page above a person's role is out of their menu. A link to it says why it does not open."""
    if who.may_act_as(page.least_role):
        return st.Page(page.script, title=page.title, icon=page.icon, default=is_first)

    def refuse() -> None:
        st.title(page.title, anchor=False)
        problem(f"This page needs the role {page.least_role}, and yours is {who.role}. An admin can change that.")

    return st.Page(refuse, title=page.title, url_path=page.script.stem, visibility="hidden")


def site() -> Site:
    """What the server was handed. A page is a script, which takes no arguments, so it asks here."""
    handed: Site = st.session_state["site"]
    return handed


def workspace() -> Workspace:
    return site().workspace


def person() -> Person:
    if (found := people.identify(workspace(), st.context.cookies.get(COOKIE))) is None:
        raise AccessError("You are signed out. Reload the page to sign in.")
    return found


def time_zone() -> tzinfo:
    """The browser's."""
    with suppress(LookupError, ValueError):
        return ZoneInfo(st.context.timezone or "UTC")
    return UTC


def may(role: Role) -> bool:
    return person().may_act_as(role)


def action(label: str, role: Role, *, primary: bool = False, key: str | None = None) -> bool:
    """Whether the button was pressed, by someone who has the role now. Others are not shown it.

    It is for whatever needs a higher role than its page.
    """
    return may(role) and st.button(label, key, type="primary" if primary else "secondary")


@contextmanager
def attempt() -> Iterator[None]:
    """Shows a refusal in place, and lets the page go on, so that what the person typed stays."""
    try:
        yield
    except TaskorderError as error:
        problem(str(error))


def done(message: str, notes: Sequence[str] = ()) -> NoReturn:
    """Draw the page anew after a change, and say that it was made."""
    st.session_state["done"] = message, notes
    st.rerun()


def notice(message: str, icon: str = ":blue[:material/info:]") -> None:
    """A message that may quote users' text."""
    with st.container(border=True, horizontal=True, wrap=False):
        st.markdown(icon, width="content")
        st.text(message)


def show_notes(notes: Sequence[str], expanded: bool = True) -> None:
    if notes:
        with st.expander(f"Notes from reading the file ({len(notes):,})", expanded=expanded and len(notes) < 8):
            st.text("\n".join(f"• {note}" for note in notes))


def _show_account() -> None:
    name = person().name
    button = (
        f'<form method="post" action="/sign-out"><button>Sign out {html.escape(name)}</button></form>' if name else ""
    )
    st.html(button + _SCRIPT, unsafe_allow_javascript=True, width="content")


def problem(message: str) -> None:
    notice(message, ":red[:material/error:]")


def pick_form(title: str) -> StoredForm:
    """The page's title and its form. The choice lives in the URL, and follows the person from page to page."""
    names = forms.names(workspace())
    linked = _linked_form()
    wishes = (linked, st.session_state.get("last_form"), site().opening_form, names[0])
    name = st.session_state["form"] = st.session_state["last_form"] = next(wish for wish in wishes if wish in names)
    with st.container(key="heading", horizontal=True, wrap=False, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.selectbox("Form", names, key="form", on_change=_link_to_form, label_visibility="collapsed")
        _show_account()
    with st.container():  # always there, so that what follows keeps its place and its state
        if "done" in st.session_state:
            message, notes = st.session_state.pop("done")
            notice(message, ":green[:material/check_circle:]")
            show_notes(notes)
    if linked not in (None, name):
        problem(f'There is no form named "{linked}", so this is "{name}".')
    elif st.query_params.get("form") != name:
        st.query_params["form"] = name
    with st.spinner("Opening the form"):
        picked = forms.named(workspace(), name)
    st.session_state["form_ids"] = st.session_state.get("form_ids", {}) | {name: picked.id}
    return picked


def _linked_form() -> str | None:
    """The present name of the form that the address means. It may have been renamed since the page was opened."""
    written = st.query_params.get("form")
    names = {str(each.id): each.form.name for each in forms.every(workspace())}
    if (form_id := st.query_params.get("form_id")) in names:
        return names[form_id]
    if written in names.values():
        return written
    return names.get(str(st.session_state.get("form_ids", {}).get(written)), written)


def _link_to_form() -> None:
    st.query_params.from_dict({"form": st.session_state["form"]})
