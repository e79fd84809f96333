"""How much of a real backlog `taskorder fill --precision` fills, and how right that is.

python -m benchmarks.backlog_precision

Each set's test part is the backlog. A late case fills the end of the training part, where habits had changed.
"""

import tempfile
from collections.abc import Iterator
from contextlib import chdir

import pandas as pd
from click.testing import CliRunner

from benchmarks import reference
from taskorder.cli import main as command
from taskorder.forms.spelling import value_key

PRECISION = 0.95
SAMPLES = 5
LATE_FROM = {"asrs_cabin": 0.6, "msha_accidents": 0.8}
ENOUGH_FOR_A_FIELD = 200


def run(*arguments: object) -> None:
    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def values(cell: str) -> set[str]:
    return set(map(value_key, filter(None, cell.split("|"))))


def filled_answers(name: str, history: pd.DataFrame, truth: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """Yield each answer that the form filled in, over several samples: its field, and whether it is right."""
    lists = reference.lists_of(name)
    history.to_csv("history.csv", index=False)
    truth.assign(**dict.fromkeys(lists, "")).to_csv("backlog.csv", index=False)
    kinds = ("--text", ",".join(reference.TEXT[name]), "--choices", ",".join(lists), "--separator", "|")
    run("train", "history.csv", "-o", "model", *kinds)
    for seed in range(SAMPLES):
        run("sample", "backlog.csv", "-o", sample := f"sample-{seed}.csv", "--seed", seed)
        drawn = read(sample)
        drawn[lists] = truth[lists].to_numpy()[drawn.row.astype(int) - 1]
        drawn.to_csv(sample, index=False)
        run("fill", "model", "backlog.csv", "-o", "out.csv", "--precision", PRECISION, "--checked", sample)
        for at, row in read("out.csv").drop(drawn.row.astype(int) - 1).iterrows():
            for field in filter(None, row["filled"].split("|")):
                yield field, values(row[field]) == values(truth[field].iloc[at])


def report(case: str, name: str, history: pd.DataFrame, truth: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        answers = pd.DataFrame(filled_answers(name, history, truth), columns=["field", "is_right"])
        blanks = SAMPLES * (len(truth) - len(read("sample-0.csv"))) * len(reference.lists_of(name))
    fields = answers.groupby("field").is_right.agg(["mean", "size"]).query(f"size >= {ENOUGH_FOR_A_FIELD}")
    right = f", {answers.is_right.mean():.1%} of those {len(answers):,} right" if len(answers) else ""
    worst = f", and {fields['mean'].min():.1%} in the worst field" if len(fields) else ""
    print(f"{case}: {len(answers) / blanks:.0%} of the blanks filled{right}{worst}", flush=True)


if __name__ == "__main__":
    reference.exit_unless_at_hand()
    for name in (name for name in reference.TEXT if name != "tate_artworks"):
        history = reference.table(name, "train")
        report(name, name, history, reference.table(name, "test"))
        if name in LATE_FROM:
            cut = int(LATE_FROM[name] * len(history))
            report(f"{name}, late", name, history[:cut], history[cut:])
