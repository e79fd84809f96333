"""Telling which columns only look like lists, as people copy their values from each record's document."""

from collections import Counter
from itertools import islice

from taskorder.forms.field import Field
from taskorder.forms.records import Records, joined_text
from taskorder.forms.spelling import letters_of

_SAMPLE = 40
_LEAST_FOUND = 0.6
_LEAST_NOVELTY = 0.02
_FEWEST_LETTERS = 3
"""Fewer stand in any text by chance."""


def copied_columns(records: Records) -> tuple[str, ...]:
    """Return the names of the lists whose values stand in the documents, and keep being new, as suppliers do."""
    documents = records.form.document_fields
    if not documents:
        return ()
    texts = (
        joined_text(documents, cells) for cells in zip(*(records.columns[own.id] for own in documents), strict=True)
    )
    read = ((row, letters_of(text)) for row, text in enumerate(texts) if text.strip())
    sample = dict(islice(read, _SAMPLE))
    return tuple(field.name for field in records.form.choice_fields if _is_copied(records, field, sample))


def _is_copied(records: Records, field: Field, letters: dict[int, str]) -> bool:
    column = records.columns[field.id]
    counts = Counter(filter(None, column))
    new = sum(count == 1 for count in counts.values())
    if new < max(min(2, counts.total()), _LEAST_NOVELTY * counts.total()):
        return False
    keys = {row: letters_of("".join(field.show(column[row]) or ())) for row in letters if column[row]}
    found = sum(len(key) >= _FEWEST_LETTERS and key in letters[row] for row, key in keys.items())
    return found >= max(_LEAST_FOUND * len(keys), 1)
