import csv
import json

import openpyxl
import pytest

from tests.support import samples
from tests.tables.saving import as_xlsx

FIELDS = ["system", "part", "symptoms", "crew"]
TRUTH = samples.repairs(300, seed=5)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def values(cell):
    return set(cell.split("|")) - {""}


@pytest.fixture
def answered(run, assistant, tmp_path):
    """The rows of a sample, with the true answers."""
    assistant.save(tmp_path / "model")
    samples.write_csv(tmp_path / "backlog.csv", [row | dict.fromkeys(FIELDS, "") for row in TRUTH])
    assert run("sample", tmp_path / "backlog.csv", "-o", tmp_path / "sample.csv", "--size", 100).exit_code == 0
    return [row | TRUTH[int(row["row"]) - 1] for row in read(tmp_path / "sample.csv")]


@pytest.fixture
def fill(run, tmp_path):
    def fill(rows, *options):
        sample = samples.write_csv(tmp_path / "sample.csv", rows)
        files = (tmp_path / "model", tmp_path / "backlog.csv", "-o", tmp_path / "out.csv")
        return run("fill", *files, "--precision", 0.95, "--checked", sample, *options)

    return fill


def test_sampled_rows_get_peoples_answers_and_the_others_what_those_vouch_for(answered, fill, tmp_path):
    report = json.loads(fill(answered, "--json").stdout)
    sampled = {int(row["row"]) - 1 for row in answered}
    right = []
    for number, (row, truth) in enumerate(zip(read(tmp_path / "out.csv"), TRUTH, strict=True)):
        if number in sampled:
            assert (row["filled"], [values(row[name]) for name in FIELDS]) == (
                "",
                [values(truth[name]) for name in FIELDS],
            )
        right += [values(row[name]) == values(truth[name]) for name in values(row["filled"])]
    assert (report["filled"], sum(right) / len(right) >= 0.95, report["lower_bound"] >= 0.95) == (
        len(right),
        True,
        True,
    )
    assert report["fields"]["system"]["filled"] == 200
    for figure in ("filled", "checked", "wrong"):
        assert report[figure] == sum(field[figure] for field in report["fields"].values())
        assert report[figure] == report["values"][figure] + report["none"][figure]


def test_a_field_whose_habits_have_changed_is_left_to_people(answered, fill):
    report = json.loads(fill([row | {"system": "Gearbox"} for row in answered], "--json").stdout)
    assert (report["fields"]["system"]["filled"], report["left_to_people"]["system"]["wrong"]) == (0, 100)
    assert report["fields"]["symptoms"]["filled"] > 0


def test_where_nothing_is_vouched_for_it_says_why(answered, fill):
    result = fill([row | {"system": "Gearbox", "symptoms": "rust"} for row in answered])
    assert (result.exit_code, "Filled 0 of" in result.stderr, "train again" in result.stderr) == (0, True, True)


def test_the_sample_may_be_sorted(answered, fill):
    assert fill(answered, "--json").stdout == fill(sorted(answered, key=lambda row: row["report"]), "--json").stdout


def test_a_column_that_people_passed_over_vouches_for_nothing(answered, fill):
    result = fill([row | {"symptoms": ""} for row in answered], "--json")
    assert (json.loads(result.stdout)["fields"]["symptoms"]["filled"], '"symptoms"' in result.stderr) == (0, True)


BLANK = dict.fromkeys(FIELDS, "")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: [row | BLANK for row in rows], "not answered yet"),
        (lambda rows: rows[:70] + [row | BLANK for row in rows[70:]], "last 30 rows"),
        (lambda rows: rows[1:], "lacks 1 row"),
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [rows[0] | {"row": "999"}, *rows[1:]], "not drawn"),
        (lambda rows: [rows[0] | {"report": "something else"}, *rows[1:]], "edited, or is of another file"),
        (lambda rows: [row | {"sample": "100 of 400 with seed 0"} for row in rows], "a file of 400 records"),
        (lambda rows: [{name: row[name] for name in TRUTH[0]} for row in rows], "not a sample"),
    ],
)
def test_a_sample_that_is_not_as_drawn_or_not_answered_is_refused(answered, fill, edit, message, tmp_path):
    result = fill(edit(answered))
    assert (result.exit_code, message in result.stderr, (tmp_path / "out.csv").exists()) == (1, True, False), (
        result.stderr
    )


def test_a_sample_is_never_overwritten(answered, run, tmp_path):
    assert "may hold people's answers" in run("sample", tmp_path / "backlog.csv", "-o", tmp_path / "sample.csv").stderr


def test_a_files_own_column_row_keeps_its_name(run, tmp_path):
    (tmp_path / "seats.csv").write_text("Row,note\nA,torn\nB,loose\n")
    run("sample", tmp_path / "seats.csv", "-o", tmp_path / "sample.csv")
    assert {(row["row (taskorder)"], row["Row"]) for row in read(tmp_path / "sample.csv")} == {("1", "A"), ("2", "B")}


@pytest.fixture
def guarded_backlog(assistant, tmp_path):
    assistant.save(tmp_path / "model")
    rows = [
        row | BLANK | {"report": "=" + row["report"], "crew": ["+1", "--"][n % 2]} for n, row in enumerate(TRUTH[:30])
    ]
    return samples.write_csv(tmp_path / "backlog.csv", rows)


@pytest.mark.parametrize("drawn", ["sample.csv", "sample.xlsx"])
def test_a_sample_with_guarded_cells_may_come_back_as_a_workbook(run, guarded_backlog, tmp_path, drawn):
    run("sample", guarded_backlog, "-o", tmp_path / drawn, "--size", 10)
    if drawn.endswith(".csv"):  # a spreadsheet shows the apostrophes, and saves them
        rows = read(tmp_path / drawn)
        (tmp_path / "sample.xlsx").write_bytes(as_xlsx({"Sheet": [list(rows[0]), *(row.values() for row in rows)]}))
    book = openpyxl.load_workbook(tmp_path / "sample.xlsx")
    header, *rows = book.active.rows
    for row in rows:
        row[[cell.value for cell in header].index("system")].value = "Gearbox"
    book.save(tmp_path / "sample.xlsx")
    files = (tmp_path / "model", guarded_backlog, "-o", tmp_path / "out.csv")
    result = run("fill", *files, "--precision", 0.9, "--checked", tmp_path / "sample.xlsx")
    assert result.exit_code == 0, result.stderr
    assert [row["system"] for row in read(tmp_path / "out.csv")].count("Gearbox") == 10


@pytest.mark.parametrize(("options", "crews"), [([], ["'+1", "--"]), (["--no-formula-guard"], ["+1", "--"])])
def test_fill_guards_formulas_unless_told_not_to(run, guarded_backlog, tmp_path, options, crews):
    run("fill", tmp_path / "model", guarded_backlog, "-o", tmp_path / "out.csv", *options)
    assert [row["crew"] for row in read(tmp_path / "out.csv")[:2]] == crews
