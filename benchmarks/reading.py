"""Time and peak memory for reading 16 columns from CSV and xlsx, beside pandas. Linux only.

python -m benchmarks.reading [csv|xlsx] [ROWS ...]
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import xlsxwriter

SIZES = [50_000, 150_000, 500_000]
HEADER = ["ticket", "day", "report", "hours", *(f"choice {c}" for c in "abcdefgh"), *(f"tags {c}" for c in "abcd")]

# pandas only loads the cells. It finds no header, kinds, lists or spellings.
READERS = {
    "taskorder": "import taskorder; rows = len(taskorder.read_records(path))",
    "pandas": "import pandas; options = dict(dtype=str, keep_default_na=False); rows = len("
    "pandas.read_csv(path, **options) if path.endswith('.csv') "
    "else pandas.read_excel(path, engine='calamine', **options))",
}


def rows(count: int) -> Iterator[list[object]]:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(3, 9))) for _ in range(5_000)]
    for number in range(count):
        yield [
            f"T-{number:07}",
            date(2020, 1, 1) + timedelta(days=rng.randrange(2_000)),
            " ".join(rng.choices(words, k=12)) + ", " + rng.choice(words),
            rng.randrange(10_000) / 100,
            *(rng.choice(words[: 4 << column]).title() for column in range(8)),
            *(mark.join(rng.sample(words[:30], rng.randrange(4))) for mark in ("|", "|", "; ", ", ")),
        ]


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows(count)])


def write_xlsx(path: Path, count: int) -> None:
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:  # shared strings, as Excel saves
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for number, row in enumerate(rows(count), 1):
            sheet.write_row(number, 0, row)


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def resident_bytes(pid: int) -> int:
    """Of a process and its children together."""
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(resident_bytes(int(child)) for child in children)
    return 0


def cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def measure(script: str) -> str:
    """Time and peak memory of a new process, its start included."""
    start, cpu, peak = time.perf_counter(), cpu_of_children(), 0
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"This failed: {script}")
    return f"{time.perf_counter() - start:.1f} s ({cpu_of_children() - cpu:.1f} s of CPU), {peak / 1e6:,.0f} MB"


def main() -> None:
    subprocess.run([sys.executable, "-c", "import pandas, taskorder.tables.reading"], check=True)  # fills the caches
    with tempfile.TemporaryDirectory() as folder:
        for ending in [name for name in WRITERS if name in sys.argv] or WRITERS:
            for count in list(map(int, filter(str.isdecimal, sys.argv))) or SIZES:
                WRITERS[ending](path := Path(folder, f"records.{ending}"), count)
                for name, reader in READERS.items():
                    table = f"{count:,} rows of {ending} ({path.stat().st_size / 1e6:.0f} MB)"
                    script = f"path = {str(path)!r}; {reader}; assert rows == {count}"
                    print(f"{table}, {name}: {measure(script)}", flush=True)


if __name__ == "__main__":
    main()
