"""Idempotency keys: a request that is sent again stores nothing, and gets the first reply."""

import hashlib
import json
from collections.abc import Callable, Sequence

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.errors import ConflictError, TaskorderError
from taskorder.store import submissions
from taskorder.store.database import Transaction
from taskorder.store.submissions import Submission
from taskorder.workspace import Workspace
from taskorder.workspace.changesets.committing import Hooks, commit
from taskorder.workspace.changesets.deciding import Outcome


def commit_once(
    workspace: Workspace,
    changeset: Changeset,
    changes: Sequence[Change],
    reply_to: Callable[[Sequence[Outcome]], int],
    *,
    once_for: str | None,
    sent: object,
) -> int:
    """Commit the changes that were made of what was `sent`, unless their author has used the key `once_for`."""
    if once_for is None:
        return reply_to(commit(workspace, changeset, changes))
    form_id = changeset.form_id
    key = _digest([changeset.author, once_for] + [changeset.act] * (changeset.act is not Act.POST))
    digest = _digest(sent)

    def require_unused(transaction: Transaction, _: Sequence[Outcome]) -> None:
        if submissions.get(transaction, form_id, key):
            raise ConflictError("This Idempotency-Key was used for other values. Give each request its own key.")

    def note_use(transaction: Transaction, outcomes: Sequence[Outcome]) -> None:
        submissions.add(transaction, form_id, key, Submission(digest, reply_to(outcomes)))

    try:
        return reply_to(commit(workspace, changeset, changes, Hooks(require_unused, note_use)))
    except TaskorderError:  # a repeat is refused for its key, or sooner for its id
        with workspace.reading() as transaction:
            earlier = submissions.get(transaction, form_id, key)
            if earlier and earlier.digest == digest:
                return earlier.reply
            require_unused(transaction, ())
        raise


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
