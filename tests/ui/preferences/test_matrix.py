import re
from dataclasses import replace

import numpy as np
import pytest

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.settings import Place, Rule
from taskorder.ordering.preferences import Preferences
from taskorder.scoring.metrics import Metric
from taskorder.ui.preferences.matrix import Matrix

# A cycle: a before b and b before c are strong, and c before a is weak.
CYCLE = Preferences(np.array([[0, 0.05, 0], [0, 0, 0.05], [0.01, 0, 0]]), np.zeros((3, 3)))


def matrix(order, rules=()):
    fields = tuple(Field(at, name, Kind.SINGLE) for at, name in enumerate("abc"))
    return Matrix(Form("form", fields, rules=rules), CYCLE, Metric.UTILITY, order, net=True)


@pytest.mark.parametrize(
    ("order", "rules", "cell", "reason"),
    [
        ([0, 1, 2], (), (2, 0), "stronger preferences pull the other way"),
        ([1, 2, 0], (Rule(1, Place.BEFORE, 0),), (0, 1), "A rule of the form overrules this"),
        ([1, 2, 0], (Rule(0, Place.LAST),), (0, 1), "A rule of the form overrules this"),
        ([1, 0, 2], (), (0, 1), "set by hand"),
    ],
)
def test_an_overruled_cell_gives_the_true_reason(order, rules, cell, reason):
    assert reason in matrix(order, rules).explain(*cell)


def test_the_table_has_the_screens_order_and_units():
    table = matrix([2, 1, 0]).table([2, 1, 0])
    assert [list(table.columns), list(table.iloc[0])] == [["points", "c", "b", "a"], ["c", "", -5, 1]]


@pytest.mark.parametrize("net", [True, False])
@pytest.mark.parametrize("metric", [Metric.UTILITY, None])
def test_the_hover_the_cell_and_the_file_have_one_figure(metric, net):
    found = CYCLE if metric else Preferences(-np.array([[0, 0.25, 1], [1.5, 0, 2], [1, 0.5, 0]]), CYCLE.errors)
    shown = replace(matrix([0, 1, 2]), preferences=found, metric=metric, net=net)
    hovered = float(re.match(r"[-+.\d]+", shown.explain(1, 2))[0])
    assert hovered == pytest.approx(shown.values[1, 2]) == shown.table([0, 1, 2]).iloc[1, 3]
