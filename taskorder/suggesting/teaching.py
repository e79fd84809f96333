"""From observations to lessons: walking finished records through the order, to see what the model expected."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from taskorder.forms.answers import Answer, labels_in
from taskorder.forms.clues import clue_fields
from taskorder.forms.field import Presence
from taskorder.forms.form import Form
from taskorder.forms.logic.history import scope_of_row
from taskorder.forms.records import Opening, opening_of_row
from taskorder.runtime.arrays import Floats, Ints
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.habits import text_key
from taskorder.suggesting.memory import (
    FIELD_STRIDE,
    LONGEST_READ_CLOSELY,
    LONGEST_TEXT,
    READ_CLOSELY,
    Lesson,
    Observation,
    StepOutcome,
    hashed_words,
)
from taskorder.suggesting.suggester import Suggester

_MOST_EXPECTED = 16
_LEAST_EXPECTED = 0.004
_AT_ONCE = 256


def lessons_of(suggester: Suggester, order: Sequence[int], observations: Sequence[Observation]) -> list[Lesson]:
    """Many at once, each with the checks that it came with. `order` holds positions among the choice fields."""
    form = suggester.form
    layout = suggester.layout
    frozen = suggester.knowing(Experience())
    ranks = np.argsort(order)
    lessons = []
    for start in range(0, len(observations), _AT_ONCE):
        batch = [_trimmed(suggester, observation) for observation in observations[start : start + _AT_ONCE]]
        for observation in batch:
            _require_listed(form, observation)
        rows = [_resolved(form, observation.cells) for observation in batch]
        openings = [opening_of_row(form, row) for row in rows]
        context = frozen.read(openings)
        answers = layout.encode_rows([[row[field.id] for field in form.choice_fields] for row in rows])
        expected = []
        for field, field_id in enumerate(layout.field_ids):
            known = np.broadcast_to(ranks < ranks[field], (len(batch), len(layout)))
            situation = frozen.situation(context, layout.reveal(answers, known))
            expected.append((field_id, frozen.expected(situation, field)))
        lessons += _lessons(batch, rows, openings, expected)
    if not suggester.typed.trained:
        return lessons
    newest = sorted(observation.key for observation in observations)[-READ_CLOSELY:]
    return [
        _with_typed(suggester, lesson, observation if observation.key in newest else None)
        for lesson, observation in zip(lessons, observations, strict=True)
    ]


def checked_lesson(suggester: Suggester, order: Sequence[int], observation: Observation) -> Lesson:
    """One whose every answer is a check of what the suggester offers. It is quick if the record was just filled."""
    form = suggester.form
    trimmed = _trimmed(suggester, observation)
    row = _resolved(form, trimmed.cells)
    opening = opening_of_row(form, row)
    known: list[Answer] = [None] * len(order)
    expected = []
    checks = list(observation.checks)
    for field in order:
        field_id = form.choice_fields[field].id
        forecast = suggester.forecast(opening, known, field)
        expected.append((field_id, forecast.expected[None]))
        known[field] = cell = row[field_id]
        if isinstance(cell, tuple):
            checks.append(StepOutcome(field_id, forecast.confidence, set(cell) == set(forecast.ticked)))
    [lesson] = _lessons([replace(trimmed, checks=tuple(checks))], [row], [opening], expected)
    return _with_typed(suggester, lesson, observation) if suggester.typed.trained else lesson


def _with_typed(suggester: Suggester, lesson: Lesson, untrimmed: Observation | None) -> Lesson:
    """Return a lesson with what it teaches the typed fields. It is read closely if its observation is given whole."""
    form, typed = suggester.form, suggester.typed
    counted = {at for field_id, ranker in typed.trained.items() for at in (field_id, *ranker.finder.companions)}
    row = _resolved(form, lesson.observation.cells)
    lesson = replace(lesson, answers={field_id: row[field_id] for field_id in counted})
    if untrimmed is None:
        return lesson
    observation = replace(_trimmed(suggester, untrimmed, LONGEST_READ_CLOSELY), checks=lesson.observation.checks)
    examples = typed.examples_of(_resolved(form, observation.cells))
    return replace(lesson, observation=observation, examples=examples, is_read_closely=True)


def _require_listed(form: Form, observation: Observation) -> None:
    sizes = [len(field.choices.values) for field in form.fields]
    for field_id, cell in enumerate(observation.cells):
        chosen = cell if isinstance(cell, tuple) else ()
        if field_id >= len(sizes) or any(isinstance(value, int) and value >= sizes[field_id] for value in chosen):
            raise ValueError(f"Record {observation.key} is of a later state of the form. Adapt the assistant first.")


def _trimmed(suggester: Suggester, observation: Observation, longest: int = LONGEST_TEXT) -> Observation:
    """Return it with only what suggestions rest on: no text without end, and none that is neither read nor offered."""
    form = suggester.form
    evidence = {field.id for field in (*form.evidence_fields, *clue_fields(form), form.date_field) if field}
    needed = evidence | suggester.typed.trained.keys()
    cells = (cell if at in needed or not isinstance(cell, str) else None for at, cell in enumerate(observation.cells))
    return replace(observation, cells=tuple(cells)).shortened(longest)


def _resolved(form: Form, cells: Sequence[Answer]) -> list[Answer]:
    """Return a current answer for each field, without what does not apply and values that are only labels."""
    row = [*cells, *[None] * (len(form.fields) - len(cells))]
    for field in form.fields:
        row[field.id] = None if field.presence is Presence.RETIRED else field.current(row[field.id])
    for field_id in scope_of_row(form, row).closed if form.has_logic else ():
        row[field_id] = None
    for field in form.choice_fields:
        if labels_in(row[field.id]):  # an id beyond the list stays, as it is a value that this very record adds
            row[field.id] = field.choices.ids_in(row[field.id])
    return row


def _lessons(
    observations: Sequence[Observation],
    rows: Sequence[Sequence[Answer]],
    openings: Sequence[Opening],
    expected: Iterable[tuple[int, Floats]],
) -> list[Lesson]:
    """`expected` has each field's id and its probabilities, (records, values + 1)."""
    likeliest = [_likeliest(field_id, probabilities) for field_id, probabilities in expected]
    no_lists = np.zeros((len(rows), 0))
    codes = np.hstack([no_lists, *(own for own, _ in likeliest)]).astype(np.int32)
    chances = np.hstack([no_lists, *(own for _, own in likeliest)]).astype(np.float32)
    kept = chances > _LEAST_EXPECTED
    return [
        Lesson(
            observation,
            text_key(opening.text),
            hashed_words(opening),
            given=_codes_of(row),
            expected=codes[at, kept[at]],
            chances=chances[at, kept[at]],
            checks=np.array(observation.checks, float).reshape(-1, 4),
        )
        for at, (observation, row, opening) in enumerate(zip(observations, rows, openings, strict=True))
    ]


def _likeliest(field_id: int, probabilities: Floats) -> tuple[Ints, Floats]:
    """Codes and probabilities, each (records, a few)."""
    columns = np.argsort(-probabilities, axis=1, kind="stable")[:, :_MOST_EXPECTED]
    slots = (columns + 1) % probabilities.shape[1]
    return field_id * FIELD_STRIDE + slots, probabilities[np.arange(len(columns))[:, None], columns]


def _codes_of(row: Sequence[Answer]) -> Ints:
    choices = ((field_id, cell) for field_id, cell in enumerate(row) if isinstance(cell, tuple))
    return np.array([at * FIELD_STRIDE + int(value) + 1 for at, cell in choices for value in cell or [-1]], np.int32)
