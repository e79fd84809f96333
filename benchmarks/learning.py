"""How quick learning from each record is, beside scikit-learn's online classifiers, and what the encoder costs.

python -m benchmarks.learning [observe] [encoder]

It uses the demo sets. Times are of the processor, at the 95th percentile. Exits 1 if one is over its limit.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_limits

import taskorder
from taskorder.forms.records import Records
from taskorder.forms.settings import DEFAULT_ENCODER
from taskorder.runtime.locations import bundled
from taskorder.suggesting.memory import CAPACITY, Observation
from taskorder.workspace.demos import DEMOS

TRAINED = 2_000
TIMED = 200
MOST_MILLISECONDS = {"observe": 5, "step": 2, "start with the encoder": 50}
MOST_MEGABYTES = 300
milliseconds: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    milliseconds[what].append(1000 * (time.process_time() - start))


def report(name: str) -> bool:
    """Print the times so far, and forget them."""
    found = {what: np.percentile(milliseconds.pop(what), 95) for what in list(milliseconds)}
    print(f"{name}: {'; '.join(f'{what} {took:.1f} ms' for what, took in found.items())}", flush=True)
    return all(took < MOST_MILLISECONDS.get(what, np.inf) for what, took in found.items())


def parts_of(name: str) -> list[Records]:
    """Records to train on, to fill the memory with, and to time."""
    records = taskorder.read_records(bundled("data") / DEMOS[name].file, text=DEMOS[name].options.text, separator="|")
    rows = np.arange(TRAINED + CAPACITY + 2 * TIMED)
    return [records.take(part) for part in np.split(rows, np.cumsum([TRAINED, CAPACITY, TIMED]))]


def fill(assistant: taskorder.Assistant, records: Records, start: str) -> None:
    for truth in records.answers():
        with timed(start):
            entry = assistant.start(
                {name: truth[name] for name in truth if name not in assistant.steps}, precision=0.95
            )
        for name in assistant.steps:
            with timed("step"):
                entry.next()
                entry.answer(name, truth[name])
        with timed("observe"):
            assistant.observe(entry.values)


def peer(records: Records) -> None:
    """One online logistic regression for each field's first value, on hashed words."""
    words = HashingVectorizer(n_features=2**14)
    fields = records.form.choice_fields
    classifiers = [SGDClassifier(loss="log_loss") for _ in fields]
    for text, row in list(zip(records.texts(), records.rows(), strict=True))[:20]:
        with timed("scikit-learn's partial_fit"):
            features = words.transform([text])
            for field, classifier in zip(fields, classifiers, strict=True):
                first = next(iter(row[field.id] or ()), -1)
                classifier.partial_fit(features, [first], classes=np.arange(-1, len(field.choices.values)))


def observe() -> bool:
    results = []
    for name in ("debian", "birdstrikes"):
        training, recent, filled, unfilled = parts_of(name)
        assistant = taskorder.train(training)
        with timed(f"teaching {CAPACITY:,} records at once"):
            assistant.state = assistant.state.taught([Observation(key, row) for key, row in enumerate(recent.rows())])
        fill(assistant, filled, "first start after observing")
        for truth in unfilled.answers():
            with timed("observing a record that was not filled here"):
                assistant.observe(truth)
        peer(filled)
        results.append(report(name))
    return all(results)


def encoder() -> bool:
    """Each model is used in a process of its own, which prints its peak memory last."""
    training = parts_of("birdstrikes")[0].take(np.arange(500))
    megabytes = []
    with tempfile.TemporaryDirectory() as folder:
        for name in (None, DEFAULT_ENCODER):
            taskorder.train(training, encoder=name).save(path := Path(folder) / "model")
            used = subprocess.run([sys.executable, "-m", __spec__.name, "use", path], stdout=subprocess.PIPE, text=True)
            times, peak = used.stdout.splitlines()
            print(times)
            megabytes.append(float(peak))
    print(f"The encoder takes {megabytes[1] - megabytes[0]:.0f} MB more.")
    return used.returncode == 0 and megabytes[1] - megabytes[0] < MOST_MEGABYTES


def use(path: str) -> bool:
    assistant = taskorder.load(path)
    has_encoder = assistant.state.model.meaning is not None
    fill(assistant, parts_of("birdstrikes")[2], "start with the encoder" if has_encoder else "start")
    del milliseconds["step"], milliseconds["observe"]
    is_quick = report("birdstrikes")
    print(int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024)
    return is_quick


if __name__ == "__main__":
    with threadpool_limits(1):
        if sys.argv[1:2] == ["use"]:
            sys.exit(not use(sys.argv[2]))
        PARTS = {"observe": observe, "encoder": encoder}
        outcomes = [PARTS[chosen]() for chosen in sys.argv[1:] or PARTS]
        sys.exit(not all(outcomes))
