"""A damaged model falls back, and is rebuilt."""

import math
import random
from contextlib import closing

import numpy as np
import pytest

from taskorder.models import archive
from taskorder.runtime.progress import silent
from taskorder.store import models as stored
from taskorder.store import schema
from taskorder.store.models import FileRole
from taskorder.workspace import Workspace, forms, learning, models
from taskorder.workspace.analysis import preferences
from taskorder.workspace.cache import Cache

REPAIRS = 1
MODEL = 1


@pytest.fixture
def workspace(home):
    with closing(Workspace(home)) as opened:
        yield opened


def content_of(workspace, role):
    with workspace.reading() as transaction:
        return stored.content(transaction, MODEL, role)


def store(workspace, role, content):
    with workspace.writing() as transaction:
        transaction.execute(schema.model_files.update().filter_by(model_id=MODEL, role=role).values(content=content))
    workspace.form_cache = Cache(10**9)
    workspace.cache = Cache(10**9)


def with_bytes_damaged(content):
    """Mostly in the zip's directory, as a checksum guards the rest."""
    chance = random.Random(0)
    yield from ((f"cut to {length}", content[:length]) for length in (0, 30, len(content) // 2, len(content) - 1))
    directory = range(content.index(b"PK\x01\x02"), len(content))
    for at in [*directory[-22:], *chance.sample(directory, 30), *chance.sample(range(len(content)), 5)]:
        yield f"byte {at}", content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]


def with_parts_damaged(content):
    with archive.unpacked(content, "model") as parts:
        whole = dict(parts)
    for name, part in whole.items():
        yield f"{name} missing", archive.pack({other: whole[other] for other in whole if other != name})
        yield f"{name} as text", archive.pack(whole | {name: "text"})
        if isinstance(part, np.ndarray | list):
            yield f"{name} halved", archive.pack(whole | {name: part[: len(part) // 2]})
        if isinstance(part, np.ndarray) and part.dtype.kind == "f":
            yield f"{name} not a number", archive.pack(whole | {name: part * np.nan})


def suggests(workspace):
    assistant = models.current(workspace, forms.get(workspace, REPAIRS))
    entry = assistant.start({"report": "today the pump leaks again, and a valve is stuck"})
    probabilities = []
    while step := entry.next():
        probabilities += [each.probability for each in step.suggestions]
        entry.answer(step.field, step.suggestions[0].value)
    return all(map(math.isfinite, probabilities))


def replays(workspace):
    if not models.is_whole(workspace, MODEL):
        return True
    replayer = preferences.evidence(workspace, forms.get(workspace, REPAIRS)).replayer
    return replayer.replay(range(len(forms.get(workspace, REPAIRS).order))) is not None


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("damaged", [with_bytes_damaged, with_parts_damaged])
@pytest.mark.parametrize(("role", "works"), [(FileRole.MODEL, suggests), (FileRole.TRIAL, replays)])
def test_no_damage_reaches_a_request(workspace, damaged, role, works):
    failures = []
    for what, content in damaged(content_of(workspace, role)):
        store(workspace, role, content)
        try:
            assert works(workspace)
        except Exception as error:
            failures.append(f"{what}: {error!r}")
    assert failures == []


@pytest.mark.parametrize("role", FileRole)
def test_damage_starts_a_training_whose_model_takes_over(workspace, monkeypatch, role):
    monkeypatch.setattr(learning, "start", lambda _, form_id: learning.train_form(workspace, silent, form_id))
    assert learning.keep_up(workspace, REPAIRS) is None
    store(workspace, role, content_of(workspace, role)[:-1])
    learning.keep_up(workspace, REPAIRS)
    assert models.is_whole(workspace, forms.get(workspace, REPAIRS).row.model_id)


def test_a_training_that_cannot_start_does_not_fail_the_save_before_it(workspace, monkeypatch):
    def start(*_):
        raise OSError("Cannot allocate memory")

    monkeypatch.setattr(learning, "start", start)
    store(workspace, FileRole.MODEL, b"")
    assert learning.keep_up(workspace, REPAIRS) is None
