"""The gradients that training works out by hand, against finite differences of the network that predicts."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import log_expit, log_softmax

from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.neural import kernels
from taskorder.models.neural.learner import Hyperparameters, Learner
from taskorder.models.neural.network import Network

LAYOUT = Layout(field_ids=np.arange(3), sizes=np.array([2, 2, 1]), single=np.array([True, False, True]))
ANSWERS = LAYOUT.encode_rows([[(0,), (0, 1), ()], [(1,), (), (0,)], [(), (1,), None], [(0,), (0,), (0,)]])
KNOWN = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 0]], bool)
DENSE = ["answer_weights", "hidden_bias", "output_weights", "output_bias", "trust"]


def loss(network, inputs):
    scores = network.scores(inputs)(LAYOUT.reveal(ANSWERS, KNOWN))
    total = 0
    for field, single in enumerate(LAYOUT.single):
        truth = LAYOUT.reveal(ANSWERS, ~KNOWN)[:, LAYOUT.block(field)].toarray()
        own = scores(field)
        fit = truth * log_softmax(own, axis=1) if single else log_expit(np.where(truth, own, -own))
        total -= fit[truth.any(axis=1)].sum()
    return total


@pytest.mark.parametrize("name", [*DENSE, "term_weights"])
def test_a_gradient_is_the_slope_of_the_loss(name, monkeypatch):
    rng = np.random.default_rng(0)
    terms = csr_array(rng.random((4, 5), np.float32))
    inputs = Inputs(terms, csr_array(rng.random((4, LAYOUT.width), np.float32)))
    recipe = Hyperparameters(hidden=4, max_direct=3, term_dropout=0, hidden_dropout=0)
    learner = Learner(LAYOUT, 5, ANSWERS, np.array([0, 3, 6]), recipe, rng, ancestry=None)
    learner.term_weights[:] = rng.normal(size=learner.term_weights.shape)
    weights = {each: getattr(learner, each).values for each in DENSE} | {"term_weights": learner.term_weights}
    weights = {each: values.astype(float).squeeze() for each, values in weights.items()}
    gradients = {}

    def descend(values, squares, rows, found, rate):
        [own] = [each for each in DENSE if getattr(learner, each).values is values]
        gradients[own] = np.zeros(values.shape)
        gradients[own][rows] = found

    def descend_rows(values, squares, starts, records, strengths, errors, *rest):
        gradients["term_weights"] = terms.T @ errors

    def loss_at(flat):
        moved = weights | {name: flat.reshape(weights[name].shape)}
        uncompressed = SimpleNamespace(applied_to=lambda terms, weights=moved["term_weights"]: terms @ weights)
        moved |= {"term_weights": uncompressed, "inverse_temperatures": np.ones(len(LAYOUT))}
        return loss(Network(LAYOUT, learner.seen, learner.direct, **moved), inputs)

    monkeypatch.setattr(kernels, "descend", descend)
    monkeypatch.setattr(kernels, "descend_rows", descend_rows)
    learner.learn(inputs, ANSWERS, KNOWN, 1)
    slopes = approx_fprime(weights[name].ravel(), loss_at, 1e-6)
    assert slopes.any()
    assert gradients[name].ravel() == pytest.approx(slopes, abs=1e-4)
