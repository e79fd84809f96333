import numpy as np
import pytest
from scipy.sparse import csr_array

from taskorder.models.layout import Layout
from taskorder.models.precedents import Precedents
from taskorder.models.text.similarity import SimilarityIndex

LAYOUT = Layout(field_ids=np.arange(2), sizes=np.array([2, 2]), single=np.array([True, True]))
NETWORK = [0.2, 0.2, 0.6]
ALIKE = [0, 0, 0, 0, 0, 0]
BY_SHARED_ANSWERS = [0, 0, 0, 0, 1, 0]


def voted(answers, coefficients, known=(None, None), text=(1, 0)):
    """The second field's probabilities, where every precedent has the text (1, 0)."""
    index = SimilarityIndex.of(csr_array(np.float32([[1, 0]] * len(answers))))
    precedents = Precedents(LAYOUT, index, LAYOUT.encode_rows(answers), np.float32(coefficients))
    voters = precedents.voters(csr_array(np.float32([text])))
    weights = voters.weights(voters.traits(LAYOUT.encode_rows([known])), precedents.coefficients)
    return voters.vote(weights, np.float32([NETWORK]), field=1)[0]


def test_each_vote_stands_beside_the_networks_own():
    answers = [[(0,), (0,)], [(0,), (0,)], [(0,), ()]]
    assert voted(answers, ALIKE) == pytest.approx(np.add(NETWORK, [2, 0, 1]) / 4)


def test_a_precedent_that_skipped_the_field_has_no_vote():
    assert voted([[(0,), None]], ALIKE) == pytest.approx(NETWORK)


def test_a_precedent_with_no_word_in_common_has_no_vote():
    assert voted([[(0,), (0,)]], ALIKE, text=(0, 1)) == pytest.approx(NETWORK)


def test_a_precedent_that_shares_the_answers_so_far_weighs_more():
    answers = [[(0,), (0,)], [(1,), (1,)]]
    assert voted(answers, BY_SHARED_ANSWERS, known=[(1,), None]) == pytest.approx(np.add(NETWORK, [1, 2, 0]) / 4)
