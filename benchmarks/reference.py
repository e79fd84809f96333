"""The reference data's tables of records. TASKORDER_REFERENCE_DATA names their folder."""

import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd

import taskorder
from taskorder.forms.records import Records

DATA = Path(os.environ.get("TASKORDER_REFERENCE_DATA", ""))
TEXT = {
    "debian": ["name", "summary"],
    "birdstrikes": ["remarks"],
    "msha_accidents": ["narrative"],
    "asrs_cabin": ["narrative"],
    "tate_artworks": ["title", "medium"],
    "osha_injuries": ["narrative"],
    "ledger": ["payee"],
}
_TYPED = ("date", "amount")


def exit_unless_at_hand() -> None:
    if not (DATA / "records").is_dir():
        sys.exit("Skipped: TASKORDER_REFERENCE_DATA does not name the folder of reference data.")


def path_of(name: str, part: str) -> Path:
    return DATA / "records" / f"{name}-{part}.csv.gz"


def table(name: str, part: str) -> pd.DataFrame:
    return pd.read_csv(path_of(name, part), dtype=str, keep_default_na=False)


def lists_of(name: str) -> list[str]:
    return [column for column in pd.read_csv(path_of(name, "test"), nrows=0) if column not in [*TEXT[name], *_TYPED]]


def read(name: str, part: str, **options: Any) -> Records:
    return taskorder.read_records(
        path_of(name, part), text=TEXT[name], choices=lists_of(name), separator="|", **options
    )
