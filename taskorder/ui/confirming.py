"""The button for an act that a stray click must not bring about."""

import hashlib

import streamlit as st

_UNMET = "unmet-yes"


def confirmed(label: str, question: str, subject: object, *, yes: str) -> bool:
    """Show a button that asks a question, and tell whether it was just answered with yes.

    question: it names what is acted on, and may quote users' text.
    subject: its `repr` tells that object from all others. A question that was opened for one subject closes when
        another takes its place on the page, and a yes that was meant for it does nothing.
    """
    key = hashlib.sha256(repr((label, subject)).encode()).hexdigest()
    with st.popover(label, key=f"ask-{key}"):
        st.text(question)
        is_yes = st.button(yes, f"yes-{key}", type="primary", on_click=st.session_state.update, args=({_UNMET: True},))
    if is_yes:
        st.session_state.pop(_UNMET, None)
    return is_yes


def tell_of_an_unmet_yes() -> None:
    """Call this at the end of a run. A person must not believe that a yes did something when it did not."""
    if st.session_state.pop(_UNMET, False):
        st.toast(
            "This had changed meanwhile, so nothing was done. Look at it again.",
            icon=":material/warning:",
            duration="long",
        )
