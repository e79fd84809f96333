import numpy as np
import pytest

from taskorder.models.inputs import Reader
from taskorder.models.layout import Layout
from taskorder.models.neural.ensemble import Ensemble
from taskorder.models.neural.learner import DEFAULT_RECIPE
from taskorder.runtime.progress import silent
from tests.support import samples

EARLIER, LATER = np.arange(80), np.arange(80, 100)


@pytest.fixture
def parts(read):
    records = read(samples.repairs(80) + [samples.repairs(1)[0] | {"system": "Turbine"}] * 20, text=["report"])
    layout = Layout.of(records.form)
    return layout, Reader.learn(records).read(records.openings()), layout.encode(records)


def test_the_first_step_knows_nothing_of_the_later_answers(parts):
    network = Ensemble(*parts, EARLIER, 0, DEFAULT_RECIPE).fit(silent)
    assert network.seen.tolist() == (parts[2][EARLIER].sum(axis=0) > 0).tolist()


def test_the_second_step_leaves_the_first_network_as_it_was(parts):
    layout, inputs, answers = parts
    ensemble = Ensemble(*parts, EARLIER, 0, DEFAULT_RECIPE)
    first, nothing = ensemble.fit(silent), layout.reveal(answers, np.zeros((100, len(layout)), bool))
    before = first.read(inputs)(nothing)(0)
    second = ensemble.fit_further(LATER, layout.field_ids.tolist(), silent)
    assert (first.read(inputs)(nothing)(0) == before).all()
    assert second.seen.sum() == first.seen.sum() + 1
