"""The demo forms that ship in data/."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from taskorder.documents.bundles import Zip
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.runtime.locations import bundled
from taskorder.runtime.progress import silent
from taskorder.tables.options import NO_ID, ReadOptions
from taskorder.workspace import Workspace
from taskorder.workspace.documents import attaching, reading


@dataclass(frozen=True)
class Demo:
    file: str
    options: ReadOptions
    about: str
    examples: int = 300
    """How many of its records are kept from training."""


DEMOS = {
    "debian": Demo(
        "debian.csv.gz",
        ReadOptions(text=("name", "summary"), separator="|"),
        "Demo: tag a software package, as Debian's maintainers do.",
    ),
    "birdstrikes": Demo(
        "birdstrikes.csv.gz",
        ReadOptions(text=("remarks",), separator="|"),
        "Demo: code a pilot's report of a bird strike, as the FAA does.",
    ),
    "made-up invoices": Demo(
        "invoices.zip",
        ReadOptions(text=("supplier", "address", "number"), documents=("invoice",), id=NO_ID, date="date"),
        "Demo: key in an invoice, as a bookkeeper would. The invoices and their firms are made up.",
        examples=40,
    ),
}


def read(workspace: Workspace, name: str) -> tuple[Records, frozenset[int]]:
    """A demo's records, and the positions of those kept from training: records whose text or file no other has."""
    from taskorder.tables.reading import read_content  # slow to load, and not needed to fill a record

    demo = DEMOS[name]
    content = files.read_bytes(bundled("data") / demo.file)
    records = read_content(content, demo.file, demo.options).records
    if records.form.document_fields:
        records = attaching.named_by(workspace, records, Zip(content, demo.file))
        reading.with_all_read(workspace, records, silent)
    sources = list(zip(*(records.columns[field.id] for field in records.form.evidence_fields), strict=True))
    uses = Counter(sources)
    unique = [position for position, source in enumerate(sources) if uses[source] == 1]
    examples = np.random.default_rng(0).choice(unique, demo.examples, replace=False)
    return replace(records, form=replace(records.form, name=name)), frozenset(examples.tolist())
