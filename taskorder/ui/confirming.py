"""The button for an act that a stray click must not bring about."""

import hashlib

import streamlit as st


def confirmed(label: str, question: str, subject: object, *, yes: str) -> bool:
    """Show a button that asks a question, and tell whether it was just answered with yes.

    question: it names what is acted on, and may quote users' text.
    subject: its `repr` tells that object from all others. A question that was opened for one subject closes when
        another takes its place on the page, and a yes that was meant for it does nothing.
    """
    key = hashlib.sha256(repr((label, subject)).encode()).hexdigest()
    with st.popover(label, key=f"ask-{key}"):
        st.text(question)
        return st.button(yes, f"yes-{key}", type="primary")
