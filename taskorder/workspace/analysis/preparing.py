"""Making the analyst's results while nobody needs the computer, so that their pages open at once."""

import time
from contextlib import suppress
from datetime import timedelta

from taskorder.errors import TaskorderError
from taskorder.store import cursors
from taskorder.store.cursors import Cursor
from taskorder.store.schema import now
from taskorder.team.job import State
from taskorder.workspace import Workspace, forms, learning, models
from taskorder.workspace.analysis import effort, kept, multilabel, preferences
from taskorder.workspace.analysis.kept import Analysis, AnalysisState
from taskorder.workspace.forms import StoredForm

QUIET_SECONDS = 20
_STANDS_FOR = timedelta(hours=1)


class Preparer:
    """Starts one job at a time, at the lowest priority, and only if no record has changed since it last looked."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._seen: dict[int, Cursor] = {}

    def look(self) -> Analysis | None:
        """Returns the analysis that it started, if any."""
        workspace = self._workspace
        every = forms.every(workspace)
        before = self._seen
        with workspace.reading() as transaction:
            self._seen = {form.id: cursors.latest(transaction, form.id) for form in every}
        if self._seen != before or any(self._is_training(form) for form in every):
            return None
        analyses = [each for form in every if form.row.model_id for each in self._analyses(form)]
        runs = (kept.find_run(workspace, each) for each in analyses)
        if any(run and run.state is State.RUNNING for run in runs):
            return None
        due = next((each for each in analyses if _is_due(kept.find(workspace, each))), None)
        if due:
            kept.start(workspace, due, awaited=False)
        return due

    def _is_training(self, form: StoredForm) -> bool:
        job = learning.job_of(self._workspace, form.id)
        return job is not None and job.state is State.RUNNING

    def _analyses(self, form: StoredForm) -> list[Analysis]:
        if not any(field.is_asked for field in form.form.choice_fields):
            return [effort.saving(form.id)]
        labels = multilabel.usual_labels(self._workspace, form)
        return [effort.saving(form.id), multilabel.experiment(form.id, labels, quick=True)]


def keep_preparing(workspace: Workspace) -> None:
    """For a thread of the server's. It never returns."""
    with suppress(TaskorderError):
        _open_first_form(workspace)
    preparer = Preparer(workspace)
    while True:
        time.sleep(QUIET_SECONDS)
        with suppress(TaskorderError, OSError):  # the database may be away, or there may be no room for a process
            preparer.look()


def _open_first_form(workspace: Workspace) -> None:
    """Load what the Preferences and Order pages need of the form that most visitors will meet first."""
    trained = [form for form in forms.every(workspace) if form.row.model_id]
    if first := min(trained, key=lambda form: form.is_demo, default=None):
        models.is_whole(workspace, first.row.model_id)
        preferences.evidence(workspace, first)


def _is_due(standing: AnalysisState) -> bool:
    is_old = standing.made_at is not None and now() - standing.made_at > _STANDS_FOR
    return standing.is_untried or (is_old and bool(standing.changed) and not standing.failure)
