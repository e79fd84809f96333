"""Records that are probably the one being entered: with the same file, or nearly the same text or typed answers."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from taskorder.changes.content import Arrival
from taskorder.documents import likeness
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.spelling import search_key
from taskorder.store import cursors
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.documents import holders
from taskorder.workspace import Workspace
from taskorder.workspace.documents import texts
from taskorder.workspace.forms import StoredForm

_MOST_COMPARED = 12
_MOST_LISTED = 3
"""More records that are alike show a routine, and not a slip."""
_SEARCHED_WORDS = 4
_LONGEST_TYPED = 200
_SPELLED_ALIKE = 0.85


class Likeness(StrEnum):
    FILE = "file"
    TEXT = "text"
    ANSWERS = "answers"


class Duplicate(NamedTuple):
    record_id: int
    likeness: Likeness


def of(
    workspace: Workspace,
    form: StoredForm,
    answers: Mapping[int, Answer],
    own_id: int | None,
    *,
    queued_too: bool = False,
) -> list[Duplicate]:
    """List the saved records that these answers, by field id, may repeat. `own_id` is the record that they are of."""
    with workspace.reading() as transaction:
        answers = texts.in_answers(transaction, form.form, answers)
        ids = [record_id for record_id in _candidates(workspace, transaction, form, answers) if record_id != own_id]
        others = {
            record.id: texts.in_answers(transaction, form.form, record.content.current(form.form))
            for record in stored_records.with_ids(transaction, form.id, ids)
            if (queued_too or record.content.is_finished) and record.content.arrival is not Arrival.EXAMPLE
        }
    found = [Duplicate(at, how) for at, other in others.items() if (how := _likeness(form.form, answers, other))]
    same_files = [duplicate for duplicate in found if duplicate.likeness is Likeness.FILE]
    return found if len(found) <= _MOST_LISTED else same_files[:_MOST_LISTED]


def _candidates(
    workspace: Workspace, transaction: Transaction, form: StoredForm, answers: Mapping[int, Answer]
) -> list[int]:
    digests = []
    for field in form.form.document_fields:
        sketch = likeness.sketch(field.text_of(answers.get(field.id)))
        digests += [digest_in(answers.get(field.id)), *holders.documents_like(transaction, sketch, _MOST_COMPARED)]
    typed = [field.text_of(answers.get(field.id)) for field in form.form.fields if _is_compared(field)]
    count = sum(map(bool, typed))
    each_at_most = -(-_SEARCHED_WORDS // max(count, 1))
    words = [word for text in typed for word in likeness.telling_words(text, each_at_most)][: 2 * _SEARCHED_WORDS]
    by_document = holders.of_documents(transaction, form.id, set(filter(None, digests)), 2 * _MOST_COMPARED)
    by_words = workspace.cache.get(  # the review is prepared for each likely answer to the last field
        (holders.with_most_of, form.id),
        lambda: holders.with_most_of(transaction, form.id, words, _MOST_COMPARED),
        edition=(*words, *cursors.latest(transaction, form.id)),
    )
    return list(dict.fromkeys([*by_document, *by_words]))


def _is_compared(field: Field) -> bool:
    return field.is_typed and field.kind is not Kind.DOCUMENT


def _likeness(form: Form, ours: Mapping[int, Answer], theirs: Mapping[int, Answer]) -> Likeness | None:
    for field in form.document_fields:
        if (digest := digest_in(ours.get(field.id))) and digest == digest_in(theirs.get(field.id)):
            return Likeness.FILE
    pairs = [(field, field.text_of(ours.get(field.id)), field.text_of(theirs.get(field.id))) for field in form.fields]
    both = [(field, own, other) for field, own, other in pairs if field.is_typed and own.strip() and other.strip()]
    # Ids differ between any two records, so a second ticket about the same matter has its own.
    short = [pair for pair in both if pair[0].kind not in (Kind.DOCUMENT, Kind.ID) and len(pair[1]) <= _LONGEST_TYPED]
    agree = {field.id: _agree(field, own, other) for field, own, other in short}
    has_other_figures = any(field.is_ordered and not agree[field.id] for field, _, _ in short)
    if not has_other_figures and any(likeness.are_nearly_the_same(own, other) for _, own, other in both):
        return Likeness.TEXT
    are_all_short = len(short) == sum(map(_is_compared, (field for field, _, _ in both)))
    return Likeness.ANSWERS if are_all_short and len(agree) > 1 and all(agree.values()) else None


def _agree(field: Field, own: str, other: str) -> bool:
    """Dates, numbers and the digits in a text must be the same. Its letters may have a slip."""
    (has_no_size, size, _), (_, other_size, _) = field.sort_key(own), field.sort_key(other)
    if not has_no_size:
        return size == other_size
    own, other = (re.sub(r"[\W_]", "", search_key(text)) for text in (own, other))
    has_same_digits = re.findall(r"\d", own) == re.findall(r"\d", other)
    return has_same_digits and SequenceMatcher(None, own, other[: 2 * _LONGEST_TYPED]).ratio() >= _SPELLED_ALIKE
