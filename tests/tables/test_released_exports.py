"""The files in released_exports/ were written by the first release, and are never made again."""

from pathlib import Path

import pytest

from taskorder import read_records

ANSWERS = [
    {"report": "=A1+K2 relay has burnt out", "place": ["Hall | East"], "tags": ["Leak", "Seal, shaft"], "crew": ["a"]},
    {"report": "pump leaks, and badly so", "place": ["Hall | West"], "tags": ["Noise"], "crew": ["b"]},
    {
        "report": "valve is stuck wide open",
        "place": ["Yard | North"],
        "tags": ["Seal, shaft", "Noise"],
        "crew": ["a; b"],
    },
    {"report": "Note: the fan rattles", "place": [], "tags": [], "crew": []},
]


@pytest.mark.parametrize(("name", "count"), [("first_three.csv", 3), ("all.csv", 4), ("all.xlsx", 4), ("all.jsonl", 4)])
def test_an_export_of_the_first_release_reads_back_the_same(name, count):
    records = read_records(Path(__file__).with_name("released_exports") / name, choices=["place"])
    assert list(records.answers()) == ANSWERS[:count]
