import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from taskorder import MultilabelClassifier, TaskorderError, f_optimal
from tests.support import samples

SETTINGS = [
    {},
    {"learner": "l1"},
    {"learner": "svm", "half_life": 0.5},
    {"learner": "stacked", "recent": 0.8},
    {"learner": ["l1", "svm"], "cost": {"l1": 3, "svm": 1}},
    {"top_k": [4, 0.5, None], "power": 0.5},
    {"decision": "f_optimal_joint"},
    {"decision": "threshold", "threshold": None, "in_time_order": True},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_each_switch_learns_beside_labels_that_never_vary(problem, settings):
    features, truth = problem
    padded = np.column_stack([truth, np.zeros(300), np.ones(300)])
    model = clone(MultilabelClassifier(**settings)).fit(features[:200], padded[:200])
    chosen = model.predict(features[200:])
    assert (chosen[:, :4] == truth[200:]).mean() > 0.93
    assert (chosen[:, 4:] == [0, 1]).all()
    assert (model.predict_proba(features[200:])[:, 4:] == [0, 1]).all()


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("truth", [[[0, 0]] * 4, [[1, 1]] * 4], ids=["never", "always"])
def test_nothing_to_learn(settings, truth):
    assert MultilabelClassifier(**settings).fit(np.eye(4), truth).predict(np.zeros((1, 4))).tolist() == truth[:1]


@pytest.mark.parametrize("scoring", [None, "f1_micro"])
def test_it_works_in_a_pipeline_in_a_grid_search(scoring):
    rows = samples.repairs(150)
    truth = np.array([[symptom in row["symptoms"] for symptom in samples.SYMPTOMS] for row in rows], int)
    pipeline = Pipeline([("words", TfidfVectorizer()), ("labels", MultilabelClassifier(cost=30))])
    search = GridSearchCV(pipeline, {"labels__top_k": [1, 4]}, scoring=scoring, cv=2, error_score="raise")
    search.fit([row["report"] for row in rows], truth)
    assert search.best_params_ == {"labels__top_k": 4}
    assert pickle.loads(pickle.dumps(search)).predict(["pump leak and smoke"]).tolist() == [[1, 0, 0, 1]]


def test_predictions_are_f_optimal_for_the_given_beta(problem):
    features, truth = problem
    sizes = []
    for beta in (0.3, 3):
        model = MultilabelClassifier(cost=1, beta=beta).fit(features, truth)
        assert np.array_equal(model.predict(features), f_optimal(model.predict_proba(features), beta))
        sizes.append(model.predict(features).sum())
    assert sizes[0] < sizes[1]


def test_views_and_blends_average_their_models(problem):
    def probabilities(**settings):
        return MultilabelClassifier(cost=3, **settings).fit(*problem).predict_proba(problem[0])

    each = [probabilities(learner=learner, top_k=top_k) for learner in ("l1", "l2") for top_k in (3, None)]
    assert probabilities(learner=["l1", "l2"], top_k=[3, None]) == pytest.approx(np.mean(each, axis=0), abs=1e-6)


@pytest.mark.parametrize(("settings", "expected"), [({}, 0), ({"recent": 0.3}, 1), ({"half_life": 0.1}, 1)])
def test_recency_follows_a_change_of_habit(settings, expected):
    model = MultilabelClassifier(cost=1, **settings).fit(np.ones((100, 1)), np.arange(100)[:, None] >= 70)
    assert model.predict([[1]]).tolist() == [[expected]]


def test_the_tuned_settings_give_the_same_model_from_dense_or_sparse_input(problem):
    features, truth = problem
    tuned = MultilabelClassifier(["l2", "svm"]).fit(features, csr_array(truth))
    again = MultilabelClassifier(**tuned.parameters_).fit(features.toarray(), truth)
    assert np.array_equal(tuned.predict_proba(features), again.predict_proba(features))


@pytest.mark.parametrize(
    ("settings", "features", "truth", "message"),
    [
        ({"learner": "forest"}, [[1]], [[1]], 'learner must be one of "l2"'),
        ({"cost": {"l1": 1}}, [[1]], [[1]], "one for each learner"),
        ({"top_k": []}, [[1]], [[1]], "top_k must be"),
        ({"power": 0}, [[1]], [[1]], "power must be above 0"),
        ({"random_state": -1}, [[1]], [[1]], "random_state must be"),
        ({}, [[1]], [[1]], "too few to tune"),
        ({}, ["some text"], [[1]], "vectorise text first"),
        ({}, [[np.nan]], [[1]], "finite numbers"),
        ({}, [[1], [2]], [0, 1], "MultiLabelBinarizer"),
        ({}, [[1]], [[2]], "y holds 2"),
    ],
)
def test_bad_input_names_the_fix(settings, features, truth, message):
    with pytest.raises(TaskorderError, match=message) as caught:
        MultilabelClassifier(**settings).fit(features, truth)
    assert isinstance(caught.value, ValueError)
