import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, file_download

from taskorder import TaskorderError
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.settings import DEFAULT_ENCODER
from taskorder.models.text import encoder
from taskorder.runtime.progress import silent
from taskorder.workspace import Workspace, encoders, forms, importing, learning, models
from taskorder.workspace.updates import exchange


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def form_id(workspace):
    fields = (
        Field(0, "text", Kind.TEXT),
        Field(1, "animal", Kind.SINGLE, choices=Choices(values=("bird", "fish", "dog"))),
    )
    return importing.create_empty(workspace, Form("pets", fields)).id


def test_a_form_without_records_suggests_by_meaning_once_it_is_turned_on(workspace, form_id):
    assert encoders.is_proposed(workspace, forms.get(workspace, form_id))
    encoders.turn_on(workspace, form_id, DEFAULT_ENCODER)
    learning.train_form(workspace, silent, form_id)
    entry = models.current(workspace, forms.get(workspace, form_id)).start({"text": "a salmon swims upstream"})
    assert entry.next().suggestions[0].value == "fish"


def test_a_retraining_computes_only_the_new_records_vectors(workspace, form_id, monkeypatch):
    encoders.turn_on(workspace, form_id, DEFAULT_ENCODER)
    exchange.post(workspace, form_id, {"text": "an old puppy", "animal": "dog"}, None, None)
    learning.train_form(workspace, silent, form_id)
    exchange.post(workspace, form_id, {"text": "a new trout", "animal": "fish"}, None, None)
    models.current(workspace, forms.get(workspace, form_id))
    computed = []
    vector = encoder._vector
    monkeypatch.setattr(encoder, "_vector", lambda name, text: computed.append(text) or vector(name, text))
    learning.train_form(workspace, silent, form_id)
    assert {"an old puppy", "a new trout"} & set(computed) == {"a new trout"}


def test_an_encoder_that_does_not_work_leaves_the_form_as_it_was(workspace, form_id, tmp_path):
    with pytest.raises(TaskorderError, match="is no encoder"):
        encoders.turn_on(workspace, form_id, str(tmp_path))
    assert forms.get(workspace, form_id).form.settings.encoder == ""


def test_training_never_downloads_and_says_what_is_missing(workspace, form_id, monkeypatch):
    monkeypatch.setattr(encoder, "_ask_hub", lambda *_, **__: pytest.fail("The hub was asked."))
    forms.edit_settings(workspace, form_id, encoder="absent/encoder")
    learning.train_form(workspace, silent, form_id)
    assert "not on this machine" in encoders.problem(forms.get(workspace, form_id))
    assert learning.keep_up(workspace, form_id) is None


@pytest.fixture(params=["fails", "hangs"])
def broken_hub(request, monkeypatch, tmp_path):
    """The hub's own client talks to a server of ours, and waits less than it would."""
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            released.wait() if request.param == "hangs" else self.send_error(500)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hub = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", hub)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
        monkeypatch.setattr(file_download, "_ETAG_RETRY_TIMEOUT", 0.05)
        monkeypatch.setattr("time.sleep", lambda _: None)
        yield
        released.set()
        server.shutdown()


def test_a_download_that_fails_or_hangs_is_reported_and_changes_nothing(workspace, form_id, broken_hub):
    with pytest.raises(TaskorderError, match="could not be downloaded"):
        encoders.turn_on(workspace, form_id, "some/encoder")
    assert forms.get(workspace, form_id).form.settings.encoder == ""
