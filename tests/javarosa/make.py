"""Write JavaRosa's answers into the tables beside this file: python -m tests.javarosa.make [FORMS]

It also has ODK Validate check each download. Both need Java.
"""

import json
import random
import sys
from pathlib import Path

from pyxform.xls2xform import convert

from taskorder.forms.field import Presence
from taskorder.tables.xlsform import writing
from tests.javarosa import expressions, judge
from tests.support import random_forms

FOLDER = Path(__file__).parent


def calculations():
    """Yield a type, an expression, its result, and that as it reads again. One that JavaRosa fails on is left out."""
    cases = expressions.cases()
    walks = judge.walks([(expressions.form_of([case]), expressions.ANSWERS) for case in cases])
    for case, walk in zip(cases, walks, strict=True):
        if "error" not in walk:
            yield [*case, walk["values"].get("c0", ""), walk["values"]["r0"]]


def interviews(count):
    """Yield the sheets of a downloaded form, and records with JavaRosa's walk through each."""
    forms = []
    cases = []
    for seed in range(count):
        made = random_forms.form_of(seed)
        content = writing.write(made, [field.id for field in made.choice_fields])
        convert(content, validate=True)
        form = random_forms.read(content)
        if any(made.fields[read].presence is Presence.RETIRED for read in made.dependencies.readers):
            continue  # what rests on a field that nobody is asked is asked here, where ODK reads a blank
        forms.append(form)
        chance = random.Random(seed)
        for _ in range(6):
            answers = random_forms.record_for(form, chance, only_offered=True)
            shown = ((form.fields[at].name, form.fields[at].show(answer)) for at, answer in answers.items())
            cases.append((content, {name: own if isinstance(own, str) else " ".join(own) for name, own in shown}))
    walks = [walk | {"answers": answers} for (_, answers), walk in zip(cases, judge.walks(cases), strict=True)]
    for at, form in enumerate(forms):
        yield {"sheets": form.xlsform.sheets, "walks": walks[at * 6 : at * 6 + 6]}


def write(name, rows):
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    (FOLDER / name).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write("calculations.jsonl", calculations())
    write("interviews.jsonl", interviews(int(sys.argv[1]) if sys.argv[1:] else 12))
