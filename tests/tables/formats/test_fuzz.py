"""Whatever a file holds, reading gives records or a TaskorderError. FUZZ_SCALE=100 makes a long run."""

import gzip
import io
import json
import os
import random
import zipfile
from pathlib import Path

import pytest

from taskorder import TaskorderError
from taskorder.forms.kinds import Kind
from tests.tables import saving
from tests.tables.saving import REPAIRS

SCALE = int(os.environ.get("FUZZ_SCALE", 1))
CELLS = [
    *[""] * 12,
    *("a", "b", "A ", "a|b", "a, b", "b, a", "a;", ";", ",", "|", '"', '""', "'=1", "\n", "\0", "é", "²", "٣", " "),
    *("0", "1", "1", "2", "1,5", "007", "1e999", "46115", "03/04/2026", "2026-02-30", "0001-01-01", "1/1/26 25:61"),
    *("Total", "Note: x", "---", "```", "(kg)", "[]", "[a, b]", '["a"]', "['\\x']", '{"a":1}', "a;#1", "Response"),
    *("Page 1", '="007"', '[{"name":"a"}]', "a/b/c", "a | b", "a\tb", "1.10", "-0.50", "n/a", "^"),
    *("date", "a/b", "a/c", "a 1", "a 2", "a [b]", "a.b", "a (2)"),
]


def survives(content, name, **options):
    try:
        records = saving.reading(content, name, **options).records
    except TaskorderError:
        return False
    assert len(list(records.answers())) == len(records)
    assert all(field.name for field in records.form.fields)
    return True


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        cut, insert = rng.choice([(1, rng.randbytes(1)), (1, b"9"), (4, b"\xff\xff\xff\x7f"), (0, b'"'), (9, b"")])
        content[start : start + cut] = insert
    return bytes(content)


def mutated_inside(content, rng):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in parts if "theme" not in name])
    return saving.as_zip(parts | {name: mutated(parts[name], rng)})


def test_tables_of_awkward_cells():
    rng, read = random.Random(0), 0
    for _ in range(700 * SCALE):
        stock, width = rng.sample(CELLS, rng.randint(2, 12)), rng.randint(1, 5)
        rows = [rng.choices(stock, k=width - (rng.random() < 0.1)) for _ in range(rng.randint(1, 9))]
        kinds = tuple((title, rng.choice(list(Kind))) for title in rows[0] if rng.random() < 0.2)
        read += survives(rows, "t.csv", kinds=kinds)
    assert read > 300 * SCALE


def test_json_of_any_shape():
    rng = random.Random(0)

    def value(depth):
        parts = [value(depth - 1) for _ in range(rng.randrange(4))] if depth else []
        keys = rng.choices(["a", "a.a", "", "0", "name", "columns", "data"], k=len(parts))
        return rng.choice([None, 1.5, True, rng.choice(CELLS), *[parts, dict(zip(keys, parts, strict=True))] * depth])

    assert sum(survives(json.dumps(value(3)), "t.json") for _ in range(500 * SCALE)) > 50 * SCALE


@pytest.mark.parametrize(
    ("name", "content", "mutate", "count"),
    [
        ("t.csv", saving.as_csv(REPAIRS), mutated, 150),
        ("t.csv.gz", gzip.compress(saving.as_csv(REPAIRS), mtime=0), mutated, 50),
        ("t.zip", saving.as_zip({"t.csv": saving.as_csv(REPAIRS)}), mutated, 12),
        ("t.jsonl", saving.as_json_lines(REPAIRS), mutated, 150),
        ("t.parquet", saving.as_parquet(REPAIRS), mutated, 150),
        ("t.xls", Path(__file__).with_name("repairs.xls").read_bytes(), mutated, 8),
        ("t.xlsx", saving.as_xlsx({"Log": REPAIRS}), mutated, 8),
        ("t.xlsx", saving.as_xlsx({"Log": REPAIRS}), mutated_inside, 8),
        ("t.ods", saving.as_ods(REPAIRS), mutated_inside, 8),
    ],
    ids=["csv", "gzip", "zipped csv", "jsonl", "parquet", "xls", "zip", "xlsx", "ods"],
)
def test_damaged_files(name, content, mutate, count):
    rng = random.Random(0)
    assert survives(content, name)
    assert not all([survives(mutate(content, rng), name) for _ in range(count * SCALE)])  # noqa: C419  (try every one)
