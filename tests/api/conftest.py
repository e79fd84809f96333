import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from taskorder import api
from taskorder.api.site import Site


@pytest.fixture
def client_at(workspace, monkeypatch):
    monkeypatch.setenv("TASKORDER_HOSTS", "forms.example")
    app = Starlette(routes=api.routes(), middleware=api.middleware(Site.of(workspace)))
    return lambda address: TestClient(app, "http://127.0.0.1:8501", client=(address, 1), follow_redirects=False)


@pytest.fixture
def client(client_at):
    return client_at("127.0.0.1")
