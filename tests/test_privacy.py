"""What stays with its owner: files on this computer, and reports that a library would send."""

import gzip
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import huggingface_hub
import pytest

from taskorder.models.text import encoder
from taskorder.store.database import FILE_NAME, Database

FORMAT_1 = Path(__file__).with_name("released") / "format-1" / f"{FILE_NAME}.gz"
PINNED = "751bff37182d3f1213fa05d7196b954e230abad9"


def mode_of(path):
    return path.stat().st_mode & 0o777


def test_an_upgraded_database_is_private_with_its_logs_and_copies(tmp_path):
    for name in (FILE_NAME, f"{FILE_NAME}.format-0000"):
        (tmp_path / name).write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
        (tmp_path / name).chmod(0o644)
    with closing(Database.in_folder(tmp_path)) as database, database.writing():
        modes = {file.name.removeprefix(FILE_NAME): mode_of(file) for file in tmp_path.iterdir()}
    assert [modes[ending] for ending in ("", "-wal", "-shm", ".format-0000", ".format-0001")] == [0o600] * 5


@pytest.mark.parametrize("replaces", [False, True])
def test_a_model_file_is_private(assistant, tmp_path, replaces):
    if replaces:
        (tmp_path / "model").touch(0o644)
    assistant.save(tmp_path / "model")
    assert mode_of(tmp_path / "model") == 0o600


def test_telemetry_is_off_before_onnxruntime_loads():
    program = "import os, sys, taskorder; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip() == "1 False"


def test_the_default_encoder_is_fetched_at_its_pinned_revision(monkeypatch):
    asked = set()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, revision, **__: asked.add(revision) or __file__)
    encoder._ask_hub(encoder.DEFAULT_ENCODER, dry_run=False)
    assert asked == {PINNED}


@pytest.mark.parametrize(("cached", "used"), [(["a" * 40], "a" * 40), (["a" * 40, PINNED], PINNED)])
def test_a_cached_encoder_is_used_and_the_pinned_one_first(tmp_path, monkeypatch, cached, used):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / "models--Xenova--all-MiniLM-L6-v2"
    for revision in cached:
        (repository / "snapshots" / revision).mkdir(parents=True)
        (repository / "snapshots" / revision / "tokenizer.json").touch()
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    assert Path(encoder._local_file(encoder.DEFAULT_ENCODER, ["tokenizer.json"])).parent.name == used
