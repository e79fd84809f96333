"""A queue in the form "repairs". The text gives away the system and the symptoms, and the part the crew."""

import uuid
from contextlib import ExitStack
from unittest.mock import patch

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, ChangesetState
from taskorder.runtime.progress import silent
from taskorder.suggesting.backlog import judging
from taskorder.suggesting.backlog.evidence import Evidence, Finding
from taskorder.tables.options import ReadOptions
from taskorder.workspace import importing, queue
from taskorder.workspace.backlog import coding, sampling
from taskorder.workspace.backlog.proposing import Proposer
from taskorder.workspace.changesets import listing
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Key
from tests.support.entering import CREW, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, save

WHOLLY_SURE = "pump leak found today,,Impeller,"
PARTLY_SURE = "pump leak found today,,,"


def enqueue(workspace, *rows):
    text = "report,system,part,crew\n" + "".join(f"{row}\n" for row in rows)
    importing.add_file(workspace, REPAIRS, importing.File("q.csv", text.encode()), ReadOptions(), queue=True)


def code(workspace, saves_unseen=False, form_id=REPAIRS, proposals=None, author="lead"):
    """A run whose sample is taken to vouch for every answer from 0.95 up. `proposals` can stand in for the model."""

    def vouch(form, basis, *_):
        return Evidence(
            basis=basis, sampled=0, confidence=0.95, findings=tuple(Finding(field_id=own.id) for own in form.fields)
        )

    def propose(_, waiting):
        return [proposals(record) for _, record in waiting]

    with ExitStack() as patches:
        patches.enter_context(patch.object(sampling, "_draw_from_the_rest"))
        patches.enter_context(patch.multiple(judging, judge=vouch, ladder=lambda *_: [0.5]))
        if proposals:
            patches.enter_context(patch.object(Proposer, "proposals", propose))
        runs = listing.newest(workspace, form_id, [Act.CODING], most=1)
        if not any(run.changeset.state is ChangesetState.APPLYING for run in runs):
            sampling.draw(workspace, silent, form_id, 0)
        return coding.code_queue(workspace, silent, form_id, author, saves_unseen)


def claim(workspace, name="ann"):
    return queue.claim(workspace, Key(REPAIRS, name, name)) and drafts.get(workspace, Key(REPAIRS, name))


def code_by_hand(tickets, record_id, answers, saves_unseen=False):
    """A coding run that is sure of these answers."""
    change = Change(record_id=record_id, answers=answers, finishes=saves_unseen)
    commit(tickets.workspace, Changeset(form_id=tickets.id, act=Act.CODING, author=None), [change])


def answer_blind(workspace, count, answers, name="ann"):
    """Take so many records from the queue, and save each with what `answers` makes of its text."""
    for _ in range(count):
        key = Key(REPAIRS, uuid.uuid4().hex, name)
        queue.claim(workspace, key)
        draft = drafts.get(workspace, key)
        save(workspace, answer(workspace, draft, answers(draft.answers[REPORT])))


def as_before(report):
    return {SYSTEM: ["Pump"], SYMPTOMS: ["leak"], CREW: ["Blue"]}
