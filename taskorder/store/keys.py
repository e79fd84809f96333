"""What tells that two rows are the same record: a digest of the id or, for a row without one, of all its cells."""

import hashlib
from collections.abc import Sequence

from taskorder.forms.form import Form
from taskorder.forms.records import Cell
from taskorder.store.drafts import Chosen


def id_of(form: Form, cells: Sequence[Cell | Chosen]) -> str:
    """Blank for none. Letter case counts, as it does in some trackers."""
    field = form.id_field
    cell = cells[field.id] if field and field.id < len(cells) else None
    return cell.strip() if isinstance(cell, str) else ""


def id_key(form_id: int, form: Form, cells: Sequence[Cell | Chosen]) -> int | None:
    written = id_of(form, cells)
    return _digest(form_id, written) if written else None


def key_of(form_id: int, form: Form, cells: Sequence[Cell]) -> int:
    if (key := id_key(form_id, form, cells)) is not None:
        return key
    content = [
        (field.id, cell if isinstance(cell, str) else sorted({field.merged.get(each, each) for each in cell}))
        for field, cell in zip(form.fields, cells, strict=False)
        if cell
    ]
    return _digest(form_id, content)


def grounds(form: Form) -> object:
    """All that keys depend on besides the cells. When it changes, the stored keys are out of date."""
    return form.id_field.id if form.id_field else [(field.id, field.merged) for field in form.fields if field.merged]


def _digest(*content: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(content).encode(), digest_size=8).digest(), signed=True)
