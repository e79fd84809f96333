"""From a training file and perhaps a test file, of any format, to datasets with the same features and labels."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from taskorder.errors import InputError, NotFoundError, quoted
from taskorder.forms.kinds import Kind
from taskorder.forms.records import as_column, joined_text
from taskorder.multilabel.datasets import arff, svmlight
from taskorder.multilabel.datasets.dataset import Dataset, from_records, with_shared_labels
from taskorder.multilabel.datasets.lines import TextFile
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import read_content


class Format(StrEnum):
    ARFF = "ARFF"
    SVMLIGHT = "svmlight"
    TABLE = "a table"


_ENDINGS = {".arff": Format.ARFF} | dict.fromkeys([".svm", ".svmlight", ".libsvm"], Format.SVMLIGHT)


def read_datasets(
    train: Path, test: Path | None, labels: str | None, options: ReadOptions
) -> tuple[Dataset, Dataset | None]:
    """labels: a table's columns, with commas between; otherwise a Mulan XML file or a count."""
    sources = [TextFile(path.name, files.read_bytes(path), options.encoding) for path in (train, test) if path]
    kind, test_kind = _format(sources[0]), _format(sources[-1])
    if test_kind is not kind:
        raise InputError(f"{train.name} is {kind}, but {sources[-1].name} is {test_kind}. Give both in one format.")
    if kind is Format.TABLE:
        datasets = _read_tables(sources, labels, options)
    elif options != ReadOptions(encoding=options.encoding):
        raise InputError(f"{train.name} is {kind}, and options such as --text are for tables. Leave them out.")
    else:
        datasets = (_read_arff if kind is Format.ARFF else svmlight.read)(sources, _names_or_count(labels))
    return with_shared_labels(*datasets) if test else (datasets[0], None)


def _format(source: TextFile) -> Format:
    try:
        first = next((line.text for line in source.lines(comment=("%", "#"))), "")
    except InputError:  # a workbook, say, or text whose fault its own reader will name
        first = ""
    if first.lower().startswith(("@relation", "@attribute")):
        return Format.ARFF
    if svmlight.RECORD.match(first) or svmlight.COUNTS.fullmatch(first):
        return Format.SVMLIGHT
    return _ENDINGS.get(Path(source.name.lower().removesuffix(".gz")).suffix, Format.TABLE)


def _names_or_count(labels: str | None) -> Sequence[str] | int | None:
    if labels is None:
        return None
    if labels.isdecimal():
        return int(labels)
    try:
        xml = files.read_bytes(labels)
    except InputError as error:
        raise InputError(f"For this format, --labels takes a Mulan XML file or a count. {error}") from error
    return arff.label_names(xml, Path(labels).name)


def _read_arff(sources: Sequence[TextFile], labels: Sequence[str] | int | None) -> list[Dataset]:
    datasets, headers = zip(*(arff.read(source, labels) for source in sources), strict=True)
    used = [[attribute for attribute in header if attribute.is_used] for header in headers]
    if used[0] != used[-1]:
        differing = next((ours.name for ours, theirs in zip(used[0], used[-1], strict=False) if ours != theirs), None)
        where = f'from "{differing}" on' if differing else "in number"
        raise InputError(f"The attributes of {sources[0].name} and {sources[-1].name} differ {where}. Use one header.")
    return list(datasets)


def _read_tables(sources: Sequence[TextFile], labels: str | None, options: ReadOptions) -> list[Dataset]:
    rows = csv.reader((labels or "").splitlines(), skipinitialspace=True)
    names = list(dict.fromkeys(name.strip() for row in rows for name in row))
    train = read_content(sources[0].content, sources[0].name, replace(options, choices=(*options.choices, *names)))
    form = train.records.form
    names = names or [field.name for field in form.fields if field.kind is Kind.MULTI]
    if not names:
        raise InputError(
            f"No column of {sources[0].name} holds several values in a cell. Name the label columns with --labels."
        )
    if not (text := tuple(field.name for field in form.evidence_fields)):
        raise InputError(f"{sources[0].name} seems to have no column of text. Name it with --text.")
    readings = [train]
    for source in sources[1:]:
        try:
            alike = replace(options, text=text, choices=tuple(names), ignore=())
            readings.append(read_content(source.content, source.name, alike))
        except NotFoundError as error:
            raise InputError(f"{source.name} needs the training file's columns {quoted([*text, *names])}.") from error
    datasets = []
    for records in (reading.records for reading in readings):
        # The first text field counts extra, so both files must give theirs in one order.
        fields = [records.form.field(name) for name in text]
        texts = zip(*(records.columns[field.id] for field in fields), strict=True)
        dataset = from_records(records, [records.form.field(name) for name in names])
        datasets.append(replace(dataset, inputs=as_column(joined_text(fields, own) for own in texts)))
    note = f"The labels are in {quoted(names)}, and are predicted from {quoted(text)}."
    return [replace(datasets[0], notes=(*datasets[0].notes, note)), *datasets[1:]]
