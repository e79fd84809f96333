"""The features of spans that come from a text alone: what stands around them, and what they are made of."""

import numpy as np

from taskorder.models.typed.days import date_tokens
from taskorder.models.typed.features import Features, hash_of, paired, step_of
from taskorder.models.typed.passage import Gap, Passage
from taskorder.models.typed.phrases import LONGEST_PARTICLE
from taskorder.models.typed.spans import Spans
from taskorder.runtime.arrays import Bools, Ints

_HEADING_LINES = (1, 2)
_LABEL_WORDS = 4


def cues(passage: Passage, spans: Spans, is_name: Bools) -> Features:
    """Return the few features by which very many spans are sifted. `is_name` marks the words of the field's name."""
    first, last = passage.order[spans.first], passage.order[spans.last]
    stems, gaps = passage.stems, passage.gaps
    before = passage.words_near(first, range(-4, 0))
    label = paired(stems[before[:, -2]], stems[before[:, -1]])
    return {
        "token before:": stems[first - 1],
        "token after:": stems[last + 1],
        "word before:": stems[before[:, -1]],
        "label:": label,
        "shortly after:": stems[before],
        "gaps": gaps[first] * 4 + gaps[last + 1],
        "first shape": passage.shapes[first],
        "last shape": passage.shapes[last],
        "last token:": stems[last],
        "line": step_of(passage.lines[first] - 1),
        "words of its name before": is_name[before].sum(axis=1),
    }


def surroundings(passage: Passage, spans: Spans, is_name: Bools) -> Features:
    """Return the other features of what stands before, above, after and below each span."""
    first, last = passage.order[spans.first], passage.order[spans.last]
    stems, gaps, lines, cells = passage.stems, passage.gaps, passage.lines, passage.cells
    before, after = passage.words_near(first, range(-10, 0)), passage.words_near(last + 1, range(6))
    above = passage.words_near(passage.line_starts[lines[first] - 1], range(4))
    below = passage.words_near(passage.line_starts[lines[last] + 1], range(3))
    is_left = lines[before] == lines[first, None]

    over = passage.over(first)
    header = passage.words_near(passage.cell_starts[cells[over]], range(3))
    is_header = (cells[header] == cells[over, None]) & (lines[over] == lines[first] - 1)[:, None]
    is_label = is_left & (cells[before] == cells[before[:, -1:]])
    label = paired(paired(stems[before[:, -3]] * is_label[:, -3], stems[before[:, -2]]), stems[before[:, -1]])
    named_left, named_over = (is_name[before] & is_label)[:, -3:].sum(axis=1), (is_name[header] & is_header).sum(axis=1)
    is_just_name = ((named_left > 0) & (named_left == is_label.sum(axis=1))) | (
        (named_over > 0) & (named_over == is_header.sum(axis=1))
    )
    headings, is_joined = passage.derived(_headings), passage.derived(_joints)
    is_date = passage.derived(date_tokens)
    return {
        "gap before": gaps[first],
        "gap after": gaps[last + 1],
        "shape before": paired(gaps[first].astype(int), passage.shapes[first - 1]),
        "shape after": paired(gaps[last + 1].astype(int), passage.shapes[last + 1]),
        "two tokens before:": paired(stems[first - 2], stems[first - 1]),
        "two tokens after:": paired(stems[last + 1], stems.take(last + 2, mode="clip")),
        "long label:": label,
        "first word of its line:": stems[passage.words_near(passage.line_starts[lines[first]], range(1))],
        "left:": np.where(is_left, stems[before], -1)[:, -6:],
        "some way after:": stems[before[:, :-4]],
        "right:": np.where(lines[after] == lines[last, None], stems[after], -1)[:, :4],
        "shortly before:": stems[after],
        "above:": np.where(lines[above] == lines[first, None] - 1, stems[above], -1),
        "below:": np.where(lines[below] == lines[last, None] + 1, stems[below], -1),
        "under:": np.where(is_header, stems[header], -1),
        "edges in a date": is_date[first].astype(int) + is_date[last] - 1,
        "just after a date": is_date[first - 1] | is_date[first - 2],
        "just before a date": is_date[last + 1] | is_date.take(last + 2, mode="clip"),
        "tenth": 10 * lines[first] // lines[-1],
        "after a colon": passage.marks[first - 1] == ord(":"),
        "before a colon": passage.marks[last + 1] == ord(":"),
        "part of a word": is_joined[first] | is_joined[last + 1],
        "whole cells": (cells[first - 1] != cells[first]) & (cells[last] != cells[last + 1]),
        "words of its name in the label": named_left,
        "words of its name over it": named_over,
        "right after its name": is_name[before[:, -1]] & (first - before[:, -1] <= 3),
        "labelled by just its name": is_just_name,
        "layout and label": paired(headings, label[:, None]),
        "layout and word before": paired(headings, stems[before[:, -1:]]),
        "layout and word after": paired(headings, stems[after[:, :1]]),
        "layout and word over it": paired(headings, paired(stems[over], stems[first - 1])[:, None]),
        "layout and lines": paired(headings, paired(lines[first].astype(int), lines[last])[:, None]),
    }


def contents(passage: Passage, spans: Spans, is_name: Bools, is_familiar: Bools) -> Features:
    """Return the features of a phrase's own words. `is_familiar` marks the words that earlier answers have."""
    first, last = passage.order[spans.first], passage.order[spans.last]
    stems, lines = passage.stems, passage.lines
    counts = passage.derived(_running_counts)
    words, figures, colons, brackets, wide_gaps, small = counts[:, spans.last + 1] - counts[:, spans.first]
    familiar, named = (_within(passage, spans, flags) for flags in (is_familiar, is_name))
    inner = spans.first[:, None] + np.arange(12)
    tokens = passage.order.take(inner, mode="clip")
    is_inner = inner <= spans.last[:, None]
    opening, closing = passage.words_near(first, range(-3, 3)), passage.words_near(last + 1, range(-3, 3))
    top, bottom = (
        (is_familiar[near] & (lines[near] == lines[token, None])).sum(axis=1)
        for near, token in ((opening[:, 3:], first), (closing[:, :3], last))
    )
    line_count = lines[last] - lines[first]
    last_cell = passage.cell_starts[passage.cells[last]]
    left_cells = passage.cell_starts[passage.cells[[first - 1, last_cell - 1]]]
    is_labelled_alike = abs(np.subtract(*passage.columns[left_cells])) <= 1
    is_dangling = passage.derived(_dangling)
    has_history = bool(is_familiar.any())
    return {
        "lines crossed": line_count,
        "further line": np.where(line_count[:, None] > np.arange(5), 0, -1),
        "words": step_of(words),
        "figures": step_of(figures),
        "small words": small.clip(max=3),
        "has a colon": colons > 0,
        "has its name": named > 0,
        "has an open bracket": brackets != 0,
        "has a wide gap": wide_gaps > (passage.gaps[first] == Gap.WIDE),
        "shape:": np.where(is_inner, passage.shapes[tokens], 0)[:, :5] @ 31 ** np.arange(5) & 0xFFFFFFFF,
        "first token:": stems[first],
        "last word:": stems[closing[:, 2]],
        "has:": np.where(is_inner, stems[tokens], -1),
        "label and end:": paired(paired(stems[opening[:, 2]], passage.shapes[last]), stems[last + 1]),
        "ends dangling": is_dangling[last] & (small < words),
        "follows a dangling end": is_dangling[first - 1] & (passage.gaps[first] == Gap.LINE),
        "before its last line:": np.where(
            line_count > 0, paired(passage.gaps[last_cell].astype(int), stems[last_cell - 1]), -1
        ),
        "last line has a label": (line_count > 0) & (passage.gaps[last_cell] != Gap.LINE) & is_labelled_alike,
        "cuts a name short at its start": _are_one_name(passage, first),
        "cuts a name short at its end": _are_one_name(passage, last + 1),
        "familiar words": familiar.clip(max=3),
        "familiar quarters": 4 * familiar // words.clip(1),
        "familiar first line": np.where(has_history, top, -1),
        "familiar last line": np.where(has_history, bottom, -1),
        "familiar words before": is_familiar[opening[:, :3]].sum(axis=1),
        "familiar words after": is_familiar[closing[:, 3:]].sum(axis=1),
    }


def label_of(passage: Passage, start: int) -> tuple[str, str]:
    """Return "after" or "under", and the words that a person would take for the label of what starts here.

    Without any, it is "at the top of" or "in", and a blank.
    """
    token = np.searchsorted(passage.ends, [start], "right").clip(max=len(passage) - 1)
    line = passage.lines[token[0]]
    before = passage.words_near(token, range(-_LABEL_WORDS, 0))[0]
    over = passage.cells[passage.over(token)]
    header = passage.words_near(passage.cell_starts[over], range(_LABEL_WORDS))[0]
    left = before[(passage.lines[before] == line) & (passage.cells[before] == passage.cells[before[-1]])]
    above = header[(passage.lines[header] == line - 1) & (passage.cells[header] == over)]
    for relation, words in (("after", left), ("under", above)):
        if len(words) and passage.is_word[words[0]]:
            return relation, passage.text[passage.starts[words[0]] : passage.ends[words[-1]]]
    return "at the top of" if line == 1 else "in", ""


def _headings(passage: Passage) -> Ints:
    """Return numbers for the words of the first lines. Texts that begin alike mostly have one sender."""
    starts = passage.line_starts.take(_HEADING_LINES, mode="clip")
    return np.array([hash_of(str(words)) for words in passage.stems[passage.words_near(starts, range(3))].tolist()])


def _running_counts(passage: Passage) -> Ints:
    brackets = passage.has_mark("(").astype(int) - passage.has_mark(")")
    is_small = passage.is_word & ~passage.is_capitalised
    flags = passage.is_word, passage.is_figure, passage.has_mark(":"), brackets, passage.gaps == Gap.WIDE, is_small
    return np.array([passage.running_count(own) for own in flags])


def _within(passage: Passage, spans: Spans, flags: Bools) -> Ints:
    counts = passage.running_count(flags)
    return np.asarray(counts[spans.last + 1] - counts[spans.first])


def _joints(passage: Passage) -> Bools:
    """Mark each token that is of one word or code with the one before it, as in 12A and 4/5."""
    is_part, touches = passage.marks == 0, passage.gaps == Gap.NONE
    is_link = passage.has_mark("-/") & touches & np.roll(touches & is_part, -1) & np.roll(is_part, 1)
    return np.asarray(touches & (is_part | is_link) & np.roll(is_part | is_link, 1))


def _dangling(passage: Passage) -> Bools:
    """Mark the tokens with which a name seldom ends, such as "of" and "&"."""
    is_particle = passage.is_word & ~passage.is_capitalised & (passage.lengths <= LONGEST_PARTICLE)
    return np.asarray((is_particle & (passage.gaps > Gap.NONE)) | passage.has_mark("&,-/"))


def _are_one_name(passage: Passage, tokens: Ints) -> Bools:
    """Tell whether each token and the one before it are capitalised words with one space between them."""
    are_capitalised = passage.is_capitalised[tokens - 1] & passage.is_capitalised[tokens]
    return np.asarray(are_capitalised & (passage.gaps[tokens] == Gap.SPACE))
