import json
import random
from dataclasses import astuple, replace
from datetime import date, timedelta

import numpy as np
import pytest

import taskorder
from taskorder import TaskorderError
from taskorder.evaluation import effort, order_gain, wording
from taskorder.evaluation.effort import evaluate
from taskorder.forms.field import Presence
from taskorder.models import registry
from taskorder.scoring.metrics import Metric
from taskorder.training import learn, with_model
from tests.support import samples


def test_the_command_agrees_with_filling_the_test_file_by_hand(run, assistant, repairs_file, tmp_path):
    rows = [dict(reversed(row.items())) for row in samples.repairs(120, seed=1)]
    rows[0]["part"], rows[1]["system"] = "Never seen", rows[1]["system"].upper()
    result = run("evaluate", repairs_file, "--test", samples.write_csv(tmp_path / "test.csv", rows), "--json")
    spent = unaided = 0
    for row in rows:
        truth = {name: set(filter(None, cell.lower().split("|"))) for name, cell in row.items()}
        for step in samples.walk(assistant, {"report": row["report"]}, truth):
            ticked, true = {value.lower() for value in step.preselected}, truth[step.field]
            spent, unaided = spent + 2 * len(true - ticked) + len(ticked - true), unaided + 2 * len(true)
    report = json.loads(result.stdout)
    assert (report["utility"], report["order"]) == (pytest.approx(1 - spent / unaided), assistant.order)
    assert report.keys() >= {"utility_w", "micro_f1", "macro_f1", "map"}
    gains = {name: source["value"] for name, source in report["sources"].items()}
    assert sum(gains.values()) == pytest.approx(report["live"]["utility"])
    assert sum(gains.values()) - gains["learning"] == pytest.approx(report["utility"])
    assert 'New values of "part": "Never seen"' in result.stderr


def test_a_planted_dependency_is_credited_to_answers_and_order(planted):
    report = evaluate(planted, curve=True)
    assert report.order.index(planted.form.field("city").id) < report.order.index(planted.form.field("region").id)
    assert report.sources.answers.low > 0
    assert wording.order_verdict(report).startswith("The order matters")
    assert [size for size, _ in report.curve] == [30, 90, 270]
    assert report.curve[-1][1] == report.metrics[Metric.UTILITY]


def test_a_given_order_is_the_one_that_is_scored(planted):
    report = evaluate(planted, order=[planted.form.field(name).id for name in ("region", "shift", "city")])
    assert wording.order_verdict(report).startswith("The form's order does harm")


def test_a_gain_that_other_trainings_do_not_repeat_is_not_clear(planted, monkeypatch):
    training, test = planted.split(90, seed=0)
    orders = np.tile([2, 1, 0], (90, 1))
    unaided = np.full(90, 6.0)
    gains = 0.021 * unaided
    assert order_gain.is_clear(training, test, orders, gains, unaided, seed=0)
    models = iter([registry.fit("svm", training, 0), *[registry.fit("most-frequent", training, 0)] * 2])
    monkeypatch.setattr(registry, "fit", lambda *_: next(models))
    assert not order_gain.is_clear(training, test, orders, gains, unaided, seed=0)


def test_on_independent_fields_the_order_is_said_to_add_little(independent):
    report = evaluate(independent)
    assert report.sources.text.low > 0.1
    assert wording.order_verdict(report).startswith("The order adds little")


def test_the_baselines_gain_only_from_what_they_see(repairs_file):
    records = taskorder.read_records(repairs_file)
    counting, reading = (evaluate(with_model(records, name)).sources for name in ("most-frequent", "text-only"))
    for nothing in (counting.text, counting.answers, counting.order, reading.answers, reading.order):
        assert astuple(nothing) == pytest.approx((0, 0, 0), abs=1e-9)
    assert reading.text.low > 0.3


def test_shuffled_texts_get_no_credit_for_what_the_amounts_tell(read):
    rows = samples.repairs(120)
    reports = random.Random(0).sample([row["report"] for row in rows], len(rows))
    amounts = {"Pump": 2, "Valve": 700, "Motor": 90_000}
    shuffled = [
        {"report": report, "amount": f"{amounts[row['system']] + at / 200:.3f}", "system": row["system"]}
        for at, (row, report) in enumerate(zip(rows, reports, strict=True))
    ]
    records = read(shuffled, text=["report"])
    gains = wording.sources(evaluate(records))
    assert gains["Reading the text"].value <= 0.02
    assert gains["The usual values, by date and number"].value > 0.9


@pytest.fixture(scope="module")
def with_the_city_hidden(planted):
    hidden = replace(planted.form.field("city"), presence=Presence.HIDDEN)
    return evaluate(replace(planted.take(np.arange(60)), form=planted.form.with_field(hidden)))


def test_a_form_without_text_has_no_such_source(with_the_city_hidden):
    assert "Reading the text" not in wording.sources(with_the_city_hidden)
    assert astuple(with_the_city_hidden.sources.text) == (0, 0, 0)


def test_a_hidden_list_is_in_no_part_of_the_report(planted, with_the_city_hidden):
    details = with_the_city_hidden.details
    assert planted.form.field("city").id not in {*with_the_city_hidden.order, *(own.field_id for own in details.fields)}
    assert len(details.by_step) == len(details.by_random_step) == 2


def test_the_latest_records_are_tested_on_and_never_learned_from(read, monkeypatch):
    rows = [row | {"day": str(date(2026, 1, 1) - timedelta(age))} for age, row in enumerate(samples.repairs(120))]
    for row in rows[:30]:
        row |= {"report": "zeppelin", "system": "Airship", "part": "Hull", "symptoms": "drift", "crew": "Green"}
    learned = []
    monkeypatch.setattr(effort, "learn", lambda *given, **named: learned.append(learn(*given, **named)) or learned[0])
    report = evaluate(with_model(read(rows, text=["report"]), "svm"))
    assert (report.split, report.trained_on, report.tested_on) == ("latest", 90, 30)
    assert "zeppelin" not in learned[0].model.features.phrases.names
    assert (report.metrics[Metric.MAP].value, report.metrics[Metric.MICRO_F1].value) == (0, 0)


def test_repeated_records_bring_a_warning(run, repairs_file, tmp_path):
    mixed = samples.write_csv(tmp_path / "mixed.csv", samples.repairs(50) + samples.repairs(150, seed=1))
    result = run("evaluate", repairs_file, "--test", mixed, "--model", "most-frequent")
    assert "Warning: 25% of the test records repeat a training record" in result.stderr
    assert "That is a count of keys, not of time." in result.stdout
    assert run("evaluate", repairs_file, "--model", "most-frequent").stderr == ""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "has none of the columns"),
        ("report\nthe pump leaks\n", "has none of the list fields"),
        ("report,system\nthe pump leaks,\n", "No test record has a value"),
    ],
)
def test_a_useless_test_file_is_refused(run, repairs_file, tmp_path, content, message):
    (tmp_path / "test.csv").write_text(content)
    result = run("evaluate", repairs_file, "--test", tmp_path / "test.csv")
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_too_few_records_are_refused(read):
    with pytest.raises(TaskorderError, match="needs 40 records, and there are 39"):
        evaluate(read(samples.repairs(39)))
