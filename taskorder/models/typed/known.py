"""A text's phrases in the light of earlier answers: which are known ones, and which only overlap or misspell one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from taskorder.models.typed.earlier import EarlierAnswers
from taskorder.models.typed.features import hash_of, paired
from taskorder.models.typed.mentions import Mention, mentions_in, spelled_out
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.spans import Spans
from taskorder.runtime.arrays import Bools, Ints

_MOST_SPELLED_OUT = 8


def new_and_known(passage: Passage, phrases: Spans, earlier: EarlierAnswers) -> tuple[Spans, Spans]:
    """Return the phrases that are no earlier answer, and the mentions of those.

    An earlier answer gets its weight as a mention alone, so that it keeps all of it when it is misread.
    """
    shares = {key: share for tally in earlier.tallies for key, share in tally.index.shares(passage).items()}
    mentions = mentions_in(passage, {key: share for key, share in shares.items() if earlier.count(key)})
    mentions += [mention for key in earlier.commonest(_MOST_SPELLED_OUT) for mention in spelled_out(passage, key)]
    if not mentions:
        return phrases, phrases.take(np.arange(0))
    first, last, keys, closeness, is_same = map(np.array, zip(*mentions, strict=True))
    covering = _covering(passage, [mention for mention in mentions if mention.is_same])
    known = Spans(first, last, {}, keys.tolist())
    of_known = {
        "mentioned": is_same,
        "mentioned with slips": is_same & (closeness < 1),
        "resembles an earlier answer": ~is_same,
        "closeness": np.where(is_same, -1, 20 * closeness).astype(int),
        "answer and first word:": paired(np.array(list(map(hash_of, keys))), passage.stems[passage.order[first]]),
        "mention beside a mention": _compared(passage, known, covering)[0],
    }
    stride = np.int64(len(passage.order))
    is_known = np.isin(phrases.first * stride + phrases.last, (first * stride + last)[closeness == 1])
    new = phrases.take(np.flatnonzero(~is_known))
    relation, is_misspelling = _compared(passage, new, covering)
    of_new = {"beside a mention": np.where(is_misspelling, -1, relation), "misspelling": is_misspelling}
    return replace(new, features={**new.features, **of_new}), replace(known, features=of_known)


def _covering(passage: Passage, mentions: Sequence[Mention]) -> Ints:
    """Return for each letter the length of the longest mention that covers it, negated if that has slips."""
    edges = passage.letter_starts
    covering = np.zeros(edges[-1] + 1, np.int32)
    for first, last, _, closeness, _ in sorted(mentions, key=lambda mention: mention.closeness == 1):
        start, end = edges[first], edges[last + 1]
        stretch = covering[start:end]
        stretch[abs(stretch) <= end - start] = end - start if closeness == 1 else start - end
    return covering


def _compared(passage: Passage, spans: Spans, covering: Ints) -> tuple[Ints, Bools]:
    """Return 0, 1 or 2 for a span that is shorter than, as long as or longer than a mention that it overlaps, else -1.

    With that comes whether the span is an earlier answer as the text misspells it.
    """
    starts, ends = passage.letter_starts[spans.first], passage.letter_starts[spans.last + 1]
    near = covering[np.array([starts, (starts + ends) // 2, ends - 1])]
    longest = abs(near).max(axis=0)
    relation = np.where(longest > 0, 1 + np.sign(ends - starts - longest), -1)
    return relation, (near.min(axis=0) < 0) & (relation == 1)
