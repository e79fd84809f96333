"""How suggestions fare in real use. Time saved is claimed only against records that were entered without them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from taskorder.changes.blind_checks import Blind
from taskorder.runtime.arrays import Floats, Ints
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
class Contrast:
    aided: Estimate
    unaided: Estimate
    saved: Estimate
    """The second less the first."""

    @classmethod
    def of(cls, aided: Floats, unaided: Floats) -> "Contrast":
        return cls(Estimate.of(aided), Estimate.of(unaided), Estimate.of(unaided - aided))


@dataclass(frozen=True)
class Experiment:
    """Records with suggestions against those without, on the days that have both."""

    aided: int
    unaided: int
    seconds: Contrast | None = None
    keys: Contrast | None = None
    """Presses and clicks. Like the seconds, it is the median of a record."""
    agreement: Contrast | None = None
    """The share of answers that were just what was ticked, or would have been."""
    followed: Estimate | None = None
    """Of the ticks that people would not have given blind, the share that they accept when they see them."""


@dataclass(frozen=True)
class Pace:
    records: int
    an_hour: float
    """At the median time of a record."""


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
    keys: int | None


def of_form(workspace: Workspace, form_id: int) -> Usage:
    with workspace.reading() as transaction:
        sittings = stored.sittings(transaction, form_id, MOST_RECORDS)
        # A backlog's sample is entered at one time, and may be unlike the other records.
        entered = [_summed(sitting) for sitting in sittings if sitting.blind is not Blind.SAMPLE]
    days = sorted(each.day for each in entered)
    by_week = bool(days) and days[-1] - days[0] > _LONGEST_BY_DAY
    groups = defaultdict(list)
    for each in entered:
        groups[each.day - timedelta(each.day.weekday() * by_week), each.unaided].append(each)
    periods = [_period(start, group) for (start, _), group in sorted(groups.items())]
    aided = [each for each in entered if not each.unaided]
    return Usage(_period(aided[0].day, aided) if aided else None, periods, by_week, _experiment(entered))


def paces(workspace: Workspace, form_id: int) -> dict[str | None, Pace]:
    """Return how fast each person enters records."""
    seconds = defaultdict(list)
    with workspace.reading() as transaction:
        for sitting in stored.sittings(transaction, form_id, MOST_RECORDS):
            seconds[sitting.author].append(sum(answer.seconds for answer in sitting.answers))
    medians = {author: float(np.median(own)) for author, own in seconds.items()}
    return {author: Pace(len(seconds[author]), 3600 / median) for author, median in medians.items() if median > 0}


def _summed(sitting: Sitting) -> _Entered:
    """A person may come back to a field. Then their last answer is held against what was ticked at first."""
    ticked = {each.field_id: set(each.preselected) for each in reversed(sitting.answers)}
    chosen = {each.field_id: each.chosen for each in sitting.answers}
    accepted = [set(answer) == ticked[field] for field, answer in chosen.items() if isinstance(answer, tuple)]
    typed = ((answer, ticked[field]) for field, answer in chosen.items() if isinstance(answer, str))
    accepted += [answer.strip() in stood for answer, stood in typed if stood]
    seconds = sum(each.seconds for each in sitting.answers)
    counted = [answer.keys for answer in sitting.answers if answer.keys is not None]
    keys = sum(counted) if len(counted) == len(sitting.answers) else None
    return _Entered(sitting.saved_at.date(), bool(sitting.blind), seconds, sum(accepted), len(accepted), keys)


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
        return Experiment(len(aided), len(unaided))
    rng = np.random.default_rng(0)
    seconds = Contrast.of(*(_medians([each.seconds for each in group], rng) for group in (aided, unaided)))
    counted = [[each.keys for each in group if each.keys is not None] for group in (aided, unaided)]
    has_keys = min(map(len, counted)) >= FEWEST_TO_COMPARE
    keys = Contrast.of(*(_medians(own, rng) for own in counted)) if has_keys else None
    seen, unseen = (_shares_accepted(group, rng) for group in (aided, unaided))
    followed = Estimate.of((seen - unseen) / (1 - unseen)) if (unseen < 1).all() else None
    return Experiment(len(aided), len(unaided), seconds, keys, Contrast.of(seen, unseen), followed)


def _resamples(count: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield positions as `Estimate.of` wants them: all once, and then those of each resample."""
    yield np.arange(count)
    yield from (rng.integers(count, size=count) for _ in range(RESAMPLES))


def _medians(amounts: Sequence[float], rng: np.random.Generator) -> Floats:
    column = np.array(amounts)
    return np.array([np.median(column[drawn]) for drawn in _resamples(len(column), rng)])


def _shares_accepted(group: list[_Entered], rng: np.random.Generator) -> Floats:
    accepted, answers = np.array([(each.accepted, each.answers) for each in group]).T
    return np.array([accepted[drawn].sum() / max(answers[drawn].sum(), 1) for drawn in _resamples(len(group), rng)])
