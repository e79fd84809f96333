"""How right, how honest and how quick the suggestions for typed fields are.

python -m benchmarks.typed_fields [test] [accuracy] [speed]

`test` scores the test parts of the reference data's receipts and invoices, and `accuracy` cross-validates on their
training parts. `speed` uses made-up contracts.
Times are of the processor. Exits 1 if a figure is beyond its limit.
"""

import csv
import gzip
import random
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import taskorder
from benchmarks.reference import DATA
from taskorder.assistant_state import AssistantState
from taskorder.forms.answers import Answer, Document
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.linear import fit_most_frequent
from taskorder.models.typed.training import fit_rankers
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.memory import READ_CLOSELY, Observation
from taskorder.suggesting.typed_steps import means_the_same

SETS = (("receipts", "dmy", "total"), ("invoices", "mdy", "gross_amount"))
FOLDS = 4
SAMPLES = 6
TESTED_ON_EACH_SAMPLE = 40
MOST_CALIBRATION_ERROR = 0.05
MOST_MILLISECONDS_A_STEP = 10
MOST_SECONDS_OF_TRAINING = 60
WORDS = "the party shall any information of to in such or and by with agreement notice without prior consent".split()  # noqa: SIM905
STATES = ["New York", "Delaware", "California", "Texas", "Ohio", "North Carolina"]
PARAGRAPHS_A_PAGE = 7
KINDS = {"file": Kind.DOCUMENT, "party": Kind.TEXT, "law": Kind.TEXT, "effective": Kind.DATE, "fee": Kind.NUMBER}
CONTRACTS = Form("Contracts", tuple(Field(at, name, kind) for at, (name, kind) in enumerate(KINDS.items())))


def trained(records: Records) -> AssistantState:
    experience = Experience(rankers=fit_rankers(records, 0))
    return AssistantState.of(records.form, fit_most_frequent(records), [], experience=experience)


def taught(state: AssistantState, records: Records, first_key: int = 0) -> AssistantState:
    return state.taught(Observation(key, row) for key, row in enumerate(records.rows(), first_key))


def outcomes(
    state: AssistantState, records: Records, judge: AssistantState | None = None
) -> Iterator[tuple[bool, bool, float]]:
    """Yield for each answer, given the text alone: right at first, right among three, and the first's probability.

    A state without history cannot tell how the records write their dates, so another `judge` reads them.
    """
    source, *fields = records.form.fields
    for row in records.rows():
        for field in fields:
            if isinstance(answer := row[field.id], str) and answer:
                best = state.suggester.candidates(field, {source.id: row[source.id]})[:3]
                right = [
                    means_the_same((judge or state).suggester, field, candidate.value, answer) for candidate in best
                ]
                yield any(right[:1]), any(right), best[0].probability if best else 0


def report(name: str, found: Sequence[tuple[bool, bool, float]]) -> float:
    """Print the shares that are right, and return the calibration error over ten bins."""
    first, three, stated = np.array(found, float).T
    error = float(abs(np.bincount((10 * stated).astype(int).clip(max=9), first - stated)).sum() / len(found))
    print(
        f"{name}: first {first.mean():.3f}, among three {three.mean():.3f}, calibration error {error:.3f}", flush=True
    )
    return error


def reference(name: str, date_order: str, amount: str, part: str = "train", scanned: bool = False) -> Records:
    """Return a part, with a document first and then its typed fields. `scanned` keeps only those with a photo."""
    folder = DATA / "documents"
    with gzip.open(folder / f"{name}-{part}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if scanned:
        photos = ({**row, "file": f"{name}/{row['id']}.jpg"} for row in rows)
        rows = [{key: row[key] for key in row if key != "text"} for row in photos if (folder / row["file"]).exists()]
    with tempfile.TemporaryDirectory() as scratch:
        for number, row in enumerate(rows):
            path = folder / row["file"] if "file" in row else Path(scratch, f"{number}.txt")
            if "text" in row:
                path.write_text(row.pop("text"), encoding="utf-8")
            row["file"] = str(path)
        with Path(scratch, "table.csv").open("w", encoding="utf-8", newline="") as file:
            names = dict.fromkeys(["file", *(column for column in rows[0] if column != "id")])
            writer = csv.DictWriter(file, list(names), extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return taskorder.read_records(
            Path(scratch, "table.csv"), documents=["file"], numbers=[amount], date_order=date_order
        )


def on_test_parts() -> bool:
    errors = []
    for described in SETS:
        name, records, test = described[0], reference(*described), reference(*described, "test")
        state = trained(records)
        errors.append(report(name, list(outcomes(state, test))))
        samples = (np.random.default_rng(seed).permutation(len(records))[:10] for seed in range(3))
        report(
            f"{name}, from 10", [own for rows in samples for own in outcomes(trained(records.take(rows)), test, state)]
        )
        if name == "receipts":
            report("scans", list(outcomes(state, reference(*described, "test", scanned=True))))
    return max(errors) <= MOST_CALIBRATION_ERROR


def accuracy() -> bool:
    errors = []
    for name, date_order, amount in SETS:
        records = reference(name, date_order, amount)
        rows = np.arange(len(records))
        folds = [(rows[rows % FOLDS != fold], rows[fold::FOLDS]) for fold in range(FOLDS)]
        found = [own for rest, fold in folds for own in outcomes(trained(records.take(rest)), records.take(fold))]
        errors.append(report(f"{name}, {FOLDS} folds", found))
        untrained, judge = trained(records.take(rows[:0])), trained(records.take(rows[:TESTED_ON_EACH_SAMPLE]))
        for size, what in ((10, "records"), (0, "Saves"), (3, "Saves"), (10, "Saves")):
            found = []
            for sample in range(SAMPLES):
                own = rows[sample * size :][:size]
                tested = np.setdiff1d(rows, own)[sample::SAMPLES][:TESTED_ON_EACH_SAMPLE]
                state = trained(records.take(own)) if what == "records" else taught(untrained, records.take(own))
                found += outcomes(state, records.take(tested), judge)
            report(f"{name}, {size} {what}", found)
    return max(errors) <= MOST_CALIBRATION_ERROR


def contract(rng: random.Random, pages: int) -> list[Answer]:
    """Return a row of `CONTRACTS`. Its prose has other names, states, days and sums besides the answers."""

    def name() -> str:
        return "".join(rng.choice("bdgklmnrstv") + rng.choice("aeiou") for _ in range(3)).title() + " Holdings"

    def day() -> date:
        return date(2005, 1, 1) + timedelta(rng.randrange(5000))

    def paragraph() -> str:
        other = rng.choice([name(), f"in {rng.choice(STATES)}", f"on {day():%B %d, %Y}", f"${rng.randrange(10**5):,}"])
        return " ".join([*rng.choices(WORDS, k=35), other, *rng.choices(WORDS, k=35)]) + "."

    party, state, effective, fee = name(), rng.choice(STATES), day(), rng.randrange(1000, 10**5)
    paragraphs = [paragraph() for _ in range(PARAGRAPHS_A_PAGE * pages)]
    for clause in (
        f"This agreement is made this {effective.day}th day of {effective:%B, %Y} between us and {party}, a company.",
        f"It is governed by the laws of the State of {state}.",
        f"The client shall pay a yearly fee of ${fee:,} in advance.",
    ):
        paragraphs.insert(rng.randrange(len(paragraphs)), clause)
    text = "\n".join(textwrap.fill(own, rng.randrange(60, 100)) for own in paragraphs)
    stored = (words.upper().replace(" ", "_") for words in (party, state))
    return [Document("contract.txt", text), *stored, effective.isoformat(), f"{fee}.00"]


def contracts(count: int, pages: int, seed: int) -> Records:
    rng = random.Random(seed)
    return Records.from_rows(CONTRACTS, [contract(rng, pages) for _ in range(count)])


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def step_times(state: AssistantState, records: Records) -> list[float]:
    """Return the medians for a document's first step, each further field's, and one asked again after an answer."""
    first, further, again = [], [], []
    source, *fields = CONTRACTS.fields
    for row in records.rows():
        known = {source.id: row[source.id]}
        took = [milliseconds(partial(state.suggester.candidates, field, known)) for field in fields]
        first.append(took[0])
        further += took[1:]
        known[fields[0].id] = row[fields[0].id]
        again += [milliseconds(partial(state.suggester.candidates, field, known)) for field in fields[1:]]
    return [float(np.median(times)) for times in (first, further, again)]


def speed() -> bool:
    is_quick = True
    for count, distinct, pages in ((300, 300, 1), (100_000, 1_000, 1), (300, 300, 20), (40, 40, 200)):
        records = contracts(distinct, pages, 0)
        records = records.take(np.arange(count) % distinct)
        start = time.process_time()
        state = trained(records)
        seconds = time.process_time() - start
        new = contracts(5 if pages > 20 else 20, pages, 1)
        first, further, again = step_times(state, new)
        print(
            f"{count:,} contracts of {pages} pages: training {seconds:.0f} s; first step {first:.0f} ms, "
            f"a further field {further:.1f} ms, again {again:.1f} ms; "
            f"first right {np.mean([right for right, _, _ in outcomes(state, new)]):.2f}",
            flush=True,
        )
        is_quick &= seconds < MOST_SECONDS_OF_TRAINING and (pages > 1 or further < MOST_MILLISECONDS_A_STEP)
    state = taught(trained(contracts(100, 1, 0)), contracts(READ_CLOSELY, 1, 2))
    start = time.process_time()
    state = taught(state, contracts(1, 1, 3), READ_CLOSELY)
    saving = 1000 * (time.process_time() - start)
    refits = [milliseconds(partial(state.suggester.typed.ranker, field.id)) for field in CONTRACTS.fields[1:]]
    print(
        f"a Save after {READ_CLOSELY} others: {saving:.0f} ms, and {np.median(refits):.0f} ms at each field's next step"
    )
    return is_quick


if __name__ == "__main__":
    parts = {"test": on_test_parts, "accuracy": accuracy, "speed": speed}
    with threadpool_limits(1):
        passed = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(passed))
