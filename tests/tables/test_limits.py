import gzip

import pytest

from taskorder import TaskorderError
from taskorder.forms import limits
from taskorder.runtime import files
from tests.tables import saving
from tests.tables.saving import reading

SAVERS = {
    "t.csv": saving.as_csv,
    "t.jsonl": saving.as_json_lines,
    "t.parquet": saving.as_parquet,
    "t.xlsx": lambda rows: saving.as_xlsx({"Log": rows}),
}


@pytest.mark.parametrize("name", SAVERS)
def test_too_many_columns(name):
    with pytest.raises(TaskorderError, match="more than 5,000 columns"):
        reading(SAVERS[name]([[f"c{n}" for n in range(5001)], ["x"] * 5001]), name)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_too_long_a_cell(name):
    assert len(reading(SAVERS[name]([["a"], ["x" * limits.MAX_CELL_LENGTH]]), name).records) == 1
    with pytest.raises(TaskorderError, match="more than 1,000,000 characters"):
        reading(SAVERS[name]([["a"], ["x" * (limits.MAX_CELL_LENGTH + 1)]]), name)


@pytest.mark.parametrize("limit", ["ROWS", "CELLS", "VALUES"])
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_too_many_rows_cells_or_values(monkeypatch, name, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 300)
    with pytest.raises(TaskorderError, match=f"more than 300 .*{limit.lower()}"):
        reading(SAVERS[name]([["a"], *([f"v{n}"] for n in range(301))]), name, choices=("a",))


def test_too_long_a_line():
    with pytest.raises(TaskorderError, match="A line of"):
        reading("a,b\n" + "," * (limits.MAX_LINE_LENGTH + 1))


@pytest.mark.parametrize(
    "content",
    [
        b"a\n" * 100_000,
        gzip.compress(b"a\n" * 100_000),
        saving.as_zip({"xl/sharedStrings.xml": "a" * 200_000}),
        saving.as_parquet([["a"], *[["x" * 1000]] * 200]),
    ],
    ids=["plain", "gzip", "zip", "parquet"],
)
def test_too_large_a_file_packed_or_not(monkeypatch, read, content):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    for how in (read, reading):
        with pytest.raises(TaskorderError, match="holds more than"):
            how(content)


def test_a_cell_in_a_sheets_far_corner_does_not_end_the_program():
    content = saving.as_xlsx({"Log": saving.REPAIRS}, lambda book: book.worksheets()[0].write("XFD1048576", "x"))
    with pytest.raises(TaskorderError, match="far outside its table"):
        reading(content)
