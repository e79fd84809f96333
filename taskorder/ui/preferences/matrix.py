"""A form's preferences beside its order, in words and as a table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from taskorder.evaluation import wording
from taskorder.forms.form import Form, Phase
from taskorder.ordering import rules
from taskorder.ordering.constraints import Constraints
from taskorder.ordering.preferences import Preferences
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.scoring.metrics import Metric
from taskorder.ui import charts


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows and columns are positions among the form's steps."""

    form: Form
    preferences: Preferences
    metric: Metric | None
    """None for conditional entropy."""
    order: list[int]
    """The form's, as positions."""
    net: bool
    """Whether it shows Ω′ rather than Ω."""

    @property
    def unit(self) -> str:
        if self.metric is None:
            return "bits"
        return "points" if self.net else "%"

    @cached_property
    def values(self) -> Floats:
        """In the `unit`."""
        found = self.preferences.margins if self.net else self.preferences.omega
        return found * (100 if self.metric else 1)

    @cached_property
    def asked(self) -> list[int]:
        """The order without the lists that nobody is asked. Those are known from the start, so they are not shown."""
        return [at for at in self.order if self.form.step_fields[at].is_asked]

    @cached_property
    def names(self) -> list[str]:
        return charts.shortened([self.form.captions[field.id] for field in self.form.step_fields], 60)

    @cached_property
    def is_overruled(self) -> Bools:
        """[i, j]: i is better asked before j, but the order has it after."""
        return np.asarray((self.preferences.margins > 1e-12) & (self._places[:, None] > self._places))

    @property
    def strongest(self) -> tuple[int, int]:
        margins, stands_out = self.preferences.margins, self.preferences.stands_out
        pairs = ((row, column) for row in sorted(self.asked) for column in sorted(self.asked) if row != column)
        return max(pairs, key=lambda pair: (stands_out[pair] and margins[pair] > 0, margins[pair]))

    def most_particular(self, count: int) -> set[int]:
        """The fields whose places matter most."""
        cells = np.ix_(self.asked, self.asked)
        margins = np.abs(self.preferences.margins[cells])
        ranked = np.lexsort((margins.sum(axis=1), (margins * self.preferences.stands_out[cells]).sum(axis=1)))
        return {self.asked[at] for at in ranked[-count:]}

    def finding(self) -> str:
        row, column = self.strongest
        if not self.preferences.stands_out[row, column]:
            return "The order of the fields makes no clear difference."
        margin = self.preferences.margins[row, column]
        gain = f"leaves {margin:.2f} bits less doubt"
        if self.metric:
            gain = f"gains {wording.points(margin)} in {self.metric.meaning}"
        return f"It helps most to ask “{self.names[row]}” before “{self.names[column]}”. That {gain}."

    def explain(self, row: int, column: int) -> str:
        """Return the cell's own figure, as the colour and the download have it, and then what it means."""
        figure = format(self.values[row, column], "+z.2f" if self.net else "z.2f")
        return f"{figure}{' ' * (self.unit != '%')}{self.unit}: {self._in_words(row, column)}"

    def table(self, shown: list[int]) -> pd.DataFrame:
        """The diagonal is blank, as on the page."""
        names = [self.form.step_fields[at].title for at in shown]
        cells = [
            [name, *("" if row == column else self.values[row, column].item() for column in shown)]
            for name, row in zip(names, shown, strict=True)
        ]
        return pd.DataFrame(cells, columns=[self.unit, *names])

    def _in_words(self, row: int, column: int) -> str:
        first, second = (f"“{self.names[at]}”" for at in (row, column))
        omega = self.preferences.omega[row, column]
        reverse = self.preferences.omega[column, row]
        phases = rules.phases_of(self.form)
        if self.metric and phases[row] != phases[column]:
            earlier, later = (first, second) if phases[row] < phases[column] else (second, first)
            is_last = Phase.AFTER_LISTS in (phases[row], phases[column])
            why = "that is set to be asked last" if is_last else "typed answers help to suggest the lists"
            return f"{earlier} always comes before {later}, because {why}."
        if self.metric is None:
            said = [
                f"Once {first} is known, {-omega:z.2f} bits of doubt remain about {second}.",
                f"The other way round it is {-reverse:z.2f}.",
                "The cell is the difference." if self.net else "Doubt is a cost, so the cell counts it below zero.",
            ]
        else:
            verdict = "better" if omega >= reverse else "worse"
            gap = f"{100 * abs(omega - reverse):.2f} ± {100 * self.preferences.errors[row, column]:.2f}"
            said = [
                f"Asking {first} before {second} is {verdict} than the other way round, by {gap} points of "
                f"{self.metric.meaning} ({omega:.1%} against {reverse:.1%})."
            ]
        if not self.preferences.stands_out[row, column]:
            said.append("That may be only chance.")
        for wished_first, other in ((row, column), (column, row)):
            if self.is_overruled[wished_first, other]:
                said.append(self._why_overruled(wished_first, other))
        return " ".join(said)

    def _why_overruled(self, later: int, earlier: int) -> str:
        constraints = self._constraints
        if constraints.before[earlier, later] or {later, earlier} & constraints.pinned.keys():
            return "A rule of the form overrules this."
        if not (self.form.step_fields[later].is_choice or self.preferences.stands_out[later, earlier]):
            return "So the form's order does not follow it."
        between = self.order[self._places[earlier] : self._places[later] + 1]
        margins = self.preferences.margins
        by_moving_one = max(margins[later, between].sum(), margins[between, earlier].sum())
        if by_moving_one <= 1e-12:
            return "The form's order overrules this, because stronger preferences pull the other way."
        return "The form's order overrules this. It was set by hand, by rules, or from other figures than these."

    @cached_property
    def _places(self) -> Ints:
        return np.argsort(self.order)

    @cached_property
    def _constraints(self) -> Constraints:
        return rules.constraints_of(self.form)
