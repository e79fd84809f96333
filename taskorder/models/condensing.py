"""Training on the codes that records have, and their ancestors. Most of an official list has never been used."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.choices import Choices
from taskorder.forms.code_list import CodeList
from taskorder.forms.field import Field
from taskorder.forms.records import Column, Records, renumbered, used_ids
from taskorder.models.archive import Parts
from taskorder.models.layout import Layout
from taskorder.runtime.arrays import Floats, Ints, Sparse


@dataclass(frozen=True, eq=False)
class Condensing:
    """How the columns of a model that was trained on condensed records stand to those of the whole form."""

    layout: Layout
    """Of the whole form."""
    columns: Ints
    """The whole form's column for each of the model's, ascending."""
    stand_ins: Ints
    """The model's column for each of the whole form's: its own, its nearest ancestor's, or -1."""
    names: Floats | None = None
    """As `MeaningReader.names`, for the whole form."""

    def narrowed(self, evidence: Sparse) -> Sparse:
        return csr_array(evidence @ self._to_model).sign()

    def widened(self, probabilities: Floats, field: int) -> Floats:
        block = self.layout.block(field)
        own = self.columns[slice(*self.columns.searchsorted([block.start, block.stop]))]
        whole = np.zeros((len(probabilities), block.stop - block.start), probabilities.dtype)
        whole[:, own - block.start] = probabilities
        return whole

    def to_parts(self) -> Parts:
        names = None if self.names is None else self.names.astype(np.float16)
        return self.layout.to_parts() | {"columns": self.columns, "stand_ins": self.stand_ins, "names": names}

    @classmethod
    def from_parts(cls, parts: Parts) -> "Condensing":
        names = None if parts["names"] is None else parts["names"].astype(np.float32)
        return cls(Layout.from_parts(parts), parts["columns"], parts["stand_ins"], names)

    @cached_property
    def _to_model(self) -> Sparse:
        rows = np.flatnonzero(self.stand_ins >= 0)
        entries = np.ones(len(rows), np.float32), (rows, self.stand_ins[rows])
        return csr_array(entries, shape=(self.layout.width, len(self.columns)))


def condense(records: Records) -> tuple[Records, Condensing]:
    form = records.form
    layout = Layout.of(form)
    cells = list(records.columns)
    columns: list[int] = []
    stand_ins: list[int] = []
    for field, start in zip(records.form.choice_fields, layout.edges.tolist(), strict=False):
        kept = _worth_keeping(field, cells[field.id])
        new_ids = {old: new for new, old in enumerate(kept)}
        for value_id in range(len(field.choices.values)):
            nearest_first = [value_id, *reversed(field.choices.code_list.ancestors(value_id))]
            stand_ins.append(next((len(columns) + new_ids[each] for each in nearest_first if each in new_ids), -1))
        stand_ins.append(len(columns) + len(kept))
        columns += [start + each for each in (*kept, len(field.choices.values))]
        form = form.with_field(_with_only(field, new_ids))
        cells[field.id] = renumbered(cells[field.id], new_ids)
    return replace(records, form=form, columns=tuple(cells)), Condensing(layout, np.array(columns), np.array(stand_ins))


def _worth_keeping(field: Field, column: Column) -> list[int]:
    if not field.choices.code_list:
        return list(range(len(field.choices.values)))
    used = used_ids(column)
    return sorted(used.union(*map(field.choices.code_list.ancestors, used)))


def _with_only(field: Field, new_ids: dict[int, int]) -> Field:
    """The result has just what training reads of a field."""
    whole = field.choices.code_list
    described = CodeList(
        listed=tuple(new_ids.values()),
        labels={new: whole.labels[old] for old, new in new_ids.items() if old in whole.labels},
        definitions={new: whole.definitions[old] for old, new in new_ids.items() if old in whole.definitions},
        other_names={new: whole.other_names[old] for old, new in new_ids.items() if old in whole.other_names},
        parents={new: new_ids[whole.parents[old]] for old, new in new_ids.items() if old in whole.parents},
    )
    values = tuple(field.choices.names.get(old, "") for old in new_ids)
    return Field(
        field.id, field.name, field.kind, label=field.label, choices=Choices(values=values, code_list=described)
    )
