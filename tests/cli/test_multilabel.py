import json

import pytest

from taskorder.multilabel.experiment.ingredients import OPTIONAL, TITLES
from tests.support import samples

QUICK = ("--without", ",".join(OPTIONAL))


def test_json_and_predictions_agree(run, repairs_file, tmp_path):
    rows = samples.repairs(30, seed=1)
    rows[0]["symptoms"] = "never seen"
    test, out = samples.write_csv(tmp_path / "test.csv", rows), tmp_path / "out.jsonl"
    result = run("multilabel", repairs_file, "--test", test, "--labels", "symptoms", "--predictions", out, "--json")
    report, scores = json.loads(result.stdout), []
    for row, line in zip(rows, out.read_text().splitlines(), strict=True):
        truth, chosen = set(row["symptoms"].split("|")) - {""}, set(json.loads(line))
        scores.append(2 * len(truth & chosen) / (len(truth) + len(chosen)) if truth | chosen else 1)
    assert 0.9 < report["example_f1"] == pytest.approx(sum(scores) / 30)
    assert [step["name"] for step in report["steps"]] == list(TITLES)


def test_the_table_marks_the_chosen_step(run, repairs_file):
    result = run("multilabel", repairs_file, "--in-time-order", *QUICK)
    assert "chosen on the latest 91 of them, and scored on 140 other records" in result.stdout
    assert sum(line.startswith(tuple(TITLES.values())) for line in result.stdout.splitlines()) == 5
    assert result.stdout.count(" * ") == 1
    assert 'The labels are in "symptoms"' in result.stderr


def test_the_seed_fixes_the_result(run, tmp_path):
    (file := tmp_path / "data.svm").write_text("".join(f"{n % 3},{3 + n % 7} {n % 5}:1 9:1\n" for n in range(60)))
    scores = [json.loads(run("multilabel", file, "--seed", seed, "--json", *QUICK).stdout) for seed in (1, 1, 2**40)]
    assert scores[0]["example_f1"] == scores[1]["example_f1"] != scores[2]["example_f1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.arff"], "Cannot read absent.arff"),
        (["bad.svm"], "Line 2 of bad.svm"),
        (["bad.svm", "--text", "a"], "are for tables"),
        (["good.csv", "--labels", "symptom"], 'Did you mean "symptoms"'),
        (["good.csv", "--ignore", "symptoms"], "Name the label columns with --labels"),
        (["good.csv", "--ignore", "report"], "Name it with --text"),
        (["good.csv", "--test", "other.csv"], "needs the training file's columns"),
        (["good.csv", "--without", "stackd"], 'Did you mean "stacked"'),
        (["good.csv", "--predictions", "out"], "with --test"),
        (["good.csv", "--test", "good.csv", "--predictions", "good.csv"], "would overwrite"),
        (["good.csv", "--test", "good.csv", "--predictions", "absent/out"], "Cannot write"),
    ],
)
def test_a_mistake_gives_one_message(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    samples.write_csv(tmp_path / "good.csv", samples.repairs(60))
    (tmp_path / "other.csv").write_text("a,b\nx,y\n")
    (tmp_path / "bad.svm").write_text("0 1:1\n0 1:x\n")
    result = run("multilabel", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
