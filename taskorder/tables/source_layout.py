"""How a file spread its fields over columns, and laying records out that way again for their source."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from taskorder.forms.answers import Shown
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.numbers import PLACEHOLDERS
from taskorder.forms.records import Column, Records
from taskorder.forms.spelling import value_key
from taskorder.tables.cells import list_text
from taskorder.tables.columns import lists
from taskorder.tables.grid import RawColumn
from taskorder.tables.pieces import ValuesInUse
from taskorder.tables.table import Table

_SEPARATORS = (SEPARATOR, "; ", ";", ", ", ",", ";#", " ", "\n", " | ")
_SAMPLED_ROWS = 5_000


@dataclass(frozen=True)
class SourceColumn:
    title: str
    group: str = ""
    option: str | None = None
    """The value that the column stands for. Without one, it holds values by name."""
    ticked: str = ""
    unticked: str = ""


@dataclass(frozen=True)
class FieldLayout:
    columns: tuple[SourceColumn, ...]
    separator: str | None = SEPARATOR
    """None for list literals."""


@dataclass(frozen=True)
class SourceLayout:
    delimiter: str = ","
    fields: dict[str, FieldLayout] = field(default_factory=dict)
    """By field name."""


def layout_of(table: Table, records: Records) -> SourceLayout:
    """`records` are the table's, with a field for each of its columns."""
    fields = {}
    for own, raw, column in zip(records.form.fields, table.columns.values(), records.columns, strict=False):
        parts = raw.parts or (raw,)
        answers = (own.show(cell) for cell in column[:_SAMPLED_ROWS])
        separator = separator_of(parts[0].cells, answers) if own.kind is Kind.MULTI else SEPARATOR
        fields[own.name] = FieldLayout(tuple(_described(part, raw) for part in parts), separator)
    return SourceLayout(table.delimiter, fields)


def separator_of(cells: Iterable[str], answers: Iterable[Shown]) -> str | None:
    """What joins several values in a column, given what its cells were read as. None where it holds list literals."""
    for cell, answer in zip(cells, answers, strict=False):
        if isinstance(answer, list) and answer and cell.startswith("[") and not answer[0].startswith("["):
            return None
        if isinstance(answer, list) and len(answer) > 1:
            fitting = (each for each in _SEPARATORS if value_key(each.join(answer)) == value_key(cell))
            return next((each for each in fitting if each in cell), SEPARATOR)
    return SEPARATOR


def joined(separator: str | None, values: Sequence[str]) -> str:
    return list_text(values) if separator is None else separator.join(values)


def laid_out(
    records: Records, layout: SourceLayout, in_use: Mapping[int, ValuesInUse]
) -> tuple[list[list[str]], list[list[str]]]:
    """The rows of the header, and each column's cells. A field that the source lacks gets a plain column."""
    heads = []
    columns = []
    for own, column in zip(records.form.fields, records.columns, strict=True):
        plain = FieldLayout((SourceColumn(own.name),))
        for head, cells in _columns_of(own, column, layout.fields.get(own.name, plain), in_use[own.id]):
            heads.append(head)
            columns.append(cells)
    titles = [head.title for head in heads]
    groups = [head.group for head in heads]
    return [groups, titles] if any(groups) else [titles], columns


def _described(part: RawColumn, whole: RawColumn) -> SourceColumn:
    if not part.option:
        return SourceColumn(part.title, part.group)
    ticks = (part.option in listed for listed in map(lists.split_literal, whole.cells[:_SAMPLED_ROWS]))
    marks: dict[bool, str] = {}
    unanswered = set(whole.unanswered)
    for record, (is_ticked, cell) in enumerate(zip(ticks, part.cells, strict=False)):
        if record not in unanswered and marks.get(is_ticked, "").casefold() in PLACEHOLDERS:
            marks[is_ticked] = cell.strip() or marks.get(is_ticked, "")
    return SourceColumn(part.title, part.group, part.option, marks.get(True, ""), marks.get(False, ""))


def _columns_of(
    own: Field, column: Column, layout: FieldLayout, in_use: ValuesInUse
) -> Iterator[tuple[SourceColumn, list[str]]]:
    if not own.is_choice:
        yield layout.columns[0], [cell or "" for cell in column]
        return
    named = [head for head in layout.columns if head.option is None]
    options = [head for head in layout.columns if head.option is not None]
    answers = {cell: list(own.show(cell) or ()) for cell in set(column)}
    if len(named) == 1:
        texts = {cell: "" if cell is None else joined(layout.separator, each) for cell, each in answers.items()}
        yield named[0], [texts[cell] for cell in column]
    elif named:
        places = max(len(named), in_use.most_in_an_answer)
        for place in range(places):
            padded = {cell: [*each, *repeat("", places)][place] for cell, each in answers.items()}
            yield _place(named, place), [padded[cell] for cell in column]
    for head in _with_new_options(own, options, in_use.labels) if options else ():
        value_id = own.choices.value_id(head.option or "")
        mark = head.ticked or _like(options, head.option or "").ticked
        yield head, ["" if cell is None else mark if value_id in cell else head.unticked for cell in column]


def _place(named: Sequence[SourceColumn], place: int) -> SourceColumn:
    """A longer list than the source had gets more columns, numbered on if they are numbered."""
    if place < len(named):
        return named[place]
    last = named[-1]
    stem, number, rest = last.title.rpartition(str(len(named)))
    is_numbered = number and last.title != named[0].title
    return SourceColumn(f"{stem}{place + 1}{rest}" if is_numbered else last.title, last.group)


def _with_new_options(own: Field, options: Sequence[SourceColumn], labels: set[str]) -> list[SourceColumn]:
    """Leave out the options that have lapsed, and add those that the answers have gained."""
    kept = [head for head in options if own.choices.own_id(head.option or "") not in own.choices.lapsed]
    listed = {own.choices.value_id(head.option or "") for head in options}
    new = sorted(label for label in labels if own.choices.value_id(label) not in listed)
    return [*kept, *(_like(options, label) for label in new)]


def _like(options: Sequence[SourceColumn], label: str) -> SourceColumn:
    """A column for another option, after the pattern of one that was ticked somewhere."""
    model = next((head for head in options if head.ticked), options[0])
    before, _, after = model.title.rpartition(model.option or "")
    ticked = label if model.ticked == model.option else model.ticked or "1"
    return SourceColumn(before + label + after, model.group, label, ticked, model.unticked)
