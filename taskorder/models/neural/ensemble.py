"""Training two narrow networks side by side, and joining them into one.

The mean of two networks' scores is itself a network, with the hidden units of both. It suggests better than one
network of that width, and on two cores it takes half as long.
"""

from collections.abc import Callable, Sequence

import numpy as np

from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.neural.learner import Hyperparameters, Learner
from taskorder.models.neural.network import Network
from taskorder.models.weights import CompactWeights
from taskorder.runtime.arrays import Floats, Ints, Sparse
from taskorder.runtime.progress import Progress
from taskorder.runtime.threads import meanwhile

_LATER_PASSES = 0.7
"""Over the records that come later, for each pass over the earlier ones."""
_REMINDERS = 2
"""So many earlier records go with each later one, so that they are not forgotten."""


class Ensemble:
    def __init__(
        self,
        layout: Layout,
        inputs: Inputs,
        answers: Sparse,
        rows: Ints,
        seed: int,
        recipe: Hyperparameters,
        ancestry: Sparse | None = None,
    ) -> None:
        """`rows` are those of `inputs` and `answers` that it learns from first."""
        self._layout, self._inputs, self._answers, self._rows = layout, inputs, answers, rows
        self._epochs = recipe.epochs(len(rows))
        counts = answers.sum(axis=0)
        direct = np.sort(np.argsort(-counts, kind="stable")[: min(recipe.max_direct, np.count_nonzero(counts))])
        self._members = [
            Learner(layout, inputs.terms.shape[1], answers[rows], direct, recipe, rng, ancestry)
            for rng in np.random.default_rng(seed).spawn(2)
        ]

    def fit(self, progress: Progress) -> Network:
        def train(member: Learner, report: Progress) -> None:
            passes = np.concatenate([member.rng.permutation(self._rows) for _ in range(self._epochs)])
            member.train(self._inputs, self._answers, passes, 1, report, ranks=None)

        return self._joined_after(train, progress)

    def fit_further(self, later: Ints, order: Sequence[int], progress: Progress) -> Network:
        """Go on from `fit` to some more rows, and practise an order. That has field ids, and may be empty."""
        places = {field_id: place for place, field_id in enumerate(order)}
        in_order = sorted(self._layout.field_ids.tolist(), key=lambda field_id: places.get(field_id, -1))
        ranks = np.argsort([self._layout.position(field_id) for field_id in in_order]) if order else None
        repeated = np.tile(later, max(round(_LATER_PASSES * self._epochs), 2))

        def train(member: Learner, report: Progress) -> None:
            reminders = np.resize(member.rng.permutation(self._rows), _REMINDERS * len(repeated))
            member.admit_values(self._answers[np.append(self._rows, later)])
            rows = member.rng.permutation(np.append(repeated, reminders))
            member.train(self._inputs, self._answers, rows, member.recipe.later_rate, report, ranks)

        return self._joined_after(train, progress)

    def _joined_after(self, train: Callable[[Learner, Progress], None], progress: Progress) -> Network:
        first, second = self._members
        with meanwhile(lambda report: train(second, report)) as other:
            train(first, progress)
            other.result()
        hidden = first.recipe.hidden

        def joined(one: Floats, other: Floats) -> Floats:
            return np.hstack([one[:, :hidden], other[:, :hidden], (one[:, hidden:] + other[:, hidden:]) / 2])

        return Network(
            layout=self._layout,
            seen=first.seen,
            direct=first.direct,
            term_weights=CompactWeights.of_rows(
                lambda rows: joined(first.term_weights[rows], second.term_weights[rows]), len(first.term_weights)
            ),
            answer_weights=joined(first.answer_weights.values, second.answer_weights.values),
            hidden_bias=np.append(first.hidden_bias.values, second.hidden_bias.values),
            output_weights=np.hstack([first.output_weights.values, second.output_weights.values]) / 2,
            output_bias=(first.output_bias.values[0] + second.output_bias.values[0]) / 2,
            trust=(first.trust.values[0] + second.trust.values[0]) / 2,
            inverse_temperatures=np.ones(len(self._layout), np.float32),
        )
