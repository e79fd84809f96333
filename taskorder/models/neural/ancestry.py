"""Which codes lie below which, as a matrix over a form's columns."""

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.models.layout import Layout
from taskorder.runtime.arrays import Sparse


def ancestry_of(form: Form) -> Sparse | None:
    """(columns, columns) A row marks a code's ancestors, and a heading itself. None if no list has levels."""
    layout = Layout.of(form)
    pairs = [
        (start + value_id, start + above)
        for field, start in zip(form.choice_fields, layout.edges.tolist(), strict=False)
        for value_id, above in _pairs(field)
    ]
    if not pairs:
        return None
    return csr_array((np.ones(len(pairs), np.float32), np.array(pairs).T), shape=(layout.width, layout.width))


def _pairs(field: Field) -> list[tuple[int, int]]:
    described = field.choices.code_list
    below = [(value_id, above) for value_id in described.parents for above in described.ancestors(value_id)]
    return below + [(heading, heading) for heading in described.headings]
