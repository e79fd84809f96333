"""Completing the blanks of a table with the values that reach a probability."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from taskorder.forms.answers import Answer, Shown, ValueIds
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.history import scope_of_row
from taskorder.forms.records import Records
from taskorder.forms.spelling import value_key
from taskorder.runtime import files, threads
from taskorder.runtime.progress import Progress, silent
from taskorder.suggesting.suggester import Situation, Suggester
from taskorder.suggesting.typed_steps import offer_for
from taskorder.tables import matching
from taskorder.tables.documents import with_documents_read
from taskorder.tables.options import ReadOptions
from taskorder.tables.source_layout import joined, separator_of

_AT_ONCE = 512


class FilledCell(NamedTuple):
    row: int
    field: Field
    answer: str | ValueIds
    confidence: float
    """The probability of the least likely of its values."""


class OpenTable:
    """A file whose blanks are being filled. Every other cell stays as it was written."""

    def __init__(self, suggester: Suggester, file: Path, options: ReadOptions, as_lists: bool) -> None:
        """`as_lists` is for JSON, which has lists of its own. Otherwise values are joined as the file joins them."""
        blanks_open = replace(options, missing=(*options.missing, ""))
        read, table = matching.read_with_table(suggester.form, files.read_bytes(file), file.name, blanks_open)
        read = with_documents_read(read, file.parent)
        self.notes = read.notes
        self.records = records = matching.fitted(read, suggester.form)
        self.suggester = Suggester(records.form, suggester.model, suggester.experience)
        self.as_written = {title: column.cells for title, column in table.columns.items()}
        written_as = dict(zip((field.name for field in read.form.fields), table.columns, strict=True))
        self.titles = {field.id: written_as.get(field.name, field.name) for field in records.form.step_fields}
        self._columns: dict[str, list[Any]] = {title: list(cells) for title, cells in self.as_written.items()}
        self._columns |= {title: [""] * len(records) for title in self.titles.values() if title not in self._columns}
        self._separators = {}
        for field in records.form.choice_fields:
            cells = self._columns[self.titles[field.id]]
            answers = [field.show(cell) for cell in records.columns[field.id]]
            if as_lists:
                cells[:] = map(_as_json, cells, answers)
            else:
                self._separators[field.id] = options.separator or separator_of(cells, answers)
        self._confidences: list[dict[str, float]] = [{} for _ in range(len(records))]

    @property
    def blanks(self) -> int:
        return sum(cell is None for field_id in self.titles for cell in self.records.columns[field_id])

    @property
    def filled(self) -> int:
        return sum(map(len, self._confidences))

    def is_blank(self, row: int, field: Field) -> bool:
        """A "?" that someone wrote is no answer, but it stays."""
        written = self.as_written.get(self.titles[field.id])
        return self.records.columns[field.id][row] is None and not (written and written[row].strip())

    def write(self, row: int, field: Field, answer: Answer, confidence: float | None = None) -> None:
        """Fill a blank. With a confidence the answer is the model's, and without one it is a person's."""
        if answer is None or not self.is_blank(row, field):
            return
        shown = field.show(answer)
        is_joined = isinstance(shown, list) and field.id in self._separators
        title = self.titles[field.id]
        self._columns[title][row] = joined(self._separators[field.id], list(shown or ())) if is_joined else shown
        if confidence is not None:
            self._confidences[row][title] = round(confidence, 3)

    def columns(self) -> dict[str, list[Any]]:
        """Return the file's own, and two more that say what was filled in and how surely."""
        columns = dict(self._columns)
        columns[_free("filled", columns)] = [SEPARATOR.join(own) for own in self._confidences]
        columns[_free("confidence", columns)] = [min(own.values(), default=None) for own in self._confidences]
        return columns


def guesses(
    suggester: Suggester, records: Records, threshold: float, progress: Progress = silent
) -> Iterator[FilledCell]:
    """For each open field, the values that reach the threshold. Where "none" is likelier than any, it stays blank.

    Only the cells that people filled are evidence, never an earlier guess.
    """
    openings = records.openings()
    answers = suggester.layout.encode(records)
    cells = list(records.rows()) if suggester.typed_ids else []

    def guess(rows: slice) -> list[FilledCell]:
        situation = suggester.situation(suggester.read(openings[rows]), answers[rows])
        found = _guesses_in(suggester, situation, rows.start, threshold)
        typed = (_typed_guesses(suggester, row, own, threshold) for row, own in enumerate(cells[rows], rows.start))
        return list(chain(_within_the_rules(records, found) if records.form.has_logic else found, *typed))

    batches = threads.batches(len(records), _AT_ONCE)
    for done, found in enumerate(threads.in_parallel(guess, batches), 1):
        progress(done / len(batches), "Filling the blanks")
        yield from found


def _typed_guesses(suggester: Suggester, row: int, cells: Sequence[Answer], threshold: float) -> Iterator[FilledCell]:
    form = suggester.form
    scope = scope_of_row(form, cells, blanks_are_open=True)
    for field in form.step_fields:
        if field.id in suggester.typed_ids and cells[field.id] is None and scope.applies_for_certain(field.id):
            for best in offer_for(suggester, field, dict(enumerate(cells)), 1, scope).candidates:
                if best.probability >= threshold:
                    yield FilledCell(row, field, best.value, best.probability)


def _within_the_rules(records: Records, found: Iterator[FilledCell]) -> Iterator[FilledCell]:
    """Keep a guess only where the cells that people filled show that its field applies, and it passes the checks."""
    for row, cells in groupby(sorted(found, key=itemgetter(0)), itemgetter(0)):
        scope = scope_of_row(records.form, [column[row] for column in records.columns], blanks_are_open=True)
        for cell in cells:
            if isinstance(cell.answer, tuple) and scope.accepts(cell.field, cell.answer):
                yield cell


def _guesses_in(suggester: Suggester, situation: Situation, first_row: int, threshold: float) -> Iterator[FilledCell]:
    is_open = ~suggester.layout.answered(situation.evidence)
    for position, field in enumerate(suggester.form.choice_fields):
        if not field.choices.names or not field.is_asked or not is_open[:, position].any():
            continue
        probabilities = suggester.probabilities(situation, position)
        values = probabilities[:, :-1]
        best = (np.arange(len(field.choices.values)) == values.argmax(axis=1)[:, None]) & (
            values > probabilities[:, -1:]
        )
        likely = best if field.kind is Kind.SINGLE else best | (values > 0.5)
        at, ids = np.nonzero(likely & (values >= threshold) & is_open[:, [position]])
        picks = sorted(zip(at.tolist(), (-values[at, ids]).tolist(), ids.tolist(), strict=True))  # likeliest first
        for row, group in groupby(picks, itemgetter(0)):
            own = list(group)
            yield FilledCell(first_row + row, field, tuple(pick[2] for pick in own), -own[-1][1])


def _as_json(cell: str, answer: Shown) -> Shown:
    """A list, in the cell's own spelling where it holds just one value."""
    if answer is None:
        return cell or None
    return [cell] if answer and value_key(cell) == value_key(answer[0]) else answer


def _free(name: str, taken: dict[str, Any]) -> str:
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return next(each for each in names if each not in taken)
