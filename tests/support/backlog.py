"""A queue in the form "repairs". The text gives away the system and the symptoms, and the part the crew."""

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import importing, queue
from taskorder.workspace.backlog import coding
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Key
from tests.support.entering import REPAIRS

WHOLLY_SURE = "pump leak found today,,Impeller,"
PARTLY_SURE = "pump leak found today,,,"


def enqueue(workspace, *rows):
    text = "report,system,part,crew\n" + "".join(f"{row}\n" for row in rows)
    importing.add_file(workspace, REPAIRS, importing.File("q.csv", text.encode()), ReadOptions(), queue=True)


def code(workspace, saves_unseen=False):
    return coding.code_queue(workspace, silent, REPAIRS, "lead", saves_unseen)


def claim(workspace, name="ann"):
    return queue.claim(workspace, Key(REPAIRS, name, name)) and drafts.get(workspace, Key(REPAIRS, name))


def code_by_hand(tickets, record_id, answers, saves_unseen=False):
    """A coding run that is sure of these answers."""
    change = Change(record_id=record_id, answers=answers, finishes=saves_unseen)
    commit(tickets.workspace, Changeset(form_id=tickets.id, act=Act.CODING, author=None), [change])
