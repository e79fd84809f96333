"""A form's parts in plain words."""

from collections.abc import Iterable

import streamlit as st

from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind

KINDS = {
    Kind.TEXT: "Text",
    Kind.SINGLE: "One from a list",
    Kind.MULTI: "Several from a list",
    Kind.DATE: "Date",
    Kind.NUMBER: "Number",
    Kind.ID: "Id",
    Kind.DOCUMENT: "Document",
    Kind.IGNORED: "Kept, but not asked",
}


def named(field: Field) -> str:
    """Labels may repeat, and names do not."""
    return field.name if field.title == field.name else f"{field.title} ({field.name})"


def ask_field(label: str, fields: Iterable[Field], key: str) -> Field:
    by_id = {field.id: field for field in fields}
    return by_id[st.selectbox(label, by_id, format_func=lambda at: named(by_id[at]), key=key, width=400)]


def ask_values(label: str, key: str) -> list[str]:
    return st.text_area(label, placeholder="One value a line", key=key).splitlines()
