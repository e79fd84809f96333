from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import taskorder
from taskorder.multilabel.datasets.dataset import Dataset, from_records, usual_label_fields
from taskorder.multilabel.experiment import protocol, tagger
from taskorder.multilabel.experiment.features import learn_features
from taskorder.multilabel.experiment.ingredients import OPTIONAL, Ingredient
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.multilabel.experiment.tagger import Tagger
from taskorder.multilabel.method.metrics import example_f
from taskorder.runtime import plain
from tests.support import samples


def dataset(features, truth):
    return Dataset(features, truth, tuple("abcdefgh"[: truth.shape[1]]), np.ones(len(truth), bool))


@pytest.fixture(scope="module")
def parts(problem):
    whole = dataset(*problem)
    return whole.take(np.arange(200)), whole.take(np.arange(200, 300))


@pytest.fixture(scope="module")
def result(parts):
    return protocol.run(*parts)


def test_the_report_scores_the_predictions_and_survives_json(result, parts):
    report = result.report
    assert [step.name for step in report.steps] == list(Ingredient)
    assert report.example_f1 == example_f(result.chosen, parts[1].truth).mean() > 0.85
    assert report.interval[0] < report.example_f1 < report.interval[1]
    assert (report.training_records, report.validation_records, report.test_records) == (200, 70, 100)
    assert sum(band.labels for band in report.by_frequency) == 4
    assert plain.load(ExperimentReport, report.to_json()) == report


def test_each_gain_is_the_difference_from_the_step_that_it_names(result):
    for step in result.report.steps[1:]:
        assert step.gain.value == pytest.approx(step.example_f1 - result.report.step(step.compared_with).example_f1)


def test_each_steps_parameters_give_its_score_in_the_classifier(result, parts):
    (train, test), features = parts, learn_features(*parts)
    for step in result.report.steps:
        model = taskorder.MultilabelClassifier(**step.parameters).fit(features.train, train.truth)
        assert model.score(features.test, test.truth) == pytest.approx(step.example_f1), step.name


def test_the_test_labels_change_no_choice(result, parts):
    misled = protocol.run(parts[0], replace(parts[1], truth=~parts[1].truth))
    assert np.array_equal(misled.chosen, result.chosen)
    assert [step.parameters for step in misled.report.steps] == [step.parameters for step in result.report.steps]
    assert misled.report.example_f1 < 0.2


@pytest.mark.parametrize("left_out", OPTIONAL)
def test_a_step_can_be_left_out(parts, left_out):
    report = protocol.run(parts[0].take(np.arange(40)), without={left_out}).report
    assert [step.name for step in report.steps] == [name for name in Ingredient if name is not left_out]


def test_in_time_order_the_latest_are_held_out_and_recency_can_win():
    """Each feature's label swaps a quarter of the way through. The rows are newest first."""
    kind, later = np.arange(400) % 2, np.arange(400) >= 100
    swapped = dataset(csr_array(np.eye(6)[kind][::-1]), np.eye(2, dtype=bool)[kind ^ later][::-1])
    result = protocol.run(replace(swapped, oldest_first=np.arange(400)[::-1]))
    assert np.array_equal(result.test.truth, swapped.truth[:140][::-1])
    assert result.report.step(result.report.chosen).parameters.keys() & {"recent", "half_life"}
    assert result.report.example_f1 == 1


def test_a_label_that_training_lacks_is_a_miss_and_unanswered_records_are_not_scored(parts):
    train, test = (part.with_labels([*part.labels, "new"]) for part in parts)
    test.truth[:, -1] = True
    result = protocol.run(train, replace(test, answered=np.arange(100) >= 10), without=OPTIONAL)
    assert (len(result.chosen), result.report.test_records, result.chosen[:, -1].any()) == (100, 90, False)
    assert (result.report.by_frequency[0].most, result.report.by_frequency[0].chosen_f1) == (0, 0)
    assert result.report.notes[0].endswith(": 10.")


@pytest.mark.parametrize("labelled", [0, 19])
def test_a_single_labelled_record_is_enough_to_run(labelled):
    few = dataset(csr_array(np.eye(20)), np.arange(20)[:, None] == [labelled])
    report = protocol.run(replace(few, oldest_first=np.arange(20))).report
    assert report.example_f1 == pytest.approx(1 if labelled == 0 else 6 / 7)


def test_too_little_to_learn_from_names_the_fix(parts):
    train, test = parts
    for arguments, message in (
        ([train.take(np.arange(19))], "at least 20 records"),
        ([replace(train, truth=train.truth & False)], "No record has a label"),
        ([train, replace(test, answered=test.answered & False)], "No test record"),
    ):
        with pytest.raises(taskorder.TaskorderError, match=message):
            protocol.run(*arguments)


def test_the_stored_model_labels_text_as_the_experiment_did(read, monkeypatch):
    records = read(samples.repairs(200))
    shares = []
    result = protocol.run(
        from_records(records, usual_label_fields(records)), progress=lambda share, _: shares.append(share)
    )
    stored = Tagger.from_bytes(result.tagger.to_bytes())
    tagged = stored.tag(result.test.inputs[3], result.decision)
    assert tagged.probabilities == pytest.approx(result.probabilities[3], abs=0.01)
    assert stored.tag("zebra", result.decision) is None
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1
    monkeypatch.setattr(tagger, "MOST_WEIGHTS", 4)
    pruned = Tagger.from_bytes(result.tagger.to_bytes())
    assert np.count_nonzero(pruned.members[0].linear.weights) == 4


def test_new_text_gets_the_labels_of_a_winner_that_decides_jointly(read, monkeypatch):
    search = protocol.Search.run
    monkeypatch.setattr(protocol.Search, "run", lambda self: search(self) and self.attempts[-1])
    records = read(
        [row | {"report": row["system"] + row["report"][-9:]} for row in samples.repairs(100)], text=["report"]
    )
    labels = [records.form.field(name) for name in ("part", "symptoms", "crew")]
    result = protocol.run(from_records(records, labels), without=set(OPTIONAL) - {Ingredient.JOINT})
    stored = Tagger.from_bytes(result.tagger.to_bytes())
    tagged = [stored.tag(text, result.decision) for text in result.test.inputs]
    assert result.decision.rule == "f_optimal_joint"
    assert all(
        own.picked == np.flatnonzero(row).tolist() for own, row in zip(tagged, result.chosen, strict=True) if own
    )


def test_a_form_without_text_learns_from_its_other_choices(read):
    records = read([{key: row[key] for key in ("part", "system", "crew")} for row in samples.repairs(100)])
    labels = [records.form.field(name) for name in ("system", "crew")]
    result = protocol.run(from_records(records, labels), without=OPTIONAL)
    assert (result.report.example_f1, result.tagger) == (1, None)
    with pytest.raises(taskorder.TaskorderError, match="nothing to predict them from"):
        from_records(records, records.form.choice_fields)
