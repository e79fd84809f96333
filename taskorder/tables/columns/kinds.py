"""Guessing a column's kind from its cells. Each guess can decline, and gives its reason."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

from taskorder.forms.date_formats import Dates, find_dates
from taskorder.forms.kinds import Kind
from taskorder.forms.numbers import is_number, is_quantity, without_placeholders
from taskorder.forms.spelling import value_key
from taskorder.tables.columns import identifiers, keywords, lists, paths
from taskorder.tables.columns.date_titles import names_a_date
from taskorder.tables.columns.known_values import guided_by
from taskorder.tables.columns.punctuation import Punctuation, sample

_FEW_VALUES = 20
_ENOUGH_CELLS = 50_000
_COMMON_NUMBERS = 10
_ID_TITLE = re.compile(r"(?i:(?:^|[ _.-])(?:id|[gu]uid)|^(?:key|ref|reference))$|[a-z]I[dD]$")


@dataclass(frozen=True)
class KindGuess:
    kind: Kind
    reason: str


@dataclass(frozen=True)
class Profile:
    """What the guesses look at."""

    cells: Counter[str]
    """How often each cell occurs, trimmed, blanks left out."""
    separator: str | None = None
    """What the user said stands between values."""
    forced: Kind | None = None
    listed: bool = False
    """The file itself held lists."""
    known: frozenset[str] = frozenset()
    exported: bool = False
    """The column is in an export, whose own separator applies."""
    title: str = ""
    is_named_as_choice: bool = False
    """The user said that the column is picked from a list, but not whether it takes several values."""

    @cached_property
    def keyword_mark(self) -> str | None:
        """The mark between keywords. Few of those recur, so the column's title or the user must vouch for them."""
        if self.separator is not None or self.forced is Kind.SINGLE:
            return None
        marks = ";," if keywords.TITLE.search(self.title) else ";" if self.is_named_as_choice else ""
        mark = keywords.find_mark(self.cells, marks)
        return mark if mark and lists.find_splitter(self.cells) is lists.whole else None

    @cached_property
    def holds_literals(self) -> bool:
        # Our exports may have JSON lists, and must read back with the separator that their source needed.
        applies = self.separator is None or (bool(self.separator) and all(cell.startswith('["') for cell in self.cells))
        return self.listed or (applies and lists.are_literals(self.cells))

    @cached_property
    def split(self) -> lists.Splitter:
        if self.holds_literals:
            return lists.unwrap if self.forced is Kind.SINGLE else lists.split_literal
        if self.forced is Kind.SINGLE:
            return lists.whole if self.separator is not None else lists.find_wrapping(self.cells)
        if self.separator is not None:
            return lists.split_on(self.separator)
        guessed: lists.Splitter
        if self.keyword_mark:
            guessed = Punctuation(self.keyword_mark)
        elif self.forced is Kind.MULTI:
            guessed = lists.best_splitter(self.cells)
        else:
            guessed = lists.find_splitter(self.cells)
        return guided_by(self.known, guessed) if self.known else guessed

    @cached_property
    def values(self) -> Counter[str]:
        """How often each value occurs. Of very many distinct cells, an even sample tells as much."""
        values: Counter[str] = Counter()
        for cell in sample(self.cells, _ENOUGH_CELLS):
            for key in filter(None, map(value_key, self.split(cell))):
                values[key] += self.cells[cell]
        return values

    @cached_property
    def novelty(self) -> float:
        """The chance that the next value is one never seen before (Good-Turing)."""
        return sum(count == 1 for count in self.values.values()) / max(self.values.total(), 1)

    @cached_property
    def _known(self) -> list[str]:
        return without_placeholders(self.cells)

    @cached_property
    def dates(self) -> Dates | None:
        are_years = all(map(str.isdigit, self._known))
        is_expected = self.forced is Kind.DATE or (names_a_date(self.title) and not are_years)
        return find_dates(self._known, is_expected)

    @cached_property
    def numbers(self) -> set[str]:
        """The cells that are numbers, if nearly all are."""
        return set(identifiers.nearly_all(is_quantity, self.cells, at_least=0.95 * len(self._known)))

    @cached_property
    def all_differ(self) -> bool:
        return len(self.cells) >= max(5, 0.98 * self.cells.total())

    @cached_property
    def counts_rows(self) -> bool:
        return self.all_differ and identifiers.count_rows(self._known, self.title)

    def misfits(self, kind: Kind) -> list[str]:
        """The few cells of a date or number column that are something else."""
        if kind is Kind.DATE:
            return list(filterfalse((self.dates or Dates(())).include, self.cells))
        return [cell for cell in self.cells if not is_number(cell)] if kind is Kind.NUMBER else []


def guess_kind(profile: Profile, may_be_text: bool, may_be_id: bool = True) -> KindGuess:
    if profile.holds_literals or (profile.exported and lists.are_joined(profile.cells)):
        return KindGuess(Kind.SINGLE, "its cells are lists")
    if not profile.cells:
        return KindGuess(Kind.IGNORED, "every cell is blank")
    if profile.dates:
        return KindGuess(Kind.DATE, "its cells are dates")
    if profile.keyword_mark:
        return KindGuess(Kind.SINGLE, "its cells are lists")
    if profile.counts_rows:
        return KindGuess(Kind.IGNORED, "it only counts the rows")
    if profile.all_differ and _is_id(profile):
        if may_be_id:
            return KindGuess(Kind.ID, "each record has a code of its own")
        return KindGuess(Kind.TEXT if may_be_text else Kind.IGNORED, "its cells all differ, but it is not the id")
    guess = _number(profile) or (_text(profile) if may_be_text else None)
    return guess or KindGuess(Kind.SINGLE, "its values repeat" if profile.novelty < 1 else "its cells are short")


def is_titled_as_id(title: str) -> bool:
    return _ID_TITLE.search(title) is not None


def _is_id(profile: Profile) -> bool:
    cells = profile.cells
    if is_titled_as_id(profile.title) and all(len(cell) <= 64 and cell.count(" ") < 4 for cell in cells):
        return True
    return not _has_signs_or_decimals(profile) and identifiers.are_codes(cells, profile.title)


def _has_signs_or_decimals(profile: Profile) -> bool:
    """Tell it of a column that is mostly numbers. A few errors among them do not make codes of the rest."""

    def are_plain(cells: Iterable[str]) -> bool:
        return all(cell.replace(" ", "").isdecimal() for cell in cells)

    if profile.numbers:
        return not are_plain(profile.cells)
    some = [unicodedata.normalize("NFKC", cell) for cell in sample(profile.cells)]
    figures = list(filter(is_quantity, some))
    return len(figures) > len(some) / 2 and not are_plain(figures)


def _number(profile: Profile) -> KindGuess | None:
    numbers = profile.numbers
    if not numbers:
        return None
    whole, lengths = all(map(str.isdigit, numbers)), set(map(len, numbers))
    # A few numbers that keep coming back are a list, like a count of engines. So are codes of one length.
    if len(numbers) <= _FEW_VALUES and (profile.novelty < 0.5 or (whole and lengths == {1})):
        return None
    outline = any(re.fullmatch(r"\d+\.[1-9]0", number) and number[:-1] in numbers for number in numbers)  # 1.10, 1.1
    if (outline or (whole and len(lengths) == 1)) and profile.novelty < 0.05:
        return None
    if whole and _are_recurring_codes(profile):
        return KindGuess(Kind.SINGLE, "its numbers recur as codes do")
    return KindGuess(Kind.NUMBER, "its cells are numbers, and many differ")


def _are_recurring_codes(profile: Profile) -> bool:
    """A common quantity is round, or a price that ends in 9, or about as common as its neighbours. A code is not."""
    numbers = (cell for cell in profile.cells if cell in profile.numbers)  # a set's order would break ties by chance
    uses = Counter({int(cell): profile.cells[cell] for cell in numbers if cell.isdecimal() and len(cell) < 20})
    common = dict(uses.most_common(_COMMON_NUMBERS))
    if profile.novelty > 0.25 or min(common.values(), default=0) < 4:
        return False
    round_ones = sum(number % 5 == 0 for number in common)
    prices = sum(number % 10 == 9 for number in common)
    peaks = sum(3 * min(uses[number - 1], uses[number + 1]) < count for number, count in common.items())
    is_sparse = 3 * len(common) < max(common) - min(common)
    in_steps = math.gcd(*common) > 1
    return is_sparse and not in_steps and max(round_ones, prices) <= 0.6 * len(common) <= peaks


def _text(profile: Profile) -> KindGuess | None:
    values = profile.values
    words = sum(map(_length_in_words, values)) / max(len(values), 1)
    # In a tiny table nothing has had the chance to repeat, so only length can tell.
    if values.total() < 10:
        is_text = profile.novelty > 0.5 and words > 2.5
    else:
        is_text = profile.novelty > (0.25 if words > 2.5 else 0.6) or (words > 4 and profile.novelty > 0.1)
    # An export may repeat each record, as for each of its parts. A list has fewer sentences, and uses each more often.
    are_sentences = words > 6 and len(values) > max(_FEW_VALUES, values.total() / 5)
    if not (is_text or are_sentences):
        return None
    if paths.are_paths(values):
        return KindGuess(Kind.SINGLE, "its cells are paths of categories")
    reason = "many cells are worded like no other" if is_text else "its cells are many different sentences"
    return KindGuess(Kind.TEXT, reason)


def _length_in_words(text: str) -> float:
    unspaced = 0 if text.isascii() else sum("\u0e00" <= letter <= "\u0eff" or letter >= "\u2e80" for letter in text)
    return max(text.count(" ") + 1, unspaced / 2)
