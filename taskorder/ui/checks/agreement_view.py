"""How well people agree, as tables to read and to download."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from taskorder.errors import counted
from taskorder.scoring.intervals import Estimate
from taskorder.tables.writing import rows_to_csv
from taskorder.ui import frame
from taskorder.ui.downloads import download
from taskorder.workspace.checks import agreement
from taskorder.workspace.checks.agreement import MOST_RECORDS, Agreement
from taskorder.workspace.forms import StoredForm

_CAPTIONS = {
    "Fields": "Alpha is Krippendorff's. It is 1 if people always agree, and 0 if they agree no more than by chance. "
    "From 0.8, a field's answers are commonly taken as reliable.",
    "Most often confused": "One person gave the one value where the other gave the other.",
    "People": "Records an hour go by a person's median time for a record on the Fill page. "
    "Overruled: where two people differed, a lead settled on another answer than theirs.",
}


def show(form: StoredForm) -> None:
    found = agreement.of_form(frame.workspace(), form.id, frame.person())
    if not found.fields and not found.people:
        frame.notice("There are no figures yet. They come with the first records that are answered twice.")
        return
    tables = _tables(found)
    with st.container(horizontal=True, vertical_alignment="center"):
        picked = f" A lead picked {found.picked:,} of them, and chance the rest." * bool(found.picked)
        basis = f"From {counted(found.records, 'record')} answered twice, at most the latest {MOST_RECORDS:,}.{picked} "
        st.text(
            f"{basis * bool(found.records)}In brackets is the range that holds the true figure with 95% confidence."
        )
        download("Download CSV", lambda: rows_to_csv(_figures(found)), f"{form.form.name} agreement.csv")
    for title, table in tables.items():
        if len(table):
            st.subheader(title, anchor=False)
            st.caption(_CAPTIONS[title])
            st.dataframe(table, hide_index=True, height="content")


def _ranged(estimate: Estimate | None, spec: str) -> str:
    return f"{estimate.value:{spec}} ({estimate.low:{spec}} to {estimate.high:{spec}})" if estimate else "—"


def _values(values: tuple[str, ...]) -> list[str]:
    return [value or "(none)" for value in values]


def _tables(found: Agreement) -> dict[str, pd.DataFrame]:
    fields = [
        (own.field.title, own.compared, _ranged(own.agreed, ".0%"), _ranged(own.alpha, ".2f")) for own in found.fields
    ]
    confusions = [(own.field.title, *_values(own.values), own.times) for own in found.confusions]
    people = [
        (
            own.name or "(no account)",
            f"{own.pace.an_hour:,.0f}" if own.pace else "—",
            own.compared,
            _ranged(own.agreed, ".0%"),
            f"{own.overruled:,} of {own.ruled_on:,}" if own.ruled_on else "—",
        )
        for own in found.people
    ]
    return {
        "Fields": pd.DataFrame(fields, columns=["Field", "Answers compared", "Agreed", "Alpha"]),
        "Most often confused": pd.DataFrame(confusions, columns=["Field", "One value", "The other", "Times"]),
        "People": pd.DataFrame(
            people, columns=["Person", "Records an hour", "Answers compared", "Agreed", "Overruled"]
        ),
    }


def _figures(found: Agreement) -> Iterator[list[object]]:
    """Yield one table, with a row for each figure."""

    def row(subject: str, name: str, figure: str, value: Estimate | float, among: int) -> list[object]:
        numbers = [value.value, value.low, value.high] if isinstance(value, Estimate) else [value]
        return [subject, name, figure, *(round(number, 4) for number in numbers), *[""] * (3 - len(numbers)), among]

    yield ["about", "name", "figure", "value", "low", "high", "out of"]
    for field in found.fields:
        yield row("field", field.field.title, "agreed", field.agreed, field.compared)
        if field.alpha:
            yield row("field", field.field.title, "alpha", field.alpha, field.compared)
    compared = {field.field.id: field.compared for field in found.fields}
    for own in found.confusions:
        yield row(
            "field", own.field.title, f"confused: {' / '.join(_values(own.values))}", own.times, compared[own.field.id]
        )
    for person in found.people:
        if person.pace:
            yield row("person", person.name or "", "records an hour", person.pace.an_hour, person.pace.records)
        if person.agreed:
            yield row("person", person.name or "", "agreed", person.agreed, person.compared)
            yield row("person", person.name or "", "overruled", person.overruled, person.ruled_on)
