"""Filling a table at a precision that an answered sample of its rows vouches for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from taskorder.errors import InputError, counted, quoted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.spelling import value_key
from taskorder.runtime import files
from taskorder.runtime.progress import Progress, silent
from taskorder.suggesting import vouching
from taskorder.suggesting.backlog import coding, judging
from taskorder.suggesting.backlog.evidence import Basis, Evidence, Filled
from taskorder.suggesting.backlog.filling import OpenTable
from taskorder.suggesting.backlog.judging import Proposed
from taskorder.suggesting.backlog.proposal import Proposals, likely
from taskorder.tables import matching, samples
from taskorder.tables.options import ReadOptions

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_IMPROBABLE = 0.001
_FEWEST_MISSED_VALUES = 10


@dataclass(frozen=True)
class Sample:
    """An answered sample, in the terms of its table's form."""

    name: str
    draw: samples.Draw
    answers: dict[int, dict[int, Answer]]
    """By the table's row and by field id, what people gave for the blanks. A field with no column is absent."""
    form: Form
    """With any new values that they used."""
    notes: tuple[str, ...]


def read_sample(table: OpenTable, file: Path, options: ReadOptions, order: Sequence[int]) -> Sample:
    """Read a sample of the table, in which a blank is "none". It is refused if it is not that, or not answered."""
    form = table.records.form
    how = replace(options, missing=tuple(filter(None, options.missing)), sheet=None, header=None, encoding=None)
    read, written = matching.read_with_table(form, files.read_bytes(file), file.name, how)
    cells = {title: column.cells for title, column in written.columns.items()}
    draw, rows = samples.rows_of(cells, file.name, table.as_written)
    records = matching.fitted(read, form)
    present = [records.form.fields[field.id] for field in form.fields if read.form.has_field(field.name)]
    answers: dict[int, dict[int, Answer]] = {}
    for position, row in enumerate(rows):
        answers[row] = {}
        for field in present:
            theirs, standing = records.columns[field.id][position], table.records.columns[field.id][row]
            if field.id in table.titles and table.is_blank(row, field):
                answers[row][field.id] = theirs
            elif _was_changed(field, standing, theirs):
                raise InputError(
                    f'In {file.name}, "{field.name}" of row {row + 1} is not as the file has it. So the sample was '
                    "edited, or is of another file. Answer only the blanks, and make corrections in both files."
                )
    sample = Sample(file.name, draw, answers, records.form, written.notes)
    _refuse_blank_rows(sample)
    passed_over = _passed_over(table, sample, order)
    answers = {row: {at: own[at] for at in own if at not in passed_over} for row, own in answers.items()}
    lacking = [
        field.name
        for field in form.step_fields
        if field.is_asked and (field.id in passed_over or not read.form.has_field(field.name))
    ]
    note = f"{file.name} has no answers under {quoted(lacking)}, so nothing is filled in there."
    blank = sum(not any(own.values()) for own in answers.values() if own)
    on_blank_rows = f"{file.name} has no answer in {counted(blank, 'row')}, which counts as “none” in each field."
    return replace(
        sample, answers=answers, notes=(*written.notes, *[note] * bool(lacking), *[on_blank_rows] * bool(blank))
    )


def fill(
    table: OpenTable, sample: Sample, order: Sequence[int], precision: float, model: str, progress: Progress = silent
) -> tuple[Evidence, Filled]:
    """Write people's answers into the sampled rows, and what those vouch for into the others."""
    form, count = table.records.form, len(table.records)
    answered = {field_id for own in sample.answers.values() for field_id in own}
    proposals: list[Proposals] = []
    for found in coding.in_parallel(table.suggester, [at for at in order if at in answered], table.records, precision):
        row = len(proposals)
        proposals.append({at: own for at, own in likely(found).items() if table.is_blank(row, form.fields[at])})
        if row % coding.AT_ONCE == 0:
            progress(row / count, "Filling the blanks")
    sampled = [proposals[row] for row in sample.answers]
    basis = Basis(precision=precision, model=model, drawn=f"in {sample.name}, seed {sample.draw.seed}", backlog=count)
    checks = judging.checked(table.suggester, sampled, sample.answers.values())
    rungs = judging.ladder(Proposed.of(proposals), basis)
    evidence = judging.judge(form, basis, rungs, checks, len(sampled), vouching.RISK)
    filled: Filled = Counter()
    for row, own in enumerate(proposals):
        for field_id, answer in sample.answers.get(row, {}).items():
            table.write(row, sample.form.fields[field_id], answer)
        for field_id, proposal in () if row in sample.answers else evidence.vouched(form, own).items():
            table.write(row, form.fields[field_id], proposal.answer, proposal.confidence)
            filled[field_id, bool(proposal.answer)] += 1
    return evidence, filled


def _was_changed(field: Field, standing: Answer, theirs: Answer) -> bool:
    """A spreadsheet respells numbers and dates as it saves them, so a cell without a letter is not compared."""
    if field.is_choice:
        return not field.same(standing or (), theirs or ())
    before, after = (_NOT_ALPHANUMERIC.sub("", value_key(str(own or ""))) for own in (standing, theirs))
    return field.kind not in (Kind.DATE, Kind.NUMBER, Kind.IGNORED) and not before.isdigit() and before != after


def _refuse_blank_rows(sample: Sample) -> None:
    """A blank row may mean "none" throughout. More of them at the end than elsewhere mean that people stopped."""
    is_blank = {row: not any(own.values()) for row, own in sample.answers.items() if own}
    if all(is_blank.values()):
        raise InputError(
            f"{sample.name} is not answered yet. Have people fill in its blank cells, under the names of the fields."
        )
    last = list(takewhile(is_blank.__getitem__, reversed(is_blank)))
    share_before = (sum(is_blank.values()) - len(last) + 1) / (len(is_blank) - len(last) + 2)
    if share_before ** len(last) < _IMPROBABLE:
        raise InputError(
            f"The last {counted(len(last), 'row')} of {sample.name} have no answer, from row {last[-1] + 1} on. "
            "Have people answer them too. If they really are “none” throughout, sort the sample by its column row."
        )


def _passed_over(table: OpenTable, sample: Sample, order: Sequence[int]) -> list[int]:
    """Find the columns that are blank though the form expects values. As "none", they would vouch for just that."""
    given = {field_id for own in sample.answers.values() for field_id, answer in own.items() if answer}
    records = table.records.take(np.array(list(sample.answers)))
    proposals = coding.propose(table.suggester, order, records, records.form.settings.precision)
    expected: Counter[int] = Counter()
    for own, proposed in zip(sample.answers.values(), proposals, strict=True):
        expected.update(at for at in own.keys() - given if at not in proposed or proposed[at].answer)
    return sorted(field_id for field_id, count in expected.items() if count >= _FEWEST_MISSED_VALUES)
