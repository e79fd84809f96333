"""What tells that two rows are the same record: a digest of the id or, for a row without one, of all its answers."""

import hashlib
from collections.abc import Sequence

from taskorder.forms.answers import Answer
from taskorder.forms.form import Form


def id_of(form: Form, answers: Sequence[Answer]) -> str:
    """Return a record's id as its source writes it, or a blank. Letter case counts, as it does in some trackers."""
    field = form.id_field
    answer = answers[field.id] if field and field.id < len(answers) else None
    return answer.strip() if isinstance(answer, str) else ""


def id_key(form_id: int, written: str) -> int:
    return _digest(form_id, written)


def key_of(form_id: int, form: Form, answers: Sequence[Answer], *, is_finished: bool = True) -> int | None:
    """An unfinished record without an id is like no other."""
    if written := id_of(form, answers):
        return id_key(form_id, written)
    if not is_finished:
        return None
    content = [
        (
            field.id,
            answer if isinstance(answer, str) else sorted(field.choices.ids_in(answer) or ()),
        )
        for field, answer in (
            (field, field.current(own)) for field, own in zip(form.fields, answers, strict=False) if own
        )
    ]
    return _digest(form_id, content)


def grounds(form: Form, count: int) -> object:
    """Return all that finding records depends on besides their answers. When it changes, they are indexed anew.

    count: how many fields to go by. One that was added later has no answers to find.
    """
    lists = [field.id for field in form.fields[:count] if field.is_choice]
    if form.id_field:
        return lists, form.id_field.id
    return lists, [(field.id, field.choices.merged) for field in form.fields if field.choices.merged]


def _digest(*content: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(content).encode(), digest_size=8).digest(), signed=True)
