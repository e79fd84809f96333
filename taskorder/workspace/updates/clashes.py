"""Settling the clashes between an answer that was given here and an imported one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from taskorder.forms.form import Field
from taskorder.forms.records import Answer
from taskorder.store import clashes as stored
from taskorder.store import keys
from taskorder.store import records as stored_records
from taskorder.store.clashes import Clash
from taskorder.store.records import SETTLED, RecordRow
from taskorder.workspace import Workspace, answers, forms
from taskorder.workspace.updates import merging

MOST_LISTED = 500


@dataclass(frozen=True)
class Dispute:
    clash: Clash
    record: RecordRow
    name: str
    """The record's id, as its source has it."""
    field: Field
    ours: Answer
    theirs: Answer


def unsettled(workspace: Workspace, form_id: int) -> list[Dispute]:
    """The first ones. Where a person has since given the imported answer, there is nothing to settle."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        found = stored.unsettled(transaction, form_id, MOST_LISTED)
        rows = stored_records.with_ids(transaction, form_id, {clash.record_id for clash in found})
    by_id = {row.id: row for row in rows}
    disputes = []
    for clash in found:
        record = by_id[clash.record_id]
        field = form.fields[clash.field_id]
        ours = answers.from_cells(form, record.cells)[field.id]
        theirs = answers.from_chosen(field, list(clash.theirs) if isinstance(clash.theirs, tuple) else clash.theirs)
        if not answers.same(ours, theirs):
            disputes.append(Dispute(clash, record, keys.id_of(form, record.cells), field, ours, theirs))
    return disputes


def settle(workspace: Workspace, form_id: int, seen: Sequence[Dispute], take_theirs: bool, author: str | None) -> int:
    """Gives how many were settled. One that has changed on either side since it was seen stays listed."""
    record_ids = {each.record.id for each in seen}
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        current = {row.id: row for row in stored_records.with_ids(transaction, form_id, record_ids)}
        standing = set(stored.of_records(transaction, form_id, record_ids))
        clashes = [each.clash for each in seen if each.clash in standing and current[each.record.id] == each.record]
        if not take_theirs:
            stored.replace_all(transaction, form_id, clashes, [replace(each, settled=True) for each in clashes])
            return len(clashes)
        update = merging.Update(ended=clashes)
        for record_id in {each.record_id for each in clashes}:
            own = [each for each in clashes if each.record_id == record_id]
            taken = {each.field_id: each.theirs for each in own}
            update.revisions.append((current[record_id], merging.with_answers(current[record_id], taken, SETTLED)))
        merging.store(transaction, form_id, form, update, author)
    return len(clashes)
