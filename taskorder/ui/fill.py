"""The Fill component.

Stock widgets lose keys that are pressed while the page reruns. So the form is plain JavaScript in fill_client/,
and talks to our own routes: nothing reruns while a person works.
"""

import streamlit as st

from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.assets import FILL_CLIENT
from taskorder.workspace.demos import DEMOS
from taskorder.workspace.forms import StoredForm

_LOADER = """
export default async ({ parentElement, data }) => {
  const { mount } = await import(new URL("/ui-static/mount.js", location.origin));
  mount(parentElement, data);
};
"""


def show(stored: StoredForm, is_learning: bool) -> None:
    styles = (FILL_CLIENT / "fill.css").read_text(encoding="utf-8")
    component = st.components.v2.component("taskorder_fill", js=_LOADER, css=styles)
    demo = DEMOS[stored.form.name].about if stored.is_demo else None
    form = {"id": stored.id, "name": stored.form.name, "demo": demo}
    component(key="fill", data=form | {"isLearning": is_learning, "mayMakeForms": frame.may(Role.ADMIN)})
