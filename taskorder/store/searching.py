"""What a record is found by.

Its `search` column has its text and its values' names in lower case and without accents, and each value's id in
capitals. So one substring test finds a word or a value, in the same way on every database, and no word can match an id.
It begins with a mark for each of the record's documents, whose own words stand in the table `documents`.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from taskorder.changes.content import Origin
from taskorder.changes.record import Selection
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in, file_name
from taskorder.forms.spelling import search_key
from taskorder.store import reservations
from taskorder.store.database import Transaction
from taskorder.store.schema import documents, records

HAS_CODED = sa.cast(records.c.stamps, sa.Text).contains(Origin.CODED.value)
_DIGITS_AS_CAPITALS = str.maketrans("0123456789", "ABCDEFGHIJ")
_DIGEST_AS_CAPITALS = str.maketrans("abcdef0123456789", "ABCDEFGHIJKLMNOP")
_DOCUMENT_SIGN = "W"
_MARK_LENGTH = 33
DOCUMENT_SLOTS = [sa.func.substr(records.c.search, slot * _MARK_LENGTH + 1, _MARK_LENGTH) for slot in range(5)]
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201a\u02bc\u201c\u201d\u201e", "''''" + '"""')
_MOST_WORDS = 20
_MOST_TESTS = 10  # for more values, one regular expression is quicker
_LONGEST_WORD = 1000


class Indexer:
    def __init__(self, form: Form) -> None:
        self._form = form
        self._lists = {field.id for field in form.fields if field.is_choice}
        self._terms: dict[tuple[int, Answer], str] = {}

    def search(self, answers: Sequence[Answer]) -> str:
        marks = ""
        for field in self._form.document_fields:
            if field.id < len(answers) and (digest := digest_in(answers[field.id])):
                marks += document_mark(digest)
                answers = [*answers[: field.id], file_name(str(answers[field.id])), *answers[field.id + 1 :]]
        parts = (self._of_answer(field_id, answer) for field_id, answer in enumerate(answers) if answer)
        return marks + " ".join(parts)

    def _of_answer(self, field_id: int, answer: str | tuple[int | str, ...]) -> str:
        if not isinstance(answer, str):
            return self._of_values(field_id, answer)
        if field_id not in self._lists:
            return folded(answer)
        choices = self._form.fields[field_id].choices  # the field was typed when it got this answer
        own_ids = ((choices.own_id(label), label) for label in choices.split(answer))
        return self._of_values(field_id, tuple(label if own is None else own for own, label in own_ids))

    def _of_values(self, field_id: int, answer: tuple[int | str, ...]) -> str:
        if (field_id, answer) not in self._terms:
            names = self._form.fields[field_id].choices.values
            self._terms[field_id, answer] = " ".join(
                folded(value) if isinstance(value, str) else folded(names[value]) + _mark(field_id, value)
                for value in answer
            )
        return self._terms[field_id, answer]


def words_of(query: str) -> list[str]:
    return folded(query).split()[:_MOST_WORDS]


def contains(transaction: Transaction, search: sa.Column[str], part: str) -> sa.ColumnElement[bool]:
    if transaction.dialect.name != "sqlite":
        return sa.func.strpos(search, part) > 0
    literal = re.sub(r"[*?[]", r"[\g<0>]", part[:_LONGEST_WORD])
    return search.bool_op("GLOB")(f"*{literal}*")  # a third quicker than instr


def mentions(transaction: Transaction, word: str) -> sa.ColumnElement[bool]:
    """Return the test of whether a record has a word, in its answers or in one of its first five documents."""
    marks = sa.select(sa.func.substr(documents.c.search, 1, _MARK_LENGTH))
    in_documents = has_document_among(marks.where(contains(transaction, documents.c.search, word)))
    return contains(transaction, records.c.search, word) | in_documents


def has_document_among(marks: Collection[str] | sa.Select[Any]) -> sa.ColumnElement[bool]:
    return sa.or_(*((sa.func.substr(slot, 1, 1) == _DOCUMENT_SIGN) & slot.in_(marks) for slot in DOCUMENT_SLOTS))


def document_mark(digest: str) -> str:
    return _DOCUMENT_SIGN + digest.translate(_DIGEST_AS_CAPITALS)


def condition(transaction: Transaction, form_id: int, form: Form, selection: Selection) -> sa.ColumnElement[bool]:
    has = partial(contains, transaction, records.c.search)

    def has_value(pairs: Iterable[tuple[int, int]]) -> sa.ColumnElement[bool]:
        marks = [_mark(*pair) for pair in pairs]
        if len(marks) > _MOST_TESTS:
            return records.c.search.regexp_match("|".join(marks))
        return sa.or_(sa.false(), *map(has, marks))

    def has_word(word: str) -> sa.ColumnElement[bool]:
        as_stored = mentions(transaction, word) if form.document_fields else has(word)
        return as_stored | has_value(pair for pair, wording in worded.items() if word in wording)

    tests = [has_value(_with_former(form, *pair)) for pair in selection.values]
    if words := words_of(selection.words):
        worded = _worded_otherwise(form)
        number = re.fullmatch(r"#?([0-9]{1,9})", selection.words.strip())
        tests.append(sa.and_(*map(has_word, words)) | (records.c.id == int(number[1]) if number else sa.false()))
    if selection.author is not None:
        tests.append(records.c.author == selection.author)
    if selection.only_coded:
        tests.append(HAS_CODED)
    if selection.since is not None:
        tests.append(records.c.saved_at >= selection.since)
    state = [records.c.deleted == selection.deleted, records.c.arrival.in_(selection.arrivals)]
    state += reservations.published(transaction, form_id)
    indexed = sa.and_(records.c.form_id == form_id, records.c.id > selection.after_id, *state)
    if tests and transaction.dialect.name == "sqlite":
        # These tests read each row, which is quicker along the table than through the index. "+ 0" hides the index.
        return sa.and_(_within_span_of(indexed), records.c.form_id + 0 == form_id, *tests, *state)
    return sa.and_(indexed, *tests)


def _with_former(form: Form, field_id: int, value_id: int) -> list[tuple[int, int]]:
    choices = form.fields[field_id].choices
    former = [old for old in (*choices.merged, *choices.lapsed) if value_id in choices.resolved(choices.parts_of(old))]
    return [(field_id, own) for own in (value_id, *former)]


def _worded_otherwise(form: Form) -> dict[tuple[int, int], str]:
    """Return, by field id and value id, the words that people see where a record's `search` may have others."""
    worded = {}
    for field in form.fields:
        choices = field.choices
        for value_id in {*choices.code_list.labels, *choices.former_names.values(), *choices.merged}:
            shown = choices.merged.get(value_id, value_id)
            worded[field.id, value_id] = folded(f"{choices.values[shown]} {choices.label_of(shown)}")
    return worded


def _within_span_of(test: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """From the first record that passes it to the last."""
    first, last = (sa.select(end(records.c.id)).where(test).correlate(None) for end in (sa.func.min, sa.func.max))
    return records.c.id.between(first.scalar_subquery(), last.scalar_subquery())


def folded(text: str) -> str:
    key = search_key(text)
    return _UNSTORABLE.sub("", key if key.isascii() else key.translate(_PLAIN_QUOTES))


def _mark(field_id: int, value_id: int) -> str:
    return f"X{field_id}Y{value_id}Z".translate(_DIGITS_AS_CAPITALS)
