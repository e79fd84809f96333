"""The experiment of Lad, Ghani, Yang and Kisiel, sections 4 and 5: three equal parts, in all six roles."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from taskorder.errors import InputError, check_seed, not_found, quoted
from taskorder.evaluation import parallel, rounds, significance
from taskorder.evaluation.results import Comparison, Pair, Score
from taskorder.evaluation.rounds import Round
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.models import registry
from taskorder.models.layout import Layout
from taskorder.ordering import methods, rules
from taskorder.runtime.progress import Progress, silent
from taskorder.scoring.intervals import Estimate
from taskorder.scoring.metrics import Metric

FEWEST_RECORDS = 3 * registry.FEWEST_TO_HOLD_OUT_FROM
ROLES = list(permutations(range(3)))
"""The parts that train the model, learn the order, and test."""
_EACH_TESTED_ONCE = [ROLES.index(roles) for roles in [(0, 1, 2), (1, 2, 0), (2, 0, 1)]]


def compare(records: Records, seed: int = 0, expert: Sequence[str] = (), progress: Progress = silent) -> Comparison:
    """Fields that the `expert` order leaves out follow it, in the form's order. See `parallel.workers` for speed."""
    has_typed = bool(records.form.typed_steps)
    of_lists = (rule for rule in records.form.rules if all(records.form.fields[at].is_choice for at in rule.field_ids))
    form = replace(records.form, rules=tuple(of_lists), typed_steps=frozenset())
    records = replace(records, form=form)
    check_seed(seed)
    check_comparable(form, len(records))
    expert_order, parts = _positions(form, expert), thirds(records, seed)

    models, played = [], []
    progress(0, "Training three models")
    for model in parallel.each(registry.fit, [(form.settings.model, part, seed) for part in parts]):
        models.append(model)
        progress(len(models) / 9, f"Trained {len(models)} of 3 models")
    progress(1 / 3, "Learning and testing orders in six rounds")
    calls = [
        (models[training], parts[ordering], parts[test], expert_order, seed + 2 * number, seed + 100 + test)
        for number, (training, ordering, test) in enumerate(ROLES)
    ]
    for finished in parallel.each(rounds.play, calls):
        played.append(finished)
        progress((3 + len(played)) / 9, f"Finished {len(played)} of 6 rounds")
    notes = _notes(parts[0], expert) + ["Only the lists are put in order here, as in the paper."] * has_typed
    return Comparison(form.settings.model, len(records), _scores(played), _pairs(played), notes)


def check_comparable(form: Form, records: int) -> None:
    form.require_lists("This experiment")
    rules.constraints_of(form)
    if sum(field.is_asked for field in form.choice_fields) < 2:
        raise InputError(f'"{form.name}" has only one field that is picked from a list. Orders need two or more.')
    if records < FEWEST_RECORDS:
        raise InputError(f"Comparing orders needs {FEWEST_RECORDS} records, and there are {records}. Add some more.")


def thirds(records: Records, seed: int) -> list[Records]:
    """Up to two records are left over, so that the parts are equal."""
    shuffled = np.random.default_rng(seed).permutation(len(records))
    return [records.take(part) for part in np.split(shuffled[: len(records) // 3 * 3], 3)]


def _positions(form: Form, expert: Sequence[str]) -> list[int]:
    names = [field.name for field in form.choice_fields]
    if unknown := [name for name in expert if name not in names]:
        raise not_found("list field", unknown[0], names)
    if repeated := [name for name in names if expert.count(name) > 1]:
        raise InputError(f"The expert's order has {quoted(repeated)} more than once. Name each field once.")
    return [names.index(name) for name in dict.fromkeys([*expert, *names])]


def _scores(played: list[Round]) -> dict[str, dict[Metric, Score]]:
    def score(method: int, metric: int) -> Score:
        draws = np.array([each.draws[method, metric] for each in played])
        mean = Estimate.of(draws.mean(axis=0))
        return Score(mean.value, float(draws[:, 0].std(ddof=1)), mean.low, mean.high)

    return {
        name: {metric: score(row, column) for column, metric in enumerate(Metric)}
        for row, name in enumerate(played[0].names)
    }


def _pairs(played: list[Round]) -> list[Pair]:
    names, draws = played[0].names, np.array([each.draws for each in played])
    # Over all six rounds each decision would count twice, and the p-values would flatter.
    wins = np.sum([played[number].wins for number in _EACH_TESTED_ONCE], axis=0)
    every = list(combinations(range(len(names)), 2))

    def pair(first: int, second: int) -> Pair:
        won, lost = int(wins[first, second]), int(wins[second, first])
        gaps = dict(zip(Metric, (draws[:, first] - draws[:, second]).swapaxes(0, 1), strict=True))
        differences = {metric: Estimate.of(gap.mean(axis=0)) for metric, gap in gaps.items()}
        clear = [metric for metric, gap in gaps.items() if significance.is_clear(gap, len(every))]
        return Pair(names[first], names[second], won, lost, significance.sign_test(won, lost), differences, clear)

    return [pair(first, second) for first, second in every]


def _notes(part: Records, expert: Sequence[str]) -> list[str]:
    notes = [] if expert else [f"{methods.EXPERT} is the order of the file's columns."]
    notes.append(
        f"{methods.COND_ENTROPY} and {methods.DEC_ENTROPY} are the same method when every field is answered, "
        "so their rows are usually equal."
    )
    notes.append(f"{methods.RANDOM} mixes many orders, which can lift its MacroF1 above that of any one of them.")
    count = rounds.records_for_exact(Layout.of(part.form), len(part))
    if not count:
        notes.append(f"{methods.EXACT} is left out: with so many fields and values, trying every order takes too long.")
    elif count < len(part):
        notes.append(f"To save time, {methods.EXACT} learns from {count:,} records. The others use {len(part):,}.")
    return notes
