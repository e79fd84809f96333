"""Learning a ranker for each typed field where suggestions save keys. Stored answers are its only labels."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise
from typing import TypeAlias

import numpy as np

from taskorder.forms import dates, numbers
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.finder import Finder, Notation
from taskorder.models.typed.fitting import FEWEST_TO_TEST, Example, Spreads, fitted, tested
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.phrases import LONGEST_PHRASE, Phrases
from taskorder.models.typed.ranker import SAMPLE, Ranker, Rankers
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress, silent

_Passages: TypeAlias = Callable[[int], dict[int, Passage]]
"""A row's texts, by their field's id."""

FEWEST_TO_JUDGE = 8
"""With fewer records than this, a field beside a document is given the benefit of the doubt."""
_SOURCE_TIMES_LONGER = 1.5
_MOST_REMEMBERED = 10_000
_MOST_EXAMPLES = 600
_MOST_CHARACTERS = 10_000_000
_FEWEST_EXAMPLES = 12
_ROUNDS = ((0, 6), (0, 30), (30, 120), (120, _MOST_EXAMPLES))
"""Each round's examples have the wrong spans that the weights of the round before found likeliest."""
_MOST_COMPANIONS = 8
_IN_SIGHT = 3
_LEAST_SHARE_SAVED = 0.15
_LEAST_KEYS_SAVED = 1.5
"""For each record, as a look at a suggestion takes time too."""
_MOST_OF_THEM = 0.7
_WITH_DECIMALS = re.compile(r"[.,]\d\d?\D*$")


def fit_rankers(records: Records, seed: int, progress: Progress = silent) -> Rankers:
    """Return the rankers that pay. Fields are tried from the longest down, and a text that gets none is a source."""
    form = records.form
    typed = [field for field in form.fields if field.is_typed and field.presence is not Presence.RETIRED]
    if not typed:
        return Rankers()
    by_date = records.oldest_first()
    positions = np.random.default_rng(seed).permutation(len(records)) if by_date is None else by_date[::-1]
    latest = records.take(positions[:_MOST_REMEMBERED])
    lengths = {field.id: _mean_length(latest, field) for field in typed}
    analysed = cache(Passage)  # once for all fields
    rankers: dict[int, Ranker] = {}
    texts: list[int] = []
    declined = []
    for done, field in enumerate(sorted(typed, key=lambda field: -lengths[field.id])):
        if field.may_be_suggested:
            progress(done / len(typed), "Learning the typed fields")
            sources = tuple(text for text in texts if lengths[text] >= _SOURCE_TIMES_LONGER * lengths[field.id])
            is_short = lengths[field.id] <= LONGEST_PHRASE
            if is_short and (ranker := _trained(latest, field, sources, analysed, seed)):
                rankers[field.id] = ranker
                continue
            declined.append(field.id)
        if field in form.evidence_fields and lengths[field.id]:
            texts.append(field.id)
    longest = max((lengths[field.id] for field in form.evidence_fields), default=0)
    only_read = tuple(text for text in texts if lengths[text] >= min(longest, LONGEST_PHRASE))
    return Rankers(rankers, only_read, tuple(declined))


def untrained(form: Form, field: Field, answers: Sequence[str] = ()) -> Ranker:
    """Return a ranker that searches the form's documents, and goes by the priors and the field's name."""
    others = [other for other in form.fields if other.id != field.id and other.presence is not Presence.RETIRED]
    finder = Finder(
        notation=_notation(field, answers),
        sources=tuple(other.id for other in form.evidence_fields if other.kind is Kind.DOCUMENT),
        title=re.sub(r"(?<=[a-z])(?=[A-Z])", " ", field.title),
        companions=tuple(other.id for other in others if other.is_choice or other.kind is Kind.TEXT)[:_MOST_COMPANIONS],
        compared=tuple(other.id for other in others if other.kind is field.kind)[:_MOST_COMPANIONS],
    )
    return Ranker(finder=finder, kind=field.kind)


def _notation(field: Field, answers: Sequence[str]) -> Notation:
    """A column is read as text if some of its amounts have an unknown currency, or some dates an odd spelling."""
    most = max(_MOST_OF_THEM * len(answers), FEWEST_TO_TEST) if field.kind is Kind.TEXT else math.inf
    if field.kind is Kind.DATE or sum(map(dates.is_date, answers)) >= most:
        return Days(date_format=field.calendar.date_format or dates.ISO_DATES).spelling_like(())
    amounts = sum(bool(numbers.is_quantity(answer) and _WITH_DECIMALS.search(answer)) for answer in answers)
    return Amounts() if field.kind is Kind.NUMBER or amounts >= most else Phrases()


def _mean_length(records: Records, field: Field) -> float:
    lengths = [len(answer) for answer in records.columns[field.id][:_MOST_EXAMPLES] if answer]
    return math.inf if field.kind is Kind.DOCUMENT else sum(lengths) / max(len(lengths), 1)


def _trained(
    records: Records, field: Field, sources: tuple[int, ...], analysed: Callable[[str], Passage], seed: int
) -> Ranker | None:
    """Return None where suggestions would save too little. The records come latest first."""
    form, column = records.form, records.columns[field.id]
    answers = {row: answer.strip() for row, answer in enumerate(column) if answer and answer.strip()}
    ranker = untrained(form, field, list(answers.values())[:SAMPLE])
    answered = [row for row, answer in enumerate(column) if answer is not None]
    is_young = len(answered) < FEWEST_TO_JUDGE and bool(ranker.finder.sources)
    if len(answers) < (1 if is_young else FEWEST_TO_TEST):
        return ranker if is_young else None

    def passages(row: int) -> dict[int, Passage]:
        return {source: analysed(text) for source, text in _texts(records, sources, row).items()}

    rows = _affordable(records, sources, answered)
    sample = dict(islice(((row, answers[row]) for row in rows if row in answers), SAMPLE))
    if not is_young and not _may_pay(ranker, Counter(answers.values()), sample, passages):
        return None
    notation = ranker.finder.notation
    if isinstance(notation, Phrases):
        notation = notation.narrowed_to(list(sample.values()), [list(passages(row).values()) for row in sample])
    companions = ranker.finder.companions if is_young else _companions(records, field, answers)
    ranker = replace(ranker, finder=replace(ranker.finder, notation=notation, sources=sources, companions=companions))
    ranker = ranker.knowing([(answers[row], _cells(records, companions, row)) for row in reversed(answers)])
    ranker = ranker.dated_like(text for row in rows for text in _texts(records, sources, row).values())

    examples = _examples(records, field, ranker, rows, passages, seed)
    if len(examples) < FEWEST_TO_TEST:
        return replace(ranker.with_table(fitted(examples, ranker.table, Spreads())), records=len(examples))
    weights, ranks = tested(examples, ranker.table)
    keys = np.array([len(answers.get(row, "")) for row in rows[: len(ranks)]])
    saved = (keys - ranks).clip(0)[ranks < _IN_SIGHT].sum()  # each later one is an arrow key away
    if not is_young and saved < max(_LEAST_SHARE_SAVED * keys.sum(), _LEAST_KEYS_SAVED * np.count_nonzero(keys)):
        return None
    return replace(ranker.with_table(weights), records=len(examples))


def _texts(records: Records, sources: Sequence[int], row: int) -> dict[int, str]:
    texts = {at: records.form.fields[at].text_of(records.columns[at][row]) for at in sources}
    return {source: text for source, text in texts.items() if text}


def _cells(records: Records, field_ids: Sequence[int], row: int) -> dict[int, Answer]:
    return {field_id: records.columns[field_id][row] for field_id in field_ids}


def _affordable(records: Records, sources: Sequence[int], rows: list[int]) -> list[int]:
    """Return as many of the first rows as are learned from."""
    characters = np.cumsum([sum(map(len, _texts(records, sources, row).values())) for row in rows[:_MOST_EXAMPLES]])
    return rows[: max(int(np.searchsorted(characters, _MOST_CHARACTERS)), _FEWEST_EXAMPLES)]


def _may_pay(ranker: Ranker, counts: Counter[str], sample: dict[int, str], passages: _Passages) -> bool:
    """Tell whether enough of some answers come again or stand in their texts. It is far quicker than a fit."""
    notation = ranker.finder.notation.spelling_like(list(sample.values()))

    def is_within_reach(row: int, answer: str) -> bool:
        if counts[answer] > 1 and ranker.kind not in (Kind.ID, Kind.DATE):
            return True
        key = notation.key_of(answer)
        return bool(key) and any(
            key in (passage.letters if isinstance(notation, Phrases) else notation.spans(passage).keys_in(passage))
            for passage in passages(row).values()
        )

    within_reach = sum(len(answer) for row, answer in sample.items() if is_within_reach(row, answer))
    return within_reach > _LEAST_SHARE_SAVED * sum(map(len, sample.values()))


def _companions(records: Records, field: Field, answers: dict[int, str]) -> tuple[int, ...]:
    """Return the ids of the fields whose answers come again with the same answer here, the most telling first."""
    agreements: Counter[int] = Counter()
    for other in records.form.fields:
        if other.id == field.id or other.presence is Presence.RETIRED or _mean_length(records, other) > LONGEST_PHRASE:
            continue
        series = defaultdict(list)
        for row, cell in enumerate(records.columns[other.id][:_MOST_EXAMPLES]):
            if cell and row in answers:
                series[cell].append(answers[row].casefold())
        agreed = [first == second for own in series.values() for first, second in pairwise(own)]
        if any(agreed) or (not agreed and (other.is_choice or other.kind is Kind.TEXT)):  # or may yet do so
            agreements[other.id] = sum(agreed)
    return tuple(field_id for field_id, _ in agreements.most_common(_MOST_COMPANIONS))


def _examples(
    records: Records, field: Field, ranker: Ranker, rows: Sequence[int], passages: _Passages, seed: int
) -> list[Example]:
    """Return each record as if it were new. A random part of its answers is known, so one ranker serves any order."""
    random = np.random.default_rng(seed)
    finder = ranker.finder

    def replayed(some: Sequence[int], weights: Floats) -> Iterator[Example]:
        for row in some:
            answer = records.columns[field.id][row].strip()
            others = _cells(records, sorted({*finder.companions, *finder.compared}), row)
            without = replace(finder, earlier=finder.earlier.plus(ranker.tally([(answer, others)], times=-1)))
            share_known = random.choice([0, 0.5, 1])
            known = {field_id: other for field_id, other in others.items() if random.random() < share_known}
            key = finder.notation.key_of(answer)
            yield Example.of(without.sightings(without.shortlist(passages(row), weights, key), known), key)

    examples: list[Example] = []
    for first, beyond in _ROUNDS:
        if rows[first:beyond]:
            weights = fitted(examples, ranker.table, Spreads()) if examples else ranker.table
            examples[first:] = replayed(rows[first:beyond], weights)
    return examples
