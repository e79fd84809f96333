"""Loading a code list for a field: its columns, then what it would change, then the change."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from taskorder.forms import editions
from taskorder.forms.code_list import Edition
from taskorder.forms.field import Field
from taskorder.tables import code_lists
from taskorder.tables.code_lists import ListFile
from taskorder.tables.columns.code_columns import ListColumns
from taskorder.ui import frame, uploads
from taskorder.ui.downloads import download
from taskorder.workspace import learning, lists
from taskorder.workspace.forms import StoredForm

_PREVIEWED_ROWS = 200
_ROLES = {"label": "Label", "definition": "Definition", "other_names": "Other names"}


def show(stored: StoredForm, field: Field) -> None:
    if field.choices.code_list:
        st.text(f"{len(field.choices.code_list.listed):,} codes, from {field.choices.code_list.name}.")
        download("Download the list", lambda: code_lists.to_csv(editions.edition_of(field)), f"{field.name}-codes.csv")
    key = f"{stored.id}-{field.id}-{stored.row.revision}"
    what = "A new edition of the list" if field.choices.code_list else "A table with a code and its label in each row"
    if (uploaded := uploads.ask_table(what, f"code-list-{key}")) is None:
        return
    upload_id, upload = uploaded
    file = ListFile.parse(upload.content, upload.name)
    frame.show_notes(file.table.notes)
    edition = file.edition(_ask_columns(file, upload_id))
    _preview(edition)
    targets = _ask_fields(stored, field, upload_id)
    for target in targets:
        _show_changes(target, edition)
    successors = _ask_successors(key) if any(target.choices.values for target in targets) else []
    is_first = not field.choices.code_list
    closed = st.checkbox(
        "Closed list: people cannot add values", is_first or field.choices.closed, key=f"closed-{upload_id}"
    )
    if st.button("Load the list", type="primary", disabled=not targets):
        ids = [target.id for target in targets]
        notes = lists.load_edition(frame.workspace(), stored.id, ids, edition, successors, closed)
        learning.start(frame.workspace(), stored.id)  # so that the model reads the labels
        frame.done(f"{len(edition.codes):,} codes are loaded. No record was changed.", notes)


def _ask_columns(file: ListFile, key: str) -> ListColumns:
    guess = file.guess()
    titles = list(file.table.columns)
    optional = [None, *titles]
    with st.container(horizontal=True):
        code = st.selectbox("Code", titles, titles.index(guess.code), key=f"code-{key}")
        label, definition, other_names = (
            st.selectbox(words, optional, optional.index(getattr(guess, role)), _or_nothing, key=f"{role}-{key}")
            for role, words in _ROLES.items()
        )
    flat = ListColumns(code, label, definition, other_names)
    ways = {"No levels": flat, "The codes' beginnings: 111 is under 11": replace(flat, by_beginnings=True)}
    ways |= {f"The parent's code in “{title}”": replace(flat, parent=title) for title in titles}
    ways |= {f"The level in “{title}”": replace(flat, level=title) for title in titles}
    guessed = replace(flat, parent=guess.parent, level=guess.level, by_beginnings=guess.by_beginnings)
    return ways[st.selectbox("Levels come from", ways, list(ways.values()).index(guessed), key=f"levels-{key}")]


def _or_nothing(title: str | None) -> str:
    return "No column" if title is None else title


def _preview(edition: Edition) -> None:
    table = pd.DataFrame(
        edition.codes[:_PREVIEWED_ROWS], columns=["Code", "Label", "Definition", "Other names", "Under"]
    )
    table["Other names"] = table["Other names"].map(" | ".join)
    st.dataframe(table.loc[:, table.any()], hide_index=True, height=213)


def _ask_fields(stored: StoredForm, field: Field, key: str) -> list[Field]:
    """Fields that share a list get its new edition together."""
    fields = {each.id: each for each in stored.form.choice_fields}
    name = field.choices.code_list.name
    sharing = [at for at, each in fields.items() if at == field.id or (name and each.choices.code_list.name == name)]
    chosen = st.multiselect("For the fields", fields, sharing, lambda at: fields[at].name, key=f"served-{key}")
    return [fields[at] for at in chosen]


def _show_changes(field: Field, edition: Edition) -> None:
    changes = editions.changes(field, edition)
    st.text(
        f"“{field.name}”: {len(changes.added):,} added, {len(changes.retitled):,} retitled, "
        f"{len(changes.dropped):,} dropped, {len(changes.unlisted):,} kept though the list lacks them."
    )
    rows = [("Dropped, and retired", field.choices.caption(each), "") for each in changes.dropped]
    rows += [("Kept, though not on the list", field.choices.caption(each), "") for each in changes.unlisted]
    rows += [("No longer merged", field.choices.caption(value_id), "") for value_id in changes.unmerged]
    rows += [("Retitled", field.choices.caption(each), label) for each, label in changes.retitled.items()]
    if field.choices.code_list:
        rows += [("Added", code.code, code.label) for code in changes.added]
    if rows:
        table = pd.DataFrame(rows, columns=["Change", "Code", "New label"])
        st.dataframe(table.loc[:, table.any()], hide_index=True, height=min(35 * len(rows) + 38, 213))


def _ask_successors(key: str) -> list[tuple[str, str]]:
    with st.expander("Merge old codes into new ones"):
        uploaded = uploads.ask_table("A table of old codes and the new code of each", f"successors-{key}")
        if uploaded is None:
            return []
        pairs = ListFile.parse(uploaded[1].content, uploaded[1].name).successors()
        st.dataframe(pd.DataFrame(pairs, columns=["Old", "New"]), hide_index=True, height=143)
        return pairs
