"""Each method's order side by side, and what going by pairs loses against the best of all orders."""

import math
from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from taskorder.evaluation import wording
from taskorder.forms.form import Form
from taskorder.ordering import exact, methods, rules, subsets
from taskorder.ordering.preferences import Preferences
from taskorder.scoring.metrics import Metric
from taskorder.team.job import State
from taskorder.team.person import Role
from taskorder.ui import charts, frame, waiting
from taskorder.ui.downloads import download_table
from taskorder.ui.effort import saving_figure
from taskorder.workspace.analysis import orders
from taskorder.workspace.analysis.orders import Optimum
from taskorder.workspace.analysis.preferences import Evidence
from taskorder.workspace.forms import StoredForm

_STARTS_UNASKED_UP_TO = 12
_IN_USE = "In use"


def show(stored: StoredForm, evidence: Evidence, found: Mapping[Metric, Preferences]) -> None:
    form = stored.form
    st.write("There are many ways to choose an order. Each is tried here on the same records, under the form's rules.")
    with st.spinner("Trying each order"):
        fixed = {_IN_USE: stored.order} | orders.by_method(frame.workspace(), form, found, evidence)
        chart, loss = st.container(), st.container(border=True)
        with loss:
            if optimum := _optimum(stored, fixed[methods.lop_name(Metric.UTILITY)]):
                fixed[methods.EXACT] = optimum.order
        savings = {name: orders.saving(evidence, order) for name, order in [*fixed.items(), (methods.RANDOM, None)]}
    with chart:
        _chart(savings)
        st.caption(
            f"{saving_figure.about_the_trial(stored, evidence)} The methods that go by pairs chose their orders on "
            "these same records, which flatters them a little."
        )
    titles = {field.id: field.title for field in form.step_fields}
    short = dict(zip(titles, charts.shortened(list(titles.values())), strict=True))

    def table(names: Mapping[int, str]) -> pd.DataFrame:
        named = {method: [names[at] for at in rules.asked(form, order)] for method, order in fixed.items()}
        return pd.DataFrame({"Position": range(1, len(named[_IN_USE]) + 1)} | named)

    columns = {name: st.column_config.Column(help=methods.MEANINGS.get(name)) for name in fixed}
    st.dataframe(
        table(short),
        hide_index=True,
        height="content",
        column_config=columns | {"Position": st.column_config.Column(pinned=True)},
    )
    download_table("Download CSV", table(titles), f"{form.name}-orders.csv")


def _chart(savings: Mapping[str, float]) -> None:
    names = sorted(savings, key=savings.__getitem__)
    figure = go.Figure().add_scatter(
        x=[savings[name] for name in names],
        y=[f"{methods.MEANINGS[name]} ({name})" if name != _IN_USE else "<b>The form's order</b>" for name in names],
        mode="markers+text",
        marker={"size": 12, "color": [charts.BLUE if name == _IN_USE else charts.GREY for name in names]},
        text=[f"{savings[name]:.1%}" for name in names],
        textposition="top center",
        cliponaxis=False,
        hoverinfo="skip",
    )
    span = charts.share_range(list(savings.values()))
    figure.update_xaxes(title=saving_figure.TRIED, tickformat=".1%", range=span)
    with charts.scrolling("methods", 760):
        charts.show(figure, 34 * len(names) + 90)


def _optimum(stored: StoredForm, pairwise: list[int]) -> Optimum | None:
    workspace, fields = frame.workspace(), len(stored.order)
    st.subheader("What going by pairs loses", anchor=False)
    if fields > exact.MAX_FIELDS:
        st.write(
            f"The best of all orders can be found for up to {exact.MAX_FIELDS} fields, and this form has {fields}."
        )
        return None
    job = orders.find_optimum(workspace, stored)
    if (job is None and fields <= _STARTS_UNASKED_UP_TO) or (job and job.state is State.INTERRUPTED):
        job = orders.ensure_optimum(workspace, stored, pairwise)
    if job and job.state is State.DONE:
        optimum = Optimum(**job.result)
        st.write(
            f"At most **{wording.points(optimum.utility - optimum.pairwise_utility)}**. On {optimum.records:,} of "
            f"these records, {_all_orders(stored.form)} saves {optimum.utility:.1%} of the effort, and the order from "
            f"pairs {optimum.pairwise_utility:.1%}. Part of that gap is luck on these very records."
        )
        return optimum
    st.write("The solver looks at two fields at a time. Searching every order instead shows what that misses.")
    if job and job.state is State.RUNNING:
        waiting.follow(lambda: orders.find_optimum(workspace, stored), Role.ANALYST)
        return None
    if job:
        frame.problem(job.message)
    if st.button("Search every order", help="This takes minutes, and twice as long for each further field."):
        orders.ensure_optimum(workspace, stored, pairwise, again=True)
        st.rerun()
    return None


def _all_orders(form: Form) -> str:
    steps = rules.completed(form, [])
    asked = len(rules.asked(form, steps))
    # Lists that are not asked stand first in any order among themselves, which nobody sees.
    allowed = subsets.count_orders(rules.constraints_of(form)) // math.factorial(len(steps) - asked)
    if allowed == 1:
        return "the only order that the form allows"
    if allowed == math.factorial(asked):
        return f"the best of all {allowed:,} orders"
    return f"the best of the {allowed:,} orders that the form allows"
