"""Telling which columns only look like lists, as people copy their values from each record's document or text."""

from collections import Counter
from collections.abc import Callable

from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.forms.spelling import letters_of

_SAMPLE = 20
_LEAST_FOUND, _LEAST_NOVELTY = 0.6, 0.02
_LEAST_FOUND_IN_TEXT, _LEAST_NOVELTY_IN_TEXT = 0.95, 0.1
"""A report often names its own category, so a typed text must show more than a document."""
_FEWEST_LETTERS = 3
"""Fewer stand in any text by chance."""


def copied_columns(records: Records, read: Callable[[str], str]) -> tuple[str, ...]:
    """Return the names of the lists whose values stand in the sources, and keep being new, as suppliers do.

    `read` gives the text of the document that a cell names. It is slow, so it is called only where it matters.
    """
    documents = records.form.document_fields
    found, novelty = (_LEAST_FOUND, _LEAST_NOVELTY) if documents else (_LEAST_FOUND_IN_TEXT, _LEAST_NOVELTY_IN_TEXT)
    lists = (field for field in records.form.choice_fields if documents or field.kind is Kind.SINGLE)
    growing = [field for field in lists if _keeps_being_new(records, field, novelty)]
    if not growing or not (documents or len(records) >= _SAMPLE):
        return ()
    sources = [records.columns[field.id] for field in documents or records.form.evidence_fields]
    rows = range(0, len(records), len(records) // _SAMPLE + 1)
    texts = {row: " ".join(read(own[row]) if documents else own[row] for own in sources if own[row]) for row in rows}
    letters = {row: letters_of(text) for row, text in texts.items() if text.strip()}
    return tuple(field.name for field in growing if _share_found(records, field, letters) >= found)


def _keeps_being_new(records: Records, field: Field, least_share: float) -> bool:
    counts = Counter(filter(None, records.columns[field.id]))
    return sum(count == 1 for count in counts.values()) >= max(min(2, counts.total()), least_share * counts.total(), 1)


def _share_found(records: Records, field: Field, letters: dict[int, str]) -> float:
    column = records.columns[field.id]
    keys = {row: letters_of("".join(field.show(column[row]) or ())) for row in letters if column[row]}
    return sum(len(key) >= _FEWEST_LETTERS and key in letters[row] for row, key in keys.items()) / max(len(keys), 1)
