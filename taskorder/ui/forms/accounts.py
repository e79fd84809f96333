"""Accounts, their roles and their API tokens. They are the same for every form."""

import pandas as pd
import streamlit as st

from taskorder.errors import InputError
from taskorder.team.person import Role
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.workspace import people
from taskorder.workspace.forms import StoredForm

_ROLES = {
    Role.CLERK: "Clerk: fills, finds and corrects records",
    Role.ANALYST: "Analyst: also exports, analyses and sets the order",
    Role.ADMIN: "Admin: also manages forms and people",
}


def show(_: StoredForm) -> None:
    everyone, tokens = people.everyone(frame.workspace()), people.tokens(frame.workspace())
    left, right = st.columns(2, gap="large")
    with left:
        if everyone:
            rows = [
                [name, role, ", ".join(each.label for each in tokens if each.person == name)]
                for name, role in everyone.items()
            ]
            st.dataframe(pd.DataFrame(rows, columns=["Name", "Role", "API tokens"]), hide_index=True)
        else:
            st.write(
                "There are no accounts, so anyone at this computer may do everything. Once you add one, everyone must "
                "sign in, starting with you."
            )
        with frame.attempt():
            _add(len(everyone))
    if everyone:
        with right, frame.attempt():
            name = st.selectbox("Person to change", everyone)
            _change(name, everyone[name])
            _tokens(name, [each.label for each in tokens if each.person == name])


def _add(accounts: int) -> None:
    with st.form(f"new-person-{accounts}"):
        name = st.text_input("Name")
        role = st.selectbox("Role", _ROLES if accounts else [Role.ADMIN], format_func=_ROLES.__getitem__)
        password, again = (
            st.text_input(label, type="password", autocomplete="new-password")
            for label in ("Password", "Password again")
        )
        if st.form_submit_button("Add person", type="primary"):
            if password != again:
                raise InputError("The two passwords differ. Type them again.")
            people.add(frame.workspace(), name, role, password)
            frame.done(f"“{name.strip()}” can sign in now.")


def _change(name: str, role: Role) -> None:
    with st.form(f"person-{name}-{role}", clear_on_submit=True):
        wished = st.selectbox("New role", _ROLES, list(_ROLES).index(role), _ROLES.__getitem__)
        password = st.text_input("New password", placeholder="Unchanged", type="password", autocomplete="new-password")
        save = st.form_submit_button("Save person")
    if save:
        people.change(frame.workspace(), name, wished, password or None)
        frame.done(f"“{name}” is saved, and must sign in again.")
    question = f"Remove “{name}”? They are signed out, and their API tokens stop working. Their records stay."
    if confirmed("Remove person", question, name, yes="Yes, remove"):
        people.remove(frame.workspace(), name)
        frame.done(f"“{name}” is removed. Their records stay.")


def _tokens(name: str, labels: list[str]) -> None:
    for label in labels:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(f"API token “{label}”", width="stretch")
            question = f"Revoke the token “{label}” of “{name}”? Whatever uses it is shut out."
            if confirmed("Revoke", question, (name, label), yes="Yes, revoke"):
                people.revoke_token(frame.workspace(), name, label)
                frame.done(f"The token “{label}” no longer works.")
    with st.form(f"token-{name}-{len(labels)}"):
        label = st.text_input("Label of a new API token", placeholder="What will use it")
        if st.form_submit_button("Make token"):
            token = people.issue_token(frame.workspace(), name, label)
            frame.done(f"Copy the token now, as it cannot be shown again:\n{token}")
