"""Notes on cells that stay as written, though they could well mean something else."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.spelling import value_key
from taskorder.tables.columns import keywords
from taskorder.tables.columns.kinds import Profile, is_titled_as_id

_OTHER_WIDTH = re.compile("[\uff01-\uffee]+")
_SLIGHT = re.compile(r"(?<=[^.])[.。]$|(?<!\d) | (?!\d)")
_TWO_CODES = re.compile(r"(\d{1,3}),(?!\1$)(\d{1,2})")
_MOST_SHOWN = 5


def doubts_about(field: Field, profile: Profile) -> Iterator[str]:
    if twins := _near_twins(field.choices.values):
        shown = "; ".join(" and ".join(f'"{label}"' for label in each) for each in twins[:_MOST_SHOWN])
        more = f"; and {len(twins) - _MOST_SHOWN:,} more" if len(twins) > _MOST_SHOWN else ""
        yield (
            f'In "{field.name}", some values differ only by spaces, a final stop or the width of their letters: '
            f"{shown}{more}. They were kept apart. If they mean the same, merge them under Values on the Forms page."
        )
    if field.kind is Kind.IGNORED and not profile.forced and is_titled_as_id(field.name) and profile.counts_rows:
        yield (
            f'"{field.name}" only counts the rows, so it is not the id: the next file may start again. '
            "If each number stays with its record, name the column in the option id."
        )
    if profile.separator is not None or profile.forced:
        return
    if field.kind in (Kind.SINGLE, Kind.NUMBER) and (pair := _pair_of_codes(profile)):
        yield (
            f'In "{field.name}", {pair} was read as one number. '
            "If it is two codes, set the option separator to a comma."
        )
    if field.kind is Kind.TEXT and keywords.find_mark(profile.cells, ";"):
        yield f'"{field.name}" was read as text. If it holds lists joined by ";", name it in the option choices.'


def _near_twins(labels: tuple[str, ...]) -> list[list[str]]:
    alike = defaultdict(list)
    for label in labels:
        narrow = _OTHER_WIDTH.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), label)
        alike[_SLIGHT.sub("", value_key(narrow))].append(label)
    return [each for each in alike.values() if len(each) > 1]


def _pair_of_codes(profile: Profile) -> str | None:
    """Return a cell such as 1,2 if both halves of nearly all such cells also stand alone."""
    cells = profile.cells
    with_comma = [cell for cell in cells if "," in cell]
    pairs = [cell for cell in with_comma if _TWO_CODES.fullmatch(cell) and all(map(cells.get, cell.split(",")))]
    are_halves = all(cell.endswith(",5") for cell in pairs)
    return pairs[0] if len(pairs) >= max(2, 0.8 * len(with_comma)) and not are_halves else None
