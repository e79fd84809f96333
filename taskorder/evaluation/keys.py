"""The fewest keys that enter an answer on the Fill page, under the rules of fill_client/{commands,picker,search}.js.

The person never slips and knows where each value is. They press a row's number, move to it with the arrows, or
type the beginning of its name, or the whole of a code.
Both languages pass the cases in tests/fill_client/key_rules.json.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from taskorder.forms.field import Field, Need
from taskorder.forms.kinds import Kind
from taskorder.forms.spelling import search_key, value_key
from taskorder.forms.value_search import rows_are_numbered

SUGGESTIONS = 5
"""As the page shows them until a person asks for more."""
_PLAIN_ROWS = 9
_MOST_RESULTS = 50
_NONE_WORDS = ("0", "none")  # these lead to the row "None"
_SAME, _EXACT, _PREFIX = range(3)


class Picker:
    """A field with the values that it lists, by id."""

    def __init__(self, field: Field, listed: Collection[int]) -> None:
        self._field = field
        self._keys = {each: value_key(field.choices.values[each]) for each in listed}
        self._plain = {each: search_key(field.choices.values[each]) for each in listed}
        self._numbered = rows_are_numbered([field.choices.values[each] for each in listed], field.kind)
        self._may_be_none = field.need is not Need.REQUIRED
        self._matches: dict[str, dict[int, int]] = {}

    def aided(self, ranked: Sequence[int], ticked: Collection[int], answer: Collection[int]) -> list[str]:
        """`ranked` holds every listed value, likeliest first."""
        return self._enter(ranked, SUGGESTIONS, ticked, answer)

    def unaided(self, answer: Collection[int]) -> list[str]:
        return self._enter(self._alphabetical, _PLAIN_ROWS, (), answer)

    @cached_property
    def _alphabetical(self) -> list[int]:
        return sorted(self._keys, key=self._keys.__getitem__)

    def _enter(self, ranked: Sequence[int], shown: int, ticked: Collection[int], answer: Collection[int]) -> list[str]:
        if set(ticked) == set(answer) and (answer or self._field.need is Need.OPTIONAL):
            return ["Enter"]
        if not answer:
            if not self._may_be_none:
                return ["ArrowRight"]
            return ["0"] if self._numbered else ["ArrowUp", "Enter"]
        rows = [*ranked[:shown], *sorted(set(ticked) - set(ranked[:shown]), key=ranked.index)]
        several = self._field.kind is Kind.MULTI
        keys = []
        for value in ticked if several else ():
            if value not in answer:  # a search can only tick
                keys += self._by_row(rows, shown, value)
        for value in answer:
            if value not in ticked:
                if value not in rows:
                    keys += self._after(keys, self._by_search(ranked, value))
                    rows.append(value)
                else:
                    by_row = self._by_row(rows, shown, value)
                    by_search = self._after(keys, self._by_search(ranked, value)) if len(by_row) > 2 else by_row
                    keys += by_row if len(by_row) <= len(by_search) else by_search
        return [*keys, "Enter"] if several else keys

    def _after(self, earlier: list[str], search: list[str]) -> list[str]:
        """A letter straight after a row's number could make a word of the list, such as 3d. A slash parts them."""
        if not earlier or not earlier[-1].isdecimal():
            return search
        word = re.compile(r"(?<![^\W_])" + re.escape(earlier[-1] + search[0]))
        return ["/", *search] if any(map(word.search, self._plain.values())) else search

    def _by_row(self, rows: list[int], shown: int, value: int) -> list[str]:
        place = rows.index(value)
        if self._numbered and place < shown:
            return [str(place + 1)]
        from_below = len(rows) + self._may_be_none - place
        arrows = ["ArrowDown"] * (place + 1) if place < from_below else ["ArrowUp"] * from_below
        return [*arrows, "Enter"]

    def _by_search(self, ranked: Sequence[int], value: int) -> list[str]:
        name = self._plain[value] or self._keys[value]
        ranks = dict(zip(ranked, range(len(ranked)), strict=True))
        is_command = name[0] in "/?" or (self._numbered and name[0] in "0123456789")
        best = [*self._keys[value]]  # the whole name always comes first
        for length in () if self._field.choices.code_list else range(1, len(name) + 1):
            if length >= len(best):
                break
            if (typed := name[:length]).endswith(" ") or typed in _NONE_WORDS:
                continue
            matches = self._matching(typed)
            found = sorted(matches, key=lambda each: (matches[each], ranks[each]))[:_MOST_RESULTS]
            if value in found:
                is_taken = matches[found[0]] <= _EXACT or _stands_for(typed, self._plain[found[0]])
                best = min(best, [*typed, *["ArrowDown"] * (found.index(value) + (not is_taken))], key=len)
        return ["/", *best, "Enter"] if is_command else [*best, "Enter"]

    def _matching(self, typed: str) -> dict[int, int]:
        """How well each value matches. Looser matches rank below these, so they never stand in the way."""
        if typed not in self._matches:
            key = value_key(typed)
            self._matches[typed] = {
                each: _SAME if self._keys[each] == key else _EXACT if plain == typed else _PREFIX
                for each, plain in self._plain.items()
                if plain.startswith(typed)
            }
        return self._matches[typed]


def typed_keys(
    suggestions: Sequence[str],
    is_preselected: bool,
    completions: Sequence[str],
    answer: str,
    is_right: Callable[[str], bool],
) -> list[str]:
    """Return the fewest keys that enter a typed answer, or one that `is_right` takes for the same.

    Typing replaces what stands in the box. The suggestions and then the earlier answers that begin so are listed.

    >>> typed_keys(["12.50", "9.00"], True, [], "9.00", "9.00".__eq__)
    ['ArrowDown', 'Enter']
    """
    if not answer:
        return ["Delete"] * is_preselected + ["Enter"]
    best = [*answer]
    listed = list(dict.fromkeys([*suggestions[:SUGGESTIONS], *completions]))
    if (row := _row_of(suggestions, is_right)) is not None:
        best = min(best, ["ArrowDown"] * (row + (not is_preselected)), key=len)
    for length in range(1, len(answer)):
        if length + 1 >= len(best):
            break
        typed = answer[:length]
        listed = [value for value in listed if value.casefold().startswith(typed.casefold())]
        if (row := _row_of(listed, is_right)) is not None:
            best = min(best, [*typed, *["ArrowDown"] * (row + 1)], key=len)
    return [*best, "Enter"]


def _row_of(listed: Sequence[str], is_right: Callable[[str], bool]) -> int | None:
    return next((row for row, value in enumerate(listed[:SUGGESTIONS]) if is_right(value)), None)


def _stands_for(typed: str, name: str) -> bool:
    """Whether Enter takes a value unasked when just its beginning is typed. Half a code is another code."""
    rest = name[len(typed) :]
    if not re.search("[0-9]", typed):
        return not rest.startswith(("+", "#"))
    return rest.startswith((" ", "-", "–") if re.fullmatch("[0-9]+", typed) else " ")
