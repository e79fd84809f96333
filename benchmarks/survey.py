"""A real survey through its XLSForm: training time, the time of a step, and the stops of an interview.

Its peer is the same model with the conditions taken out. It needs TASKORDER_REFERENCE_DATA.
"""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from taskorder.assistant import Assistant, train
from taskorder.forms.records import Records
from taskorder.tables.reading import read_records

PRECISION = 0.95


def walk(name: str, assistant: Assistant, records: Records) -> None:
    lists = set(assistant.order)
    seconds = []
    stops = 0
    passed = []
    for answers in records.answers():
        entry = assistant.start({key: each for key, each in answers.items() if key not in lists}, precision=PRECISION)
        started = time.thread_time()
        while step := entry.next():
            answer = answers[step.field]
            entry.answer(step.field, answer)
            stops += not step.sure
            if step.sure and answer is not None:  # a skipped question has no right answer
                passed.append(set(step.preselected) == set(answer))
            seconds.append(time.thread_time() - started)
            started = time.thread_time()
        assistant.observe(entry.values)
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    print(
        f"{name}: {len(seconds) / len(records):.1f} lists an interview, and"
        f" {stops / len(records):.1f} stops; {np.mean(passed):.1%} of passed answers are right;"
        f" a step takes {median:.1f} ms of CPU time (95%: {slow:.1f} ms)"
    )


def main() -> None:
    if not (folder := os.environ.get("TASKORDER_REFERENCE_DATA")):
        sys.exit("Set TASKORDER_REFERENCE_DATA to the folder that holds surveys/.")
    surveys = Path(folder) / "surveys"
    records = read_records(surveys / "water_answers.csv", xlsform=surveys / "water_form.xlsx")
    earlier, later = map(records.take, np.split(np.arange(len(records)), [len(records) * 3 // 4]))
    started = time.monotonic()
    cpu_started = time.process_time()
    assistant = train(earlier)
    print(f"Training: {time.monotonic() - started:.0f} s, with {time.process_time() - cpu_started:.0f} s of CPU time")
    form = records.form
    flat = replace(form, fields=tuple(field.with_logic(condition="", checks=()) for field in form.fields))
    without = Assistant(assistant.state.adapted(flat, assistant.state.field_ids))  # before it observes any
    walk("With conditions", assistant, later)
    walk("Without", without, later)


if __name__ == "__main__":
    main()
