"""Erasing records for good, as when the person in them asks for it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from taskorder.changes.change import Act
from taskorder.changes.changeset import Changeset, ChangesetState, Count
from taskorder.changes.record import Record
from taskorder.forms import edits
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.store import changesets, history, keys, tasks
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.documents import claims
from taskorder.store.upkeep import erasure
from taskorder.workspace import Workspace, forms, learning
from taskorder.workspace.changesets import values
from taskorder.workspace.records import DELETED

WHAT_IS_LEFT = (
    "The form is being retrained. Backups, exports, model files and the copy that an upgrade made beside the database "
    "are as they were: replace or delete them."
)
_SHORTEST_QUOTE = 3
_QUOTED_CHARACTERS = 30


def erase(workspace: Workspace, form_id: int, record_ids: Collection[int], author: str | None) -> None:
    """Erase records with all that was made of them. The form's models go too, as they hold words of its records."""
    record_ids = [*record_ids, *_withdrawn_copies(workspace, form_id, record_ids)]
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        records = [stored_records.get(transaction, form_id, record_id) for record_id in dict.fromkeys(record_ids)]
        answers = list(_all_ever_given(transaction, records))
        touching = changesets.with_ids(transaction, history.changeset_ids(transaction, records)).values()
        counts = Counter({Count.CHANGED: len(records)})
        begun = Changeset(
            form_id=form_id, act=Act.ERASURE, author=author, state=ChangesetState.APPLYING, listed=True, counts=counts
        )
        brought = _brought(form, answers, changesets.with_new_values(transaction, form_id))
        details = replace(begun.details, new_values=brought)
        begun = changesets.add(transaction, replace(begun, details=details))
        _drop_notes_that_quote(transaction, form, answers, touching)
        erasure.wipe(transaction, begun, records, tasks.of_records(transaction, record_ids).values())
    finish(workspace, form_id)


def finish(workspace: Workspace, form_id: int) -> None:
    """Do what follows the erasing of the records themselves, also for an erasure that was cut off."""
    with workspace.reading() as transaction:
        unfinished = [
            own
            for own in changesets.in_states(transaction, form_id, [ChangesetState.APPLYING])
            if own.act is Act.ERASURE
        ]
    for begun in unfinished:
        values.drop_unused(workspace, form_id, begun.details.new_values, _without_names, counts_deleted=True)
    with workspace.writing() as transaction:
        erasure.drop_what_was_learned(transaction, form_id)
        stored_forms.change(transaction, form_id, model_id=None, proposed_order=None)
    claims.sweep(workspace.database)
    workspace.database.scrub()
    with workspace.writing() as transaction:
        for begun in unfinished:
            changesets.update(transaction, replace(begun, state=ChangesetState.DONE))
    learning.keep_up(workspace, form_id)


def _withdrawn_copies(workspace: Workspace, form_id: int, record_ids: Collection[int]) -> list[int]:
    """Find what undone imports have left of the same records: those with their id, or with answers that they had."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form

        def mark(answers: Sequence[Answer]) -> object:
            shown = ((field.id, field.show(own)) for field, own in zip(form.fields, answers, strict=False) if own)
            return keys.id_of(form, answers) or repr(list(shown))

        versions = history.versions(transaction, stored_records.with_ids(transaction, form_id, record_ids))
        marks = {mark(version.content.answers) for own in versions for version in own}
        deleted = zip(*stored_records.all_answers(transaction, form_id, form, DELETED), strict=True)
        alike = stored_records.with_ids(transaction, form_id, [at for at, answers in deleted if mark(answers) in marks])
    return [record.id for record in alike if record.content.pending.is_withdrawn]


def _without_names(_: Transaction, form: Form, unused: values.ByField) -> Form:
    return edits.with_erased(form, unused)


def _all_ever_given(transaction: Transaction, records: Sequence[Record]) -> Iterator[tuple[int, Answer]]:
    """Yield each answer with its field's id, also those that a conflict held back."""
    for versions, log in zip(history.versions(transaction, records), history.logs(transaction, records), strict=True):
        for version in versions:
            yield from enumerate(version.content.answers)
        for logged in log.later:
            yield from logged.change.answers.items()


def _brought(
    form: Form, answers: Sequence[tuple[int, Answer]], bringing: Collection[Changeset]
) -> dict[int, frozenset[int]]:
    """Find the records' values that a file or a Save put on the lists. A lead's own values say nothing of them."""
    found = {}
    for field in form.fields:
        brought = field.choices.lapsed.union(*(own.details.new_values.get(field.id, ()) for own in bringing))
        used = (field.choices.ids_in(answer) or () for field_id, answer in answers if field_id == field.id)
        found[field.id] = brought & frozenset().union(*used)
    return {field_id: value_ids for field_id, value_ids in found.items() if value_ids}


def _drop_notes_that_quote(
    transaction: Transaction, form: Form, answers: Sequence[tuple[int, Answer]], touching: Collection[Changeset]
) -> None:
    shown = (form.fields[field_id].show(answer) or () for field_id, answer in answers)
    texts = {text.strip() for answer in shown for text in ([answer] if isinstance(answer, str) else answer)}
    quotes = {text[:_QUOTED_CHARACTERS] for text in texts if len(text) >= _SHORTEST_QUOTE}
    for changeset in touching:
        notes = tuple(note for note in changeset.details.notes if not any(quote in note for quote in quotes))
        if notes != changeset.details.notes:
            changesets.update(transaction, replace(changeset, details=replace(changeset.details, notes=notes)))
