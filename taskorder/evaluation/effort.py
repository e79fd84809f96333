"""What suggestions save on records that training never saw, and where the saving comes from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from taskorder.assistant_state import AssistantState
from taskorder.errors import InputError, check_seed
from taskorder.evaluation import details, keystrokes, live, order_gain
from taskorder.evaluation.results import Details, EffortReport, Sources
from taskorder.forms.clues import clue_fields
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.forms.spelling import value_key
from taskorder.models import registry
from taskorder.models.default import DefaultModel
from taskorder.models.linear import fit_most_frequent
from taskorder.models.model import Model
from taskorder.models.typed.ranker import Rankers
from taskorder.ordering import rules
from taskorder.ordering.walk import Walk
from taskorder.runtime.arrays import Bools, Floats
from taskorder.runtime.progress import Progress, silent, stage
from taskorder.scoring.intervals import Estimate, ratio_of_sums, resampled
from taskorder.scoring.metrics import Metric, tally
from taskorder.scoring.replay import Replay, Replayer
from taskorder.training import NOTHING_TO_SUGGEST, learn

FEWEST_RECORDS = 2 * registry.FEWEST_TO_HOLD_OUT_FROM
_MOST_HELD_OUT = 20_000
_CURVE_DIVISORS = (27, 9, 3)
_MANY_REPEATS = 0.1
_FEW_TO_TEST_ON = 100


def evaluate(
    records: Records,
    test: Records | None = None,
    seed: int = 0,
    progress: Progress = silent,
    *,
    order: Sequence[int] | None = None,
    curve: bool = False,
    most_held_out: int = _MOST_HELD_OUT,
) -> EffortReport:
    """Without `test`, a quarter of the records is held out. With `curve`, smaller models are trained too.

    `order` holds field ids, and takes the place of the order that training learns.
    """
    check_seed(seed)
    training, held_out = _parts(records, test, seed, most_held_out)
    testing = stage(progress, 0, 0.8 if curve else 1)
    learned = learn(training, seed, stage(testing, 0, 0.35), order_in_use=order)
    rankers = learned.experience.rankers
    training, held_out = (replace(part, form=learned.with_steps(part.form)) for part in (training, held_out))
    form = held_out.form
    _check_answered(held_out)
    if order is not None:
        learned = replace(learned, order=rules.mended(form, order))
    experience = replace(learned.experience, past=None)  # as `taskorder.train` leaves it
    assistant = AssistantState.from_learned(training.form, replace(learned, experience=experience))
    has_text = any(training.texts())
    blind = _without_text(training, held_out, seed, stage(testing, 0.35, 0.45)) if has_text else None
    with threadpool_limits(1):
        testing(0.45, "Filling in the test records")
        replayer = Replayer(learned.model, held_out, rankers)
        positions = rules.to_positions(form, learned.order)
        adaptation = learned.adaptation if form.settings.adaptive else None
        orders = Walk(replayer.suggester, positions, adaptation).orders(replayer)
        replay = replayer.replay(orders)
        defaults = _without_answers(blind or replayer)
        by_text = details.saved(_without_answers(replayer))
        by_spelling = _by_spelling(learned.model, held_out, rankers) if learned.model.meaning else by_text
        saved_by_chance, steps_by_chance = order_gain.in_random_orders(replayer, seed)
        testing(0.5, "Counting keys")
        keys = keystrokes.count(learned.model, held_out, orders, seed, rankers)
        as_met, saved_live = live.run(assistant, held_out, seed, stage(testing, 0.55, 0.95))
        by_habit = details.saved(defaults)
        by_habit = by_habit * (by_habit.sum() > 0)  # or the text would get credit for undoing bad guesses
        stages = [by_habit, by_spelling, by_text, saved_by_chance, details.saved(replay), saved_live]
        gains = np.diff(stages, axis=0, prepend=0)
        draws = resampled([tally(replay, metric) for metric in Metric], seed)
    testing(0.95, "Testing the order")
    by_order = details.saved(replay) - saved_by_chance
    order_is_clear = order_gain.is_clear(training, held_out, orders, by_order, details.unaided(replay), seed)
    report = EffortReport(
        model=form.settings.model,
        has_encoder=learned.model.meaning is not None,
        has_text=has_text,
        has_dates_or_numbers=form.settings.model is ModelName.DEFAULT and bool(form.date_field or clue_fields(form)),
        trained_on=len(training),
        tested_on=len(held_out),
        split="given" if test is not None else "random" if records.oldest_first() is None else "latest",
        order=rules.asked(form, learned.order),
        order_is_given=order is not None,
        order_is_clear=order_is_clear,
        metrics=dict(zip(Metric, map(Estimate.of, draws), strict=True)),
        sources=Sources(*(ratio_of_sums(gain, details.unaided(replay), seed) for gain in gains)),
        keys=keys,
        live=as_met,
        details=Details(
            fields=details.effort_by_field(replay, positions),
            by_step=details.effort_by_step(replay, orders).tolist(),
            by_random_step=steps_by_chance.tolist(),
            hit_rates=details.hit_rates(replay),
            default_hit_rates=details.hit_rates(_without_answers(Replayer(fit_most_frequent(training), held_out))),
            calibration=details.calibration(replay),
            confusions=details.confusions(replay),
        ),
        curve=[],
        typed_fields=len(replayer.typed),
        warnings=[*assistant.notes, *_warnings(saved_live, details.unaided(replay), _repeats(training, held_out))],
    )
    if not curve:
        return report
    smaller = _smaller_models(
        training, held_out, positions, seed, stage(progress, 0.8, 1, "Learning from fewer records")
    )
    return replace(report, curve=[*smaller, (len(training), report.metrics[Metric.UTILITY])])


def check_enough(records: int) -> None:
    if records < FEWEST_RECORDS:
        raise InputError(
            f"Measuring the saving needs {FEWEST_RECORDS} records, and there are {records}. Add some more."
        )


def _parts(records: Records, test: Records | None, seed: int, most_held_out: int) -> tuple[Records, Records]:
    records.form.require_something_to_suggest()
    if test is None:
        check_enough(len(records))
        records, test = records.split(min(len(records) // 4, most_held_out), seed)
    return records, test


def _check_answered(test: Records) -> None:
    if not test.form.step_fields:
        raise InputError(NOTHING_TO_SUGGEST)
    if not any(any(test.columns[field.id]) for field in test.form.step_fields if field.effort_weight):
        raise InputError(
            "No test record has a value in a field with suggestions, so no effort can be saved. Test on filled records."
        )


def _without_answers(replayer: Replayer) -> Replay:
    return replayer.replay_knowing(np.zeros(len(replayer.layout), bool))


def _without_text(training: Records, test: Records, seed: int, progress: Progress) -> Replayer:
    """Return the test records with a model that is trained alike, but reads no text and no document.

    Against any other baseline, the text would get the credit for dates, numbers and the model's own ways.
    """
    form = training.form
    for field in form.evidence_fields:  # not blanked, since conditions may read them
        form = form.with_field(replace(field, asked_last=True))
    return order_gain.replayer_after(replace(training, form=form), replace(test, form=form), seed, progress)


def _by_spelling(model: Model, records: Records, rankers: Rankers) -> Floats:
    """(records,) The effort saved by the text alone, without the encoder."""
    assert isinstance(model, DefaultModel)
    return details.saved(_without_answers(Replayer(replace(model, meaning=None), records, rankers)))


def _smaller_models(
    training: Records, test: Records, order: list[int], seed: int, progress: Progress
) -> list[tuple[int, Estimate]]:
    sizes = [size for by in _CURVE_DIVISORS if (size := len(training) // by) >= registry.FEWEST_TO_HOLD_OUT_FROM]
    points = []
    for number, size in enumerate(sizes):
        own_share = stage(progress, number / len(sizes), (number + 1) / len(sizes))
        replay = order_gain.replayer_after(training.split(size, seed)[1], test, seed, own_share).replay(order)
        points.append((size, ratio_of_sums(details.saved(replay), details.unaided(replay), seed)))
    return points


def _repeats(training: Records, test: Records) -> Bools:
    """(test records,) Whether a training record has the same text and answers."""

    def contents(records: Records) -> list[tuple[object, ...]]:
        columns = (records.columns[field.id] for field in records.form.choice_fields)
        answers = ([frozenset(cell or ()) for cell in column] for column in columns)
        return list(zip(map(value_key, records.texts()), *answers, strict=True))

    known = set(contents(training))
    return np.array([content in known for content in contents(test)])


def _warnings(saved: Floats, unaided: Floats, repeats: Bools) -> list[str]:
    warnings = []
    if repeats.mean() >= _MANY_REPEATS:
        possible = unaided[~repeats].sum()
        rest = f" On the others the saving is {saved[~repeats].sum() / possible:.0%}." if possible else ""
        warnings.append(
            f"{repeats.mean():.0%} of the test records repeat a training record, in text and answers. "
            f"Unless new records repeat as often, these figures may be too high.{rest}"
        )
    if len(repeats) < _FEW_TO_TEST_ON:
        warnings.append(f"There are few records to test on ({len(repeats)}), so these figures are rough.")
    return warnings
