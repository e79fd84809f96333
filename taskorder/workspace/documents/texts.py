"""Giving stored answers their documents' text, so that a model can read them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from taskorder.forms.answers import Answer, Document
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.records import Records, as_column
from taskorder.store.database import Transaction
from taskorder.store.documents import files


def in_records(transaction: Transaction, records: Records) -> Records:
    columns = list(records.columns)
    for field in records.form.document_fields:
        columns[field.id] = as_column(_with_texts(transaction, columns[field.id].tolist()))
    return replace(records, columns=tuple(columns)) if records.form.document_fields else records


def in_answers(transaction: Transaction, form: Form, answers: Mapping[int, Answer]) -> dict[int, Answer]:
    """`answers` go by field id."""
    ids = [field.id for field in form.document_fields if field.id in answers]
    return {**answers, **dict(zip(ids, _with_texts(transaction, [answers[at] for at in ids]), strict=True))}


def in_row(transaction: Transaction, form: Form, row: Sequence[Answer]) -> tuple[Answer, ...]:
    return tuple(in_answers(transaction, form, dict(enumerate(row))).values() if form.document_fields else row)


def without_text(records: Records) -> dict[int, list[str]]:
    """Return, by a record's position, its answers that name a document whose text they lack."""
    found = defaultdict(list)
    for field in records.form.document_fields:
        for position, answer in enumerate(records.columns[field.id]):
            if answer and not field.text_of(answer):
                found[position].append(answer)
    return found


def _with_texts(transaction: Transaction, answers: Sequence[Answer]) -> list[Answer]:
    """An answer whose document is unread or missing stays as it is."""
    digests = list(map(digest_in, answers))
    texts = files.texts(transaction, set(filter(None, digests)))
    pairs = zip(answers, digests, strict=True)
    return [Document(str(answer), texts[digest]) if digest in texts else answer for answer, digest in pairs]
