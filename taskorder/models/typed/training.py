"""Learning a ranker for each typed field where suggestions save keys. Stored answers are its only labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from taskorder.forms import numbers
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field, Presence
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.earlier import EarlierAnswers
from taskorder.models.typed.finder import Finder, Sighting, companion_keys
from taskorder.models.typed.fitting import Examples, fit
from taskorder.models.typed.passage import LONGEST_TEXT, Passage
from taskorder.models.typed.phrases import Phrases, letters_of
from taskorder.models.typed.ranker import Ranker, Rankers
from taskorder.runtime.progress import Progress, silent

_LONGEST_ANSWER = 200
"""In characters. A field whose answers are longer on average is a source."""
_SOURCE_TIMES_LONGER = 1.5
_FEWEST_ANSWERS = 3
_MOST_REMEMBERED = 10_000
_MOST_EXAMPLES = 1_000
_MOST_ROWS = 150_000
_SAMPLE = 100
_MOST_COMPANIONS = 8
_IN_SIGHT = 3
_LEAST_SHARE_SAVED = 0.15
_LEAST_KEYS_SAVED = 1.5
"""For each record, as a look at a suggestion takes time too."""
_WITH_DECIMALS = re.compile(r"[.,]\d\d?\D*$")


def fit_rankers(records: Records, seed: int, progress: Progress = silent) -> Rankers:
    """Fields are tried from the longest down. A text that gets no suggestions is a source for the shorter ones."""
    form = records.form
    typed = [field for field in form.fields if field.is_typed and field.presence is not Presence.RETIRED]
    if not typed:
        return Rankers()
    by_date = records.oldest_first()
    positions = np.random.default_rng(seed).permutation(len(records)) if by_date is None else by_date[::-1]
    latest = records.take(positions[:_MOST_REMEMBERED])
    lengths = {field.id: _mean_length(field, latest.columns[field.id][:_MOST_EXAMPLES].tolist()) for field in typed}
    rankers: dict[int, Ranker] = {}
    texts: list[int] = []
    for done, field in enumerate(sorted(typed, key=lambda field: -lengths[field.id])):
        sources = tuple(source for source in texts if lengths[source] >= _SOURCE_TIMES_LONGER * lengths[field.id])
        if field.is_asked and lengths[field.id] <= _LONGEST_ANSWER and (finder := _finder(latest, field, sources)):
            progress(done / len(typed), "Learning the typed fields")
            if ranker := _ranker(latest, field, finder, seed, is_dated=by_date is not None):
                rankers[field.id] = ranker
        if field.id not in rankers and field in form.evidence_fields:
            texts.append(field.id)
    longest = max(lengths[field.id] for field in form.evidence_fields) if texts else 0
    return Rankers(rankers, tuple(text for text in texts if lengths[text] >= min(longest, _LONGEST_ANSWER)))


def _mean_length(field: Field, answers: Sequence[Answer]) -> float:
    if field.kind is Kind.DOCUMENT:
        return float("inf")
    lengths = [len(answer) for answer in answers if answer]
    return sum(lengths) / max(len(lengths), 1)


def _finder(records: Records, field: Field, sources: tuple[int, ...]) -> Finder | None:
    """Return None if a sample shows that too few answers could be found at all."""
    column = records.columns[field.id]
    rows = [row for row, answer in enumerate(column) if answer and answer.strip()]
    if len(rows) < _FEWEST_ANSWERS:
        return None
    answers = [column[row].strip() for row in rows]
    sample = answers[:_SAMPLE]
    texts = [
        "\n".join(records.form.fields[at].text_of(records.columns[at][row])[:LONGEST_TEXT] for at in sources)
        for row in rows[:_SAMPLE]
    ]
    notation = _notation(field, sample, texts)
    # An id never comes again, and a date that came often will soon be past.
    recurs = field.kind not in (Kind.ID, Kind.DATE)
    counts = Counter(answer for answer in answers if len(answer) <= 2 * _LONGEST_ANSWER) if recurs else Counter()
    within_reach = sum(
        len(answer)
        for answer, text in zip(sample, texts, strict=True)
        if counts[answer] > 1 or _stands_in(text, answer, notation)
    )
    if within_reach < _LEAST_SHARE_SAVED * sum(map(len, sample)):
        return None
    alike = (other for other in records.form.fields if other.kind is field.kind and other.id != field.id)
    return Finder(
        notation=notation,
        sources=sources,
        name_words=tuple(re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", field.title).casefold())),
        earlier=_earlier(records, field, notation, counts),
        compared=tuple(other.id for other in alike if _is_short(records, other))[:_MOST_COMPANIONS],
    )


def _notation(field: Field, answers: list[str], texts: list[str]) -> Amounts | Days | Phrases:
    if field.kind is Kind.DATE:
        return Days.learn(field.calendar.date_format, answers, texts)
    # A column of amounts is read as text if some of them have an unknown currency.
    amounts = sum(bool(numbers.is_quantity(answer) and _WITH_DECIMALS.search(answer)) for answer in answers)
    if field.kind is Kind.NUMBER or (field.kind is Kind.TEXT and amounts >= 0.7 * len(answers)):
        return Amounts.learn(answers)
    return Phrases.learn(answers, texts)


def _stands_in(text: str, answer: str, notation: Amounts | Days | Phrases) -> bool:
    if not text or not (key := notation.key_of(answer)):
        return False
    if isinstance(notation, Phrases):
        return key in letters_of(text)
    return any(span.key == key for span in notation.spans(text))


def _is_short(records: Records, field: Field) -> bool:
    return _mean_length(field, records.columns[field.id][:_SAMPLE].tolist()) <= _LONGEST_ANSWER


def _earlier(
    records: Records, field: Field, notation: Amounts | Days | Phrases, counts: Counter[str]
) -> EarlierAnswers:
    if not counts:
        return EarlierAnswers()
    keys = {answer: notation.key_of(answer) for answer in counts}
    spellings = {keys[answer]: answer for answer, _ in reversed(counts.most_common()) if keys[answer]}
    own = [keys.get((answer or "").strip(), "") for answer in records.columns[field.id]]
    others = [
        other
        for other in records.form.fields
        if other.id != field.id and other.presence is not Presence.RETIRED and _is_short(records, other)
    ]
    telling = {other.id: _agreements(own[:_MOST_EXAMPLES], records.columns[other.id].tolist()) for other in others}
    companions = sorted(filter(telling.__getitem__, telling), key=lambda at: -telling[at])[:_MOST_COMPANIONS]
    earlier = EarlierAnswers(spellings, beside={field_id: {} for field_id in companions})
    for row, key in enumerate(own):
        earlier.count(key, companion_keys({at: records.columns[at][row] for at in companions}), 1)
    return earlier


def _agreements(keys: Sequence[str], others: Sequence[Answer]) -> int:
    """Count the records that repeat the answer of the last one which had their answer in another field."""
    series = defaultdict(list)
    for key, other in zip(keys, others, strict=False):
        if key and other:
            series[other].append(key)
    return sum(first == second for own in series.values() for first, second in zip(own, own[1:], strict=False))


def _ranker(records: Records, field: Field, finder: Finder, seed: int, is_dated: bool) -> Ranker | None:
    column = records.columns[field.id]
    rows = [row for row, answer in enumerate(column) if answer is not None][:_MOST_EXAMPLES]
    examples = Examples.of(_replayed(records, field, finder, rows, seed, is_dated), _MOST_ROWS)
    if len(examples.sizes) < _FEWEST_ANSWERS:
        return None
    fitted = fit(examples)
    keys = np.array([len(column[row].strip()) for row in rows[: len(examples.sizes)]])
    saved = (keys - fitted.ranks).clip(0)[fitted.ranks < _IN_SIGHT].sum()  # each later one is an arrow key away
    if saved < max(_LEAST_SHARE_SAVED * keys.sum(), _LEAST_KEYS_SAVED * len(keys)):
        return None
    return Ranker(finder=finder, weights=fitted.weights, kind=field.kind.value, date_format=field.calendar.date_format)


def _replayed(
    records: Records, field: Field, finder: Finder, rows: Sequence[int], seed: int, is_dated: bool
) -> Iterator[tuple[list[Sighting], str]]:
    """Yield each record as if it were new: without its own answer, nor the later ones where dates tell of many.

    A random part of its other answers is known, so that one ranker serves every order.
    """
    finder = replace(finder, earlier=deepcopy(finder.earlier))
    random = np.random.default_rng(seed)
    others = sorted({*finder.earlier.beside, *finder.compared})
    for row in rows:
        key = finder.notation.key_of(records.columns[field.id][row])
        answers = {at: records.columns[at][row] for at in others}
        finder.earlier.count(key, companion_keys(answers), -1)
        share_known = random.choice([0, 0.5, 1])
        known = {at: answer for at, answer in answers.items() if random.random() < share_known}
        passages = {
            at: Passage(text)
            for at in finder.sources
            if (text := records.form.fields[at].text_of(records.columns[at][row]))
        }
        yield finder.sightings(passages, known), key
        if not is_dated or len(records) - row < _SAMPLE:
            finder.earlier.count(key, companion_keys(answers), 1)
