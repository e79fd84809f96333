import copy
import json

import pytest

import taskorder
from taskorder.evaluation import live
from taskorder.evaluation.effort import evaluate
from taskorder.models.text.encoder import DEFAULT_ENCODER
from taskorder.training import with_model
from tests.support import samples


def met(assistant, read, rows):
    records = read(rows, text=["report"], choices=assistant.order, separator="|").under(assistant.state.form)
    return live.run(assistant.state, records, seed=0)[0]


def test_the_figures_are_those_of_filling_and_observing_by_hand(assistant, read):
    rows = samples.repairs(60, seed=1)
    for row in rows[20:]:
        row["crew"] = "Green"
    learner = copy.copy(assistant)
    spent = unaided = 0
    sure = []
    for row in rows:
        truth = {name: list(filter(None, row[name].split("|"))) for name in assistant.order}
        for step in samples.walk(learner, {"report": row["report"]}, truth, precision=0.95):
            ticked, true = set(step.preselected), set(truth[step.field])
            spent += 2 * len(true - ticked) + len(ticked - true)
            unaided += 2 * len(true)
            sure += [ticked == true] if step.sure else []
        learner.observe(truth | {"report": row["report"]})
    found = met(assistant, read, rows)
    by_hand = (1 - spent / unaided, len(sure) / 240, sum(sure) / len(sure))
    assert (found.utility.value, found.passed, found.passed_right) == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("spot_checks", "blank", "stops", "keys"),
    [
        pytest.param(1e-9, "report", 0, 0, id="a passed answer costs nothing"),
        pytest.param(1, "report", 3, 3, id="a spot check costs a stop"),
        pytest.param(1e-9, "b", 0, 3, id="a passed mistake costs two steps back from the review, and the key 0"),
    ],
)
def test_the_cost_of_a_record_that_is_sure_throughout(read, monkeypatch, spot_checks, blank, stops, keys):
    monkeypatch.setattr(live, "SPOT_CHECK_SHARE", spot_checks)
    rows = [{"report": f"note {number}", "a": "x", "b": "y", "c": "z"} for number in range(200)]
    assistant = taskorder.train(read(rows, text=["report"], choices=["a", "b", "c"]), model="most-frequent")
    in_doubt = met(assistant, read, [rows[0] | {blank: ""}]).in_doubt
    assert (in_doubt.stops, in_doubt.keys.value) == (stops, keys)


def test_a_changed_habit_is_credited_to_learning(read):
    rows = samples.repairs(160)
    later = [row | {"crew": "Green"} for row in rows[100:]]
    training = with_model(read(rows[:100]), "most-frequent")
    report = evaluate(training, read(later, choices=["crew"]).under(training.form))
    assert report.sources.learning.low > 0.1


def test_the_encoder_gets_its_own_part_of_the_saving(run, tmp_path):
    things = {"Animal": "dog horse sheep rabbit cat goat cow", "Vehicle": "truck bus van scooter car tram lorry"}

    def file(name, places):
        rows = [
            {"report": f"saw a {words.split()[at]}", "kind": kind} for at in places for kind, words in things.items()
        ]
        return samples.write_csv(tmp_path / name, rows)

    files = [file("few.csv", range(4)), "--test", file("others.csv", range(4, 7))]
    result = run("evaluate", *files, "--text", "report", "--choices", "kind", "--encoder", DEFAULT_ENCODER, "--json")
    assert json.loads(result.stdout)["sources"]["encoder"]["value"] > 0
