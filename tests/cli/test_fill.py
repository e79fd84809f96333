import csv
import json

import pytest


@pytest.fixture
def fill(run, assistant, tmp_path):
    def fill(content, *options, source="in.csv", target="out.csv"):
        assistant.save(tmp_path / "m")
        (tmp_path / source).write_text(content)
        result = run("fill", tmp_path / "m", tmp_path / source, "-o", tmp_path / target, *options)
        assert result.exit_code == 0, result.stderr
        lines = (tmp_path / target).read_text("utf-8-sig").splitlines()
        return list(map(json.loads, lines) if target.endswith("jsonl") else csv.DictReader(lines))

    return fill


def test_blanks_are_filled_and_marked_and_nothing_else_changes(fill):
    table = "Crew,report,system,symptoms,own\n,pump leak noise,,,007\nRED ,valve leak,pump,heat; smoke,x\n"
    table += "red,motor,Motor,heat,\n"
    blank, full, _ = fill(table, "--threshold", 0.9)
    assert (blank["system"], sorted(blank["symptoms"].split("; ")), blank["own"]) == ("Pump", ["leak", "noise"], "007")
    assert (blank["Crew"], blank["filled"], 0.9 <= float(blank["confidence"]) <= 1) == ("", "system|symptoms", True)
    assert [full[name] for name in ("Crew", "system", "symptoms")] == ["RED ", "pump", "heat; smoke"]


def test_filled_cells_are_evidence(fill):
    rows = fill("report,part,crew\npump,Impeller,\nvalve,Stem,\n", "--threshold", 0.9)
    assert [row["crew"] for row in rows] == ["Blue", "Red"]


def test_in_json_an_empty_list_is_an_answer(fill):
    lines = [{"report": "pump leak", "symptoms": symptoms} for symptoms in ([], None, ["heat"])]
    rows = fill("\n".join(map(json.dumps, lines)), source="in.jsonl", target="out.jsonl")
    assert [row["symptoms"] for row in rows] == [[], ["leak"], ["heat"]]


def test_a_mark_for_a_missing_answer_stays_a_mark_in_repeated_columns_too(fill):
    table = "report,system,symptoms,symptoms\npump leak,?,?,\nvalve heat,,heat,smoke\nmotor noise,Motor,noise,\n"
    marked, blank, _ = fill(table, "--missing", "?", "--threshold", 0.9)
    assert (marked["system"], marked["symptoms"]) == ("?", "?")
    assert (blank["system"], blank["symptoms"]) == ("Valve", '["heat", "smoke"]')


def test_a_precision_with_no_sample_is_refused_with_both_ways_on(run, tmp_path):
    result = run("fill", "m", "in.csv", "-o", tmp_path / "out.csv", "--precision", 0.9)
    assert ("taskorder sample" in result.stderr, "--threshold" in result.stderr) == (True, True)


def test_a_threshold_and_a_precision_are_refused_together(run, tmp_path):
    result = run("fill", "m", "in.csv", "-o", tmp_path / "out.csv", "--precision", 0.9, "--threshold", 0.9)
    assert "not both" in result.stderr
