"""A lead's ruling on the differences between two people's answers. The form learns from it as from any correction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from taskorder.changes.blind_checks import Pair, Recheck
from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.errors import ConflictError, InputError
from taskorder.forms.answers import Answer
from taskorder.forms.conformity import note_on_misfit
from taskorder.forms.dependent_lists import misfits
from taskorder.forms.form import Form
from taskorder.store import changesets
from taskorder.store import records as stored_records
from taskorder.store.checks import rechecks
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms, identity, learning
from taskorder.workspace.changesets.committing import Hooks, commit
from taskorder.workspace.changesets.deciding import Outcome
from taskorder.workspace.documents import texts


@dataclass(frozen=True)
class Disagreement:
    """One record that two people answered differently."""

    recheck: Recheck
    standing: tuple[Answer, ...]
    """The record's answers now, with its documents' text."""

    @property
    def differences(self) -> list[Pair]:
        return [pair for pair in self.recheck.pairs if pair.is_a_difference]


def count(workspace: Workspace, form_id: int) -> int:
    with workspace.reading() as transaction:
        return rechecks.count_unsettled(transaction, form_id)


def unsettled(workspace: Workspace, form_id: int, most: int) -> list[Disagreement]:
    """List the oldest ones."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        found = rechecks.unsettled(transaction, form_id, most)
        records = (stored_records.get(transaction, form_id, recheck.record_id) for recheck in found)
        rows = [texts.in_row(transaction, form, tuple(record.content.current(form).values())) for record in records]
    return list(map(Disagreement, found, rows))


def settle(
    workspace: Workspace, form_id: int, seen: Disagreement, chosen: Mapping[int, Answer], author: str | None
) -> None:
    """Store an answer for each difference. It is refused if one of those fields has changed since it was seen."""

    def note_the_ruling(transaction: Transaction, outcomes: Sequence[Outcome]) -> None:
        changeset_id = changesets.latest_id(transaction, form_id, Act.RULING) if outcomes[0].is_stored else None
        if not rechecks.rule(transaction, seen.recheck.id, chosen, changeset_id):
            raise ConflictError(f"Someone else has just settled record {seen.recheck.record_id}.")

    _refuse_a_new_misfit(forms.get(workspace, form_id).form, seen, chosen)
    identity.ensure_indexed(workspace, form_id)
    change = Change(
        record_id=seen.recheck.record_id, answers=dict(chosen), seen={at: seen.standing[at] for at in chosen}
    )
    commit(workspace, Changeset(form_id=form_id, act=Act.RULING, author=author), [change], Hooks(after=note_the_ruling))
    learning.keep_up(workspace, form_id)


def _refuse_a_new_misfit(form: Form, seen: Disagreement, chosen: Mapping[int, Answer]) -> None:
    """One person's answer to a list may not go with the other's answer to its parent."""
    first = dict(enumerate(seen.standing))
    second = first | {pair.field_id: pair.second for pair in seen.recheck.pairs}
    settled = first | dict(chosen)
    for child in form.choice_fields:
        given = ((own[child.id], own[child.choices.parent or 0]) for own in (first, second))
        if child.id in chosen and (settled[child.id], settled[child.choices.parent or 0]) not in given:
            for value_id in misfits(form, child, settled):
                raise InputError(f"{note_on_misfit(form, child, value_id)} Pick answers that go together.")
