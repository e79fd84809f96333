"""Finding earlier answers in a text, to the letter or nearly, as OCR and typing leave them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

import numpy as np

from taskorder.models.typed.features import paired
from taskorder.models.typed.passage import Passage
from taskorder.runtime.arrays import Ints

_PIECE = 4
"""In letters. An answer is looked for only if the text has most of its pieces."""
_BUCKETS = 2**20
_LEAST_SHARE = 0.5
_MOST_TRIED = 200
_MOST_FOUND = 30
_MOST_PLACES = 30
_MOST_INEXACT = 3
_SHORTEST_INEXACT = 8
_LEAST_CLOSENESS = 0.7
_MOST_MISREAD = 0.15
_QUANTITY = re.compile(r"[0-9]{1,2}(?P<unit>[^0-9]{3,10})")
_LOOK_ALIKE = str.maketrans("015862l", "oisbgzi")


class Mention(NamedTuple):
    first: int
    last: int
    """Positions in the passage's `order`."""
    key: str
    closeness: float
    """The share of letters that agree."""
    is_same: bool
    """Whether the text differs by slips at most. Another house number is no slip."""


class MentionIndex:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        lengths = np.array(list(map(len, keys)), int)
        owners = np.repeat(np.arange(len(keys)), lengths)
        pieces = _pieces("".join(keys))
        is_within = owners[: len(pieces)] == owners[_PIECE - 1 :]
        self._pieces, self._owners = pieces[is_within], owners[: len(pieces)][is_within]
        self._sizes = np.bincount(self._owners, minlength=len(keys))

    def shares(self, passage: Passage) -> dict[str, float]:
        """Return the keys that a text may have, with the share of their pieces that it has somewhere."""
        is_present = np.zeros(_BUCKETS, bool)
        is_present[passage.derived(_pieces_in)] = True
        missing = np.bincount(self._owners[~is_present[self._pieces]], minlength=len(self._keys))
        shares = 1 - missing / self._sizes.clip(1)
        best = np.argsort(-shares, kind="stable")[:_MOST_TRIED].tolist()
        return {self._keys[at]: float(shares[at]) for at in best if shares[at] >= _LEAST_SHARE}


def mentions_in(passage: Passage, shares: dict[str, float]) -> list[Mention]:
    """Return the places of the keys that an index has picked."""
    exact: list[list[Mention]] = []
    others = []
    for key in sorted(shares, key=lambda key: (-shares[key], -len(key))):
        if shares[key] == 1 and (places := list(islice(_exact(key, passage), _MOST_PLACES))):
            exact.append(places)
        elif len(key) >= _SHORTEST_INEXACT:
            others.append(key)
    found = [mention for places in exact[:_MOST_FOUND] for mention in places]
    taken = {mention[:2] for mention in found}
    inexact = filter(None, (_inexact(key, passage) for key in others[:_MOST_INEXACT]))
    # Smyth is no slip for Smith if both are known.
    return [*found, *(own._replace(is_same=False) if own[:2] in taken else own for own in inexact)]


def spelled_out(passage: Passage, key: str) -> Iterator[Mention]:
    """Yield where an answer such as "2 years" may stand with its number in words. Training learns those words."""
    if quantity := _QUANTITY.fullmatch(key):
        for unit in islice(_exact(quantity["unit"], passage), _MOST_PLACES):
            if unit.last < len(passage) and passage.is_word[unit.first - 1]:
                yield Mention(unit.first - 1, unit.last, key, 0, False)


def _pieces_in(passage: Passage) -> Ints:
    return _pieces(passage.letters)


def _pieces(letters: str) -> Ints:
    codes = np.frombuffer(letters.translate(_LOOK_ALIKE).encode("utf-32-le"), np.uint32).astype(np.int64)
    count = max(len(codes) - _PIECE + 1, 0)
    pieces: Ints = codes[:count]
    for at in range(1, _PIECE):
        pieces = paired(pieces, codes[at : at + count])
    return (pieces % _BUCKETS).astype(np.int32)


def _places(letters: str, wanted: str) -> Iterable[int]:
    at = -1
    for _ in range(_MOST_TRIED):
        if (at := letters.find(wanted, at + 1)) < 0:
            break
        yield at


def _exact(key: str, passage: Passage) -> Iterator[Mention]:
    starts = np.array(list(_places(passage.letters, key)), np.int32)
    edges = passage.letter_starts
    firsts, beyonds = edges.searchsorted(starts, "right") - 1, edges.searchsorted(starts + len(key))
    is_whole = (edges[firsts] == starts) & (edges[beyonds] == starts + len(key))
    for first, beyond in zip(firsts[is_whole].tolist(), beyonds[is_whole].tolist(), strict=True):
        if _is_new_span(passage, first, beyond - 1):
            yield Mention(first, beyond - 1, key, 1, True)


def _inexact(key: str, passage: Passage) -> Mention | None:
    """Return the place on which most of the key's pieces agree, if the text there is close to it."""
    pieces = ((at, key[at : at + _PIECE]) for at in range(0, len(key) - _PIECE + 1, 2))
    votes = Counter(place - at for at, piece in pieces for place in islice(_places(passage.letters, piece), 8))
    if not votes:
        return None
    margin = 2 + len(key) // 8
    start = max(votes.most_common(1)[0][0] - margin, 0)
    window = passage.letters[start : start + len(key) + 2 * margin].translate(_LOOK_ALIKE)
    blocks = SequenceMatcher(None, key.translate(_LOOK_ALIKE), window, autojunk=False).get_matching_blocks()
    if not (blocks := [block for block in blocks if block.size > 1]):
        return None
    edges = passage.letter_starts
    first = int(edges.searchsorted(np.int32(start + blocks[0].b), "right")) - 1
    last = int(edges.searchsorted(np.int32(start + blocks[-1].b + blocks[-1].size))) - 1
    written = passage.letters[edges[first] : edges[last + 1]]
    closeness = sum(block.size for block in blocks) / max(len(key), len(written))
    if closeness < _LEAST_CLOSENESS or not _is_new_span(passage, first, last):
        return None
    ends = [(0, int(edges[first]) - start), *((block.a + block.size, block.b + block.size) for block in blocks)]
    starts = [*((block.a, block.b) for block in blocks), (len(key), int(edges[last + 1]) - start)]
    differences = [
        (key[in_key:key_end], passage.letters[start + in_text : start + text_end])
        for (in_key, in_text), (key_end, text_end) in zip(ends, starts, strict=True)
    ]
    is_same = closeness >= 1 - _MOST_MISREAD and all(_is_slip(*difference) for difference in differences)
    return Mention(first, last, key, min(closeness, 0.99), is_same)


def _is_slip(wanted: str, written: str) -> bool:
    changes_a_number = (wanted + written).isdigit()
    return max(len(wanted), len(written)) <= _PIECE - 1 and not changes_a_number


def _is_new_span(passage: Passage, first: int, last: int) -> bool:
    """Tell whether it keeps within the text or one stack, and does not just repeat a part of one line."""
    tokens = passage.order[first : last + 1]
    return last < len(passage) or bool(first >= len(passage) and tokens.all() and np.ptp(passage.lines[tokens]))
