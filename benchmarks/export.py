"""Time and peak memory of `taskorder export` as the records grow, beside an earlier commit. Linux only.

python -m benchmarks.export [ROWS ...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import reading
from benchmarks.earlier import ROOT, SECOND_RELEASE, checked_out

SIZES = [50_000, 500_000]


def script_for(source: Path, *arguments: object) -> str:
    command = [str(argument) for argument in arguments]
    return f"import sys; sys.path.insert(0, {str(source)!r}); from taskorder.cli import main; main({command})"


def main() -> None:
    with checked_out(SECOND_RELEASE) as earlier:
        for count in list(map(int, sys.argv[1:])) or SIZES:
            with tempfile.TemporaryDirectory() as folder:
                reading.write_csv(table := Path(folder, "records.csv"), count)
                home = ("--home", Path(folder, "home"))
                importing = script_for(earlier, "import", table, "--form", "records", *home)
                subprocess.run([sys.executable, "-c", importing], check=True, capture_output=True)
                export = ("export", "records", "-o", Path(folder, "out.csv"), *home)
                print(f"{count:,} records, {SECOND_RELEASE}: {reading.measure(script_for(earlier, *export))}")
                reading.measure(script_for(ROOT, *export, "--entered"))  # which upgrades the database
                print(f"{count:,} records, now: {reading.measure(script_for(ROOT, *export))}", flush=True)


if __name__ == "__main__":
    main()
