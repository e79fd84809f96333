"""A column of cells as a list of values and each record's pick from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from taskorder.errors import quoted
from taskorder.forms import limits
from taskorder.forms.answers import Answer
from taskorder.forms.choices import SEPARATOR, Choices
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, as_column
from taskorder.forms.spelling import value_key
from taskorder.tables.columns.kinds import Profile


def read_choices(
    field_id: int, name: str, cells: Sequence[str], profile: Profile, missing: Collection[str], notes: list[str]
) -> tuple[Field, Column]:
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    parts = {cell: list(filter(None, map(str.strip, profile.split(cell)))) for cell in profile.cells}
    uses: Counter[str] = Counter()
    for cell, count in profile.cells.items():
        for part in parts[cell]:
            uses[part] += count
    for part, count in uses.items():
        spellings[value_key(part)][part] = count
    limits.check_values(len(spellings), name)
    keys = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    labels = tuple(spellings[key].most_common(1)[0][0] for key in keys)
    for key, label in zip(keys, labels, strict=True):
        if others := [f'"{spelling}"' for spelling in spellings[key] if spelling != label]:
            notes.append(f'In "{name}", {", ".join(others)} and "{label}" are one value, written "{label}".')

    ids = {spelling: value_id for value_id, key in enumerate(keys) for spelling in spellings[key]}
    picks: dict[str, Answer] = {"": ()} | dict.fromkeys(missing)
    for cell in profile.cells:
        picks[cell] = tuple(dict.fromkeys(map(ids.__getitem__, parts[cell])))
    several = any(len(pick or ()) > 1 for pick in picks.values())
    if several and profile.separator is None and not profile.holds_literals:
        cell = next(cell for cell in parts if len(parts[cell]) > 1)
        if SEPARATOR not in cell:
            notes.append(
                f'"{name}" was read as lists: "{cell}" is {quoted(parts[cell])}. '
                "To split otherwise, use the option separator."
            )
    kind = profile.forced or (Kind.MULTI if several else Kind.SINGLE)
    return Field(field_id, name, kind, choices=Choices(values=labels)), as_column(
        map(picks.__getitem__, map(str.strip, cells))
    )
