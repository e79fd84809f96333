import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from taskorder import api


@pytest.fixture
def client_at(workspace):
    app = Starlette(routes=api.routes(), middleware=api.middleware())
    return lambda address: TestClient(app, "http://127.0.0.1:8501", client=(address, 1), follow_redirects=False)


@pytest.fixture
def client(client_at):
    return client_at("127.0.0.1")
