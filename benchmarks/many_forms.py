"""30 demo-sized forms in use at once, beside one alone: python -m benchmarks.many_forms [DEMO]      (Linux only)

Exits 1 if a suggestion takes half as long again with 30, or if the cache misjudges its memory by over a fifth.
"""

import os
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx2
import numpy as np

from taskorder.runtime.progress import silent
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored_models
from taskorder.store.models import FileRole
from taskorder.workspace import FORM_CACHE_BYTES, Workspace, forms, learning, models, records
from tests.support.server import Server

FORMS = 30
ROUNDS = 10
MOST_SLOWDOWN = 1.5
MOST_MISJUDGED = 0.2


def copy_with_model(workspace: Workspace, original: forms.StoredForm, name: str) -> None:
    """Without its records, which a suggestion does not load."""
    model_id = original.row.model_id or 0
    version = models.versions(workspace, original.id)[model_id]
    with workspace.writing() as transaction:
        files = {role: stored_models.content(transaction, model_id, role) or b"" for role in FileRole}
        form_id = stored_forms.add_hidden(transaction, original.form, original.row.reading)
        stored_forms.reveal(transaction, form_id, name)
        copied = stored_models.add(transaction, form_id, version, files)
        stored_forms.change(transaction, form_id, model_id=copied, field_order=original.order)


def estimated_bytes(home: Path, name: str) -> int:
    workspace = Workspace(home)
    models.current(workspace, forms.named(workspace, name))
    return workspace.form_cache.bytes_used


def resident_bytes(server: Server) -> int:
    pages = Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE")


def median_milliseconds(client: httpx2.Client, names: list[str], openings: list[dict[str, str]]) -> float:
    """Of a suggestion, with the forms taking turns."""
    seconds = []
    for name, values in zip(cycle(names), openings):
        start = time.perf_counter()
        client.post(f"/api/v1/forms/{name}/suggest", json={"values": values}).raise_for_status()
        seconds.append(time.perf_counter() - start)
    return 1000 * float(np.median(seconds))


def meets_targets(home: Path, demo: str) -> bool:
    workspace = Workspace(home)
    learning.train_form(workspace, silent, forms.named(workspace, demo).id)
    original = forms.named(workspace, demo)
    names = [f"copy {number}" for number in range(FORMS)]
    for name in names:
        copy_with_model(workspace, original, name)
    texts = islice(records.load(workspace, original.id, records.EVERY).texts(), FORMS)
    openings = [{original.form.evidence_fields[0].name: text} for text in texts]

    with Server(home) as server, httpx2.Client(base_url=server.url, timeout=120) as client:
        median_milliseconds(client, names[:1], openings)
        before = resident_bytes(server)
        median_milliseconds(client, names, openings)
        rounds = [
            [median_milliseconds(client, in_use, openings) for in_use in (names[:1], names)] for _ in range(ROUNDS)
        ]
        after = resident_bytes(server)
    alone, together = np.median(rounds, axis=0)
    real = (after - before) / (FORMS - 1)
    estimated = estimated_bytes(home, names[0])
    print(f"A suggestion: {alone:.1f} ms with one form in use, and {together:.1f} ms with {FORMS}.")
    print(f"A form with its model: {real / 1e6:.0f} MB, which the cache counts as {estimated / 1e6:.0f} MB.")
    print(f"The server: {after / 1e6:,.0f} MB. The bound on forms and models is {FORM_CACHE_BYTES / 1e6:,.0f} MB.")
    return bool(together < MOST_SLOWDOWN * alone and abs(estimated / real - 1) < MOST_MISJUDGED)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not meets_targets(Path(folder), sys.argv[1] if sys.argv[1:] else "birdstrikes"))
