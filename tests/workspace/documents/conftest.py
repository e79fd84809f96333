import pytest

from taskorder.workspace import learning
from tests.support import papers


@pytest.fixture
def bills(workspace, monkeypatch):
    """The id of an empty form with a document field. Nothing trains it."""
    monkeypatch.setattr(learning, "keep_up", lambda *_: None)
    return papers.make_form(workspace).id
