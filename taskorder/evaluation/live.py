"""Test records as a team meets them: each is filled in, scored, and only then learned from."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from taskorder.assistant_state import AssistantState
from taskorder.entry import EntryState, Step
from taskorder.evaluation import keystrokes
from taskorder.evaluation.keys import SUGGESTIONS, Picker
from taskorder.evaluation.results import InDoubt, Live, Passable
from taskorder.forms.answers import Shown
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress, silent
from taskorder.scoring.intervals import ratio_of_sums
from taskorder.suggesting.memory import CAPACITY, StepOutcome
from taskorder.suggesting.sureness import MOST_CHECKS, SPOT_CHECK_SHARE, Sureness, may_be_passed
from taskorder.suggesting.typed_steps import means_the_same

_CURVE_POINTS = 50


class LiveAnswer(NamedTuple):
    """What happened to one answer."""

    record: int
    check: StepOutcome
    """As a stop would make it. Where a person stops only in doubt, its weight is that of a spot check."""
    saved: float
    unaided: float
    sure: bool
    """Where every earlier answer was checked."""
    keys: int
    """Where a person stops at every field."""
    passed: bool
    """Where a person stops only in doubt, like the next."""
    keys_in_doubt: int


def run(assistant: AssistantState, records: Records, seed: int, progress: Progress = silent) -> tuple[Live, Floats]:
    """The figures, and the effort saved on each record."""
    outcomes = list(_outcomes(assistant, records, seed, progress))
    owners = [each.record for each in outcomes]

    def by_record(amounts: Sequence[float]) -> Floats:
        return np.asarray(np.bincount(owners, amounts, len(records)), float)

    saved = by_record([each.saved for each in outcomes])
    sure = [each for each in outcomes if each.sure]
    passed = [each for each in outcomes if each.passed]
    in_doubt = InDoubt(
        stops=(len(outcomes) - len(passed)) / len(records),
        keys=ratio_of_sums(by_record([each.keys_in_doubt for each in outcomes]), seed=seed),
        passed=len(passed) / len(outcomes),
        passed_right=_share_right(passed),
    )
    live = Live(
        utility=ratio_of_sums(saved, by_record([each.unaided for each in outcomes]), seed),
        precision=records.form.settings.precision,
        passed=len(sure) / len(outcomes),
        passed_right=_share_right(sure),
        stops=len(outcomes) / len(records),
        keys=ratio_of_sums(by_record([each.keys for each in outcomes]), seed=seed),
        in_doubt=in_doubt,
        curve=_curve(outcomes),
    )
    return live, saved


def keys_to_reach(passed_since: int, review_row: int | None) -> int:
    """From the next stop back to a passed field. If that stop is the review, the field has a row there, from 0.

    >>> keys_to_reach(2, None), keys_to_reach(9, 1)
    (3, 3)
    """
    going_back = passed_since + 1
    if review_row is None:
        return going_back
    going_down = review_row + 1
    return min(going_back, going_down + 1)


def _outcomes(assistant: AssistantState, records: Records, seed: int, progress: Progress) -> Iterator[LiveAnswer]:
    """Both ways of stopping get the same suggestions, so one walk serves them. Only their checks differ."""
    form = records.form
    keyboard = _Keyboard(form)
    held_out = assistant.sureness.checks
    checks_in_doubt: deque[Floats] = deque(maxlen=CAPACITY)
    rng = np.random.default_rng(seed)
    for number, truth in enumerate(records.answers()):
        progress(number / len(records), "Filling in the test records one by one")
        sureness = Sureness(np.concatenate([held_out, *checks_in_doubt])[-MOST_CHECKS:])
        spot_checks = rng.random(len(form.fields)) < SPOT_CHECK_SHARE
        clerk = _Clerk(assistant, form, keyboard, sureness, frozenset(np.flatnonzero(spot_checks).tolist()))
        outcomes, entered = clerk.enter(number, truth)
        assistant = assistant.observed(entered)
        checks_in_doubt.append(np.array([each.check for each in outcomes if not each.passed], float).reshape(-1, 4))
        yield from outcomes


class _Keyboard:
    """Counts the keys of an answer. Every true value counts as listed."""

    def __init__(self, form: Form) -> None:
        self._picker = lru_cache(maxsize=256)(lambda field_id, listed: Picker(form.fields[field_id], listed))

    def count(self, entry: EntryState, field: Field, ticked: list[str], answer: list[str]) -> int:
        if not field.is_choice:
            return len(keystrokes.for_typed(entry.suggester, field, entry.offer(field, SUGGESTIONS), "".join(answer)))
        if answer and set(ticked) == set(answer):
            return 1  # Enter, for which no list needs ranking
        offered = [each.value for each in entry.suggest(field.name, k=None).suggestions]
        ranked = _ids(field, list(dict.fromkeys([*offered, *ticked, *answer])))
        picker = self._picker(field.id, frozenset(ranked))
        return len(picker.aided(ranked, _ids(field, ticked), _ids(field, answer)))


@dataclass(frozen=True)
class _Clerk:
    """A person who never slips, and corrects a passed mistake as soon as it shows, by the Fill page's rules."""

    assistant: AssistantState
    form: Form
    keyboard: _Keyboard
    sureness: Sureness
    spot_checks: frozenset[int]
    """The fields that this record stops at even if they are sure."""

    def enter(self, number: int, truth: Mapping[str, Shown]) -> tuple[list[LiveAnswer], dict[str, Shown]]:
        """Return what happened to each answer, and the record as it was entered."""
        entry = self._entry_with({})
        walk = entry.walk
        steps = {*walk.steps, *(field.id for field in self.form.step_fields if field.is_asked)}
        for field in self.form.fields:
            if field.id not in steps and (field.id not in walk.sequence or field.id in walk.opening):
                entry.answer(field.name, _as_entered(field, truth[field.name]))
        outcomes = []
        while (asked := entry.next_field(walk.sequence)) is not None:
            answer = truth[asked.name]
            if answer is not None and asked.id in steps:
                values = answer if isinstance(answer, list) else [answer] * bool(answer.strip())
                outcomes.append(self._outcome(number, entry, entry.suggest(asked.name, k=1), values))
            entry.answer(asked.name, _as_entered(asked, answer))
        return outcomes, entry.values

    def _outcome(self, number: int, entry: EntryState, step: Step, answer: list[str]) -> LiveAnswer:
        field = self.form.field(step.field)
        settings = self.form.settings
        hits = len(set(step.preselected) & set(answer))
        if not field.is_choice and step.preselected and answer:
            hits = int(means_the_same(entry.suggester, field, step.preselected[0], answer[0]))
        saved = settings.addition_cost * hits - settings.deletion_cost * (len(step.preselected) - hits)
        right = hits == len(step.preselected) == len(set(answer))
        keys = self.keyboard.count(entry, field, step.preselected, answer)
        passed = self._passes(step)
        keys_in_doubt = keys
        if passed:
            keys_in_doubt = 0 if right else self._keys_to_correct(entry, step, answer)
        return LiveAnswer(
            record=number,
            check=StepOutcome(field.id, step.confidence, right, 1 / SPOT_CHECK_SHARE if self._is_sure(step) else 1),
            saved=field.effort_weight * saved,
            unaided=field.effort_weight * settings.addition_cost * len(answer),
            sure=step.sure,
            keys=keys,
            passed=passed,
            keys_in_doubt=keys_in_doubt,
        )

    def _keys_to_correct(self, entry: EntryState, mistake: Step, answer: list[str]) -> int:
        """The page has gone on from the wrong answer, as far as the next stop."""
        misled = self._entry_with(entry.values)
        walk = misled.walk
        row = len(walk.opening) + sum(self.form.fields[each].name in entry.values for each in walk.steps)
        misled.answer(mistake.field, mistake.preselected)
        later = misled.proposals(k=1)
        passed = list(takewhile(self._passes, later))
        for step in passed:
            misled.answer(step.field, step.preselected)
        is_on_review = len(passed) == len(later) and not walk.closing
        correcting = self.keyboard.count(misled, self.form.field(mistake.field), mistake.preselected, answer)
        return keys_to_reach(len(passed), row if is_on_review else None) + correcting

    def _entry_with(self, answers: Mapping[str, Shown]) -> EntryState:
        settings = self.form.settings
        entry = self.assistant.start(adaptive=settings.adaptive, precision=settings.precision)
        for name, answer in answers.items():
            entry.answer(name, answer)
        return entry

    def _is_sure(self, step: Step) -> bool:
        field = self.form.field(step.field)
        may_pass = may_be_passed(field, bool(step.preselected), step.unsure)
        return may_pass and self.sureness.bar(self.form.settings.precision).passes(field.id, step.confidence)

    def _passes(self, step: Step) -> bool:
        return self._is_sure(step) and self.form.field(step.field).id not in self.spot_checks


def _as_entered(field: Field, answer: Shown) -> Shown:
    """A test file can have several values where the training records never had more than one."""
    return answer[:1] if isinstance(answer, list) and field.kind is Kind.SINGLE else answer


def _ids(field: Field, values: list[str]) -> list[int]:
    return [value_id for value_id in map(field.choices.value_id, values) if value_id is not None]


def _share_right(outcomes: Sequence[LiveAnswer]) -> float | None:
    return sum(each.check.right for each in outcomes) / len(outcomes) if outcomes else None


def _curve(outcomes: Sequence[LiveAnswer]) -> list[Passable]:
    curve = Sureness(np.array([each.check._replace(weight=1) for each in outcomes], float)).curve
    shares = np.arange(1, _CURVE_POINTS + 1) / _CURVE_POINTS
    places = np.unique(np.searchsorted(curve.passed, shares))
    return [Passable(float(curve.passed[at]), float(curve.precision[at]), float(curve.confidence[at])) for at in places]
