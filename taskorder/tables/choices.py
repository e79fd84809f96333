"""A column of cells as a list of values and each record's pick from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from taskorder.form import Field, Kind, value_key
from taskorder.records import Cell, Column, as_column
from taskorder.tables.kinds import Profile


def read_choices(
    field_id: int, name: str, cells: Sequence[str], profile: Profile, missing: Collection[str], notes: list[str]
) -> tuple[Field, Column]:
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in profile.cells.items():
        for part in map(str.strip, profile.split(cell)):
            if part:
                spellings[value_key(part)][part] += count
    keys = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    labels = tuple(spellings[key].most_common(1)[0][0] for key in keys)
    for key, label in zip(keys, labels, strict=True):
        if others := [f'"{spelling}"' for spelling in spellings[key] if spelling != label]:
            notes.append(f'In "{name}", {", ".join(others)} and "{label}" are one value, written "{label}".')

    ids = {key: value_id for value_id, key in enumerate(keys)}
    picks: dict[str, Cell] = {"": ()} | dict.fromkeys(missing)
    for cell in profile.cells:
        picks[cell] = tuple(dict.fromkeys(ids[key] for key in map(value_key, profile.split(cell)) if key))
    kind = Kind.MULTI if any(len(pick or ()) > 1 for pick in picks.values()) else Kind.SINGLE
    return Field(field_id, name, kind, labels), as_column(picks[cell.strip()] for cell in cells)
