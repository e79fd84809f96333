"""How suggestions fare in real use. Time saved is claimed only against records that were entered without them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from taskorder.runtime.arrays import Floats
from taskorder.scoring.intervals import RESAMPLES, Estimate
from taskorder.store import usage as stored
from taskorder.store.usage import Sitting
from taskorder.workspace import Workspace

MOST_RECORDS = 10_000
FEWEST_TO_COMPARE = 20
_LONGEST_BY_DAY = timedelta(days=60)


@dataclass(frozen=True)
class Period:
    start: date
    unaided: bool
    records: int
    accepted: float | None
    """The share of answers that were just what was ticked, or without suggestions would have been."""
    seconds: float
    """The median per record, so that a break in the middle of one does not count."""


@dataclass(frozen=True)
class Experiment:
    """Records with suggestions against those without, on the days that have both."""

    aided: int
    unaided: int
    seconds_saved: Estimate | None
    blind_acceptance: Estimate | None
    """How much more often answers agree with the ticks when people can see them."""


@dataclass(frozen=True)
class Usage:
    aided: Period | None
    """All the records with suggestions."""
    periods: list[Period]
    by_week: bool
    experiment: Experiment


@dataclass(frozen=True)
class _Entered:
    day: date
    unaided: bool
    seconds: float
    accepted: int
    answers: int


def of_form(workspace: Workspace, form_id: int) -> Usage:
    with workspace.reading() as transaction:
        entered = list(map(_summed, stored.sittings(transaction, form_id, MOST_RECORDS)))
    days = sorted(each.day for each in entered)
    by_week = bool(days) and days[-1] - days[0] > _LONGEST_BY_DAY
    groups = defaultdict(list)
    for each in entered:
        groups[each.day - timedelta(each.day.weekday() * by_week), each.unaided].append(each)
    periods = [_period(start, group) for (start, _), group in sorted(groups.items())]
    aided = [each for each in entered if not each.unaided]
    return Usage(_period(aided[0].day, aided) if aided else None, periods, by_week, _experiment(entered))


def _summed(sitting: Sitting) -> _Entered:
    """A person may come back to a field. Then their last answer is held against what was ticked at first."""
    ticked = {each.field_id: set(each.preselected) for each in reversed(sitting.answers)}
    chosen = {each.field_id: each.chosen for each in sitting.answers}
    accepted = [set(answer) == ticked[field] for field, answer in chosen.items() if isinstance(answer, tuple)]
    typed = ((answer, ticked[field]) for field, answer in chosen.items() if isinstance(answer, str))
    accepted += [answer.strip() in stood for answer, stood in typed if stood]
    seconds = sum(each.seconds for each in sitting.answers)
    return _Entered(sitting.saved_at.date(), sitting.unaided, seconds, sum(accepted), len(accepted))


def _period(start: date, group: list[_Entered]) -> Period:
    answers = sum(each.answers for each in group)
    accepted = sum(each.accepted for each in group) / answers if answers else None
    return Period(start, group[0].unaided, len(group), accepted, float(np.median([each.seconds for each in group])))


def _experiment(entered: list[_Entered]) -> Experiment:
    """People get faster with practice, so days with only one kind of record would bias the comparison."""
    shared = {each.day for each in entered if each.unaided} & {each.day for each in entered if not each.unaided}
    aided, unaided = (
        [each for each in entered if each.unaided is kind and each.day in shared] for kind in (False, True)
    )
    if min(len(aided), len(unaided)) < FEWEST_TO_COMPARE:
        return Experiment(len(aided), len(unaided), None, None)
    rng = np.random.default_rng(0)
    (seconds, agreement), (seconds_unaided, agreement_unaided) = _draws(aided, rng), _draws(unaided, rng)
    saved, blind = Estimate.of(seconds_unaided - seconds), Estimate.of(agreement - agreement_unaided)
    return Experiment(len(aided), len(unaided), saved, blind)


def _draws(group: list[_Entered], rng: np.random.Generator) -> Floats:
    """(2, draws) The median seconds and the share accepted, as `Estimate.of` takes them."""
    seconds, accepted, answers = np.array([(each.seconds, each.accepted, each.answers) for each in group]).T
    samples = (rng.integers(len(group), size=len(group)) if draw else slice(None) for draw in range(1 + RESAMPLES))
    return np.array([(np.median(seconds[at]), accepted[at].sum() / max(answers[at].sum(), 1)) for at in samples]).T
