"""An ARFF file as labelled records, by the conventions of Mulan and MEKA."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
from scipy.sparse import csr_array

from taskorder.errors import InputError, quoted
from taskorder.multilabel.datasets.arff_syntax import Attribute, parse
from taskorder.multilabel.datasets.dataset import Dataset, blank_truth
from taskorder.multilabel.datasets.lines import Line, TextFile
from taskorder.runtime.arrays import Bools, Sparse, keep_entries, row_of_each_entry

_MEKA_COUNT = re.compile(r"-C\s+(-?\d+)")


def label_names(xml: bytes, file_name: str) -> list[str]:
    """From Mulan's XML file, where labels may be nested."""
    try:
        elements = ElementTree.fromstring(xml.lstrip()).iterfind(".//{*}label[@name]")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file_name} is not well-formed XML ({error}). Mend it, or give a label count.") from error
    if not (names := [element.attrib["name"] for element in elements]):
        raise InputError(f'{file_name} names no label. List each one as <label name="…"/>.')
    return list(dict.fromkeys(names))


def read(source: TextFile, labels: Sequence[str] | int | None) -> tuple[Dataset, list[Attribute]]:
    """labels: their names, or how many of the last attributes they are. MEKA's files say that themselves."""
    arff = parse(source)
    attributes, codes = arff.attributes, arff.codes
    positions = _label_positions(attributes, labels, arff.relation, source.name)
    truth, answered = _truth(codes[:, positions], [attributes[position] for position in positions], arff.rows)
    inputs = sorted({position for position, each in enumerate(attributes) if each.is_used} - set(positions))
    if not inputs:
        raise InputError(f"{source.name} has no numeric or nominal attribute beside its labels. Name fewer labels.")
    notes = list(source.notes)
    if unused := [attribute.name for attribute in attributes if not attribute.is_used]:
        notes.append(f"Strings and dates in {source.name} are not used: {quoted(unused)}.")
    if missing := np.isnan(codes[:, inputs].data).sum():
        notes.append(f"Missing values in {source.name} count as 0, or as the first nominal value: {missing:,} in all.")
    features = _features(codes[:, inputs], [attributes[position] for position in inputs])
    names = tuple(attributes[position].name for position in positions)
    return Dataset(features, truth, names, answered, notes=tuple(notes)), attributes


def _label_positions(
    attributes: list[Attribute], labels: Sequence[str] | int | None, relation: str, file_name: str
) -> list[int]:
    if isinstance(labels, Sequence):
        positions = {attribute.name: position for position, attribute in enumerate(attributes)}
        if absent := [name for name in labels if name not in positions]:
            raise InputError(f"{file_name} has no attribute {quoted(absent, 5)}. Give the XML file that belongs to it.")
        return sorted(positions[name] for name in labels)
    meka = _MEKA_COUNT.search(relation)
    if labels is None and not meka:
        raise InputError(f"Say which attributes of {file_name} are labels: --labels FILE.xml, or their count.")
    count = labels if labels is not None else abs(int(meka[1])) if meka else 0
    if not 0 < count <= len(attributes):
        raise InputError(f"{file_name} has {len(attributes):,} attributes, so {count:,} cannot be labels. Check that.")
    first = 0 if meka and int(meka[1]) > 0 else len(attributes) - count
    return list(range(first, first + count))


def _truth(codes: Sparse, labels: list[Attribute], rows: list[Line]) -> tuple[Bools, Bools]:
    truth, answered, by_label = blank_truth(*codes.shape), np.ones(len(rows), bool), codes.tocsc()
    for position, label in enumerate(labels):
        if not label.is_used or not set(label.values or ()) <= {"0", "1"}:
            raise InputError(f'"{label.name}" in {rows[0].file_name} cannot be a label: not {{0,1}}. Check --labels.')
        column = by_label[:, [position]].toarray().ravel()
        known = ~np.isnan(column)
        if len(wrong := np.flatnonzero(known & (column != 0) & (column != 1))):
            raise rows[wrong[0]].error(f'"{label.name}" is {column[wrong[0]]:g}', "Labels are 0 or 1; check --labels.")
        values = label.values or ("0", "1")
        truth[:, position] = column == (values.index("1") if "1" in values else -1)
        answered &= known
    return truth, answered


def _features(codes: Sparse, attributes: list[Attribute]) -> Sparse:
    """A nominal attribute becomes a column for each value but its first."""
    codes = keep_entries(codes, ~np.isnan(codes.data))
    starts = np.cumsum([0, *(max(len(attribute.values or ()) - 1, 1) for attribute in attributes)])
    nominal = np.array([attribute.values is not None for attribute in attributes])[codes.indices]
    columns = starts[codes.indices] + np.where(nominal, codes.data - 1, 0).astype(int)
    values = np.where(nominal, 1, codes.data)
    return csr_array((values, (row_of_each_entry(codes), columns)), shape=(codes.shape[0], starts[-1]))
