import csv
import json

import pytest
from click.testing import CliRunner

from taskorder.cli import main
from tests.support.bills import bills
from tests.support.samples import write_csv

OPTIONS = ["--documents", "file", "--text", "supplier,address", "--numbers", "total", "--id", "none"]
NEW = bills(3, seed=1)


def with_files(folder, name, rows):
    """Write a table that names a text file for each row."""
    for number, row in enumerate(rows):
        (folder / f"{name}-{number}.txt").write_text(row["text"])
    answers = ({key: cell for key, cell in row.items() if key != "text"} for row in rows)
    return write_csv(folder / f"{name}.csv", [{"file": f"{name}-{at}.txt"} | row for at, row in enumerate(answers)])


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return with_files(tmp_path_factory.mktemp("bills"), "history", bills(30))


@pytest.fixture(scope="module")
def model(history):
    CliRunner().invoke(
        main, ["train", str(history), "-o", str(history.with_name("m")), *OPTIONS], catch_exceptions=False
    )
    return history.with_name("m")


def test_fill_completes_blank_typed_cells_from_documents(run, model, tmp_path):
    table = with_files(
        tmp_path, "new", [{"text": row["text"], "total": "" if at else "1.00"} for at, row in enumerate(NEW)]
    )
    run("fill", model, table, "-o", tmp_path / "out.csv")
    filled = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    expected = [(row["supplier"], row["total"] if at else "1.00") for at, row in enumerate(NEW)]
    assert [(row["supplier"], row["total"]) for row in filled] == expected


def test_a_sample_vouches_for_typed_cells(run, model, tmp_path):
    truth = bills(30, seed=2)
    table = with_files(tmp_path, "new", [{"text": row["text"], "total": ""} for row in truth])
    run("sample", table, "-o", tmp_path / "drawn.csv", "--size", 25)
    drawn = csv.DictReader((tmp_path / "drawn.csv").read_text("utf-8-sig").splitlines())
    sample = write_csv(tmp_path / "sample.csv", [row | {"total": truth[int(row["row"]) - 1]["total"]} for row in drawn])
    run("fill", model, table, "-o", tmp_path / "out.csv", "--precision", 0.8, "--checked", sample)
    filled = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["total"] for row in filled] == [row["total"] for row in truth]


def test_a_header_alone_trains_a_form_with_documents(run, tmp_path):
    (tmp_path / "t.csv").write_text("file,supplier,address,total\n")
    assert "total" in run("train", tmp_path / "t.csv", "-o", tmp_path / "m", *OPTIONS).stdout


def test_evaluate_counts_the_keys_of_typed_fields(run, history, tmp_path):
    report = json.loads(run("evaluate", history, "--test", with_files(tmp_path, "new", NEW), *OPTIONS, "--json").stdout)
    typing = sum(len(row[name]) + 1 for row in NEW for name in report["order"]) / len(NEW)
    keys = report["keys"]["plain"], report["keys"]["aided"], report["live"]["keys"]
    assert [count["value"] for count in keys] == pytest.approx([typing, 3, 3])


@pytest.mark.parametrize("command", ["compare", "audit"])
def test_a_command_for_lists_says_that_there_are_none(run, history, command):
    assert 'picked from a list, and "history" has none' in run(command, history, *OPTIONS).stderr
