import random

import pytest

import taskorder
from taskorder.evaluation.comparison import compare
from taskorder.training import with_model
from tests.cli.conftest import run  # noqa: F401
from tests.support import samples


@pytest.fixture(scope="package")
def planted_file(tmp_path_factory):
    """The city gives away the region, but not the other way round. The file has them in the worse order."""
    rng = random.Random(0)
    cities = [rng.randrange(8) for _ in range(360)]
    rows = [{"region": f"r{city // 2}", "shift": rng.choice("xyz"), "city": f"c{city}"} for city in cities]
    return samples.write_csv(tmp_path_factory.mktemp("planted") / "planted.csv", rows)


@pytest.fixture(scope="package")
def planted(planted_file):
    return with_model(taskorder.read_records(planted_file), "svm")


@pytest.fixture(scope="package")
def compared(planted):
    return compare(planted)


@pytest.fixture
def independent(read):
    """The text hints at each field, and no field tells anything about another."""
    rng = random.Random(0)
    rows = [{name: name + rng.choices("abc", [3, 2, 1])[0] for name in "xyz"} for _ in range(450)]
    hints = (" ".join(value for value in row.values() if rng.random() < 0.6) for row in rows)
    return with_model(read([row | {"note": hint} for row, hint in zip(rows, hints, strict=True)], text=["note"]), "svm")
