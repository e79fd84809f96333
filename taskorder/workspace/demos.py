"""The demo forms that ship in data/."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from taskorder.documents.bundles import Zip
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.runtime.locations import bundled
from taskorder.tables.options import NO_ID, ReadOptions
from taskorder.workspace import Workspace
from taskorder.workspace.documents import attaching


@dataclass(frozen=True)
class Demo:
    file: str
    options: ReadOptions
    about: str
    wording: dict[str, tuple[str, str]]
    """By field name, a label and a line of help."""
    examples: int = 300
    """How many of its records are kept from training."""


DEMOS = {
    "made-up invoices": Demo(
        "invoices.zip",
        ReadOptions(text=("supplier", "address", "number"), documents=("invoice",), id=NO_ID, date="date"),
        "Give this form an invoice, and it suggests every answer from what it has learned of 100 made-up ones.",
        {
            "invoice": ("Invoice", "The document that you are keying in."),
            "supplier": ("Supplier", "The firm that sent the invoice."),
            "address": ("Supplier's address", "Its street and town."),
            "number": ("Invoice number", "The supplier's own number for this invoice."),
            "date": ("Invoice date", "The day on which it was written."),
            "due": ("Pay by", "The last day for paying it."),
            "total": ("Total", "The amount to pay, with tax."),
            "account": ("Kind of expense", "What the money was spent on."),
        },
        examples=40,
    ),
    "birdstrikes": Demo(
        "birdstrikes.csv.gz",
        ReadOptions(text=("remarks",), separator="|"),
        "Give this form a pilot's report of hitting a bird, and it suggests every answer from 16,000 real ones.",
        {
            "date": ("Date", "The day on which it happened."),
            "remarks": ("Report", "What happened, in the words of whoever reported it."),
            "operator": ("Airline", "Who was flying the aircraft."),
            "aircraft_type": ("Aircraft", "Its make and model."),
            "aircraft_mass": ("Aircraft's weight", "The class that it is in."),
            "engines": ("Engines", "How many the aircraft has."),
            "phase_of_flight": ("Part of the flight", "What the aircraft was doing at the time."),
            "time_of_day": ("Time of day", "How light it was."),
            "sky": ("Sky", "How cloudy it was."),
            "state": ("State", "Where in the United States it happened."),
            "species": ("Animal", "The kind of bird or other animal that was hit."),
            "birds_seen": ("How many were seen", "The animals that the pilot saw."),
            "birds_struck": ("How many were hit", "The animals that the aircraft hit."),
            "effect_on_flight": ("Effect on the flight", "What the pilot had to do about it."),
        },
    ),
    "debian": Demo(
        "debian.csv.gz",
        ReadOptions(text=("name", "summary"), separator="|"),
        "Describe a piece of software, and this form suggests its tags from 8,000 that Debian's maintainers tagged.",
        {
            "name": ("Package name", "The short name by which the software is installed."),
            "summary": ("Summary", "One line on what it does."),
            "section": ("Category", "The shelf of Debian's archive that it belongs on."),
            "role": ("Kind of package", "Such as a program, a library or documentation."),
            "interface": ("How it is used", "Such as on the command line, in a window or on the web."),
            "implemented-in": ("Programming language", "What it is written in."),
            "uitoolkit": ("Toolkit for its screens", "The library that draws its windows or menus, if any."),
            "use": ("Purpose", "What people do with it."),
            "works-with": ("Works with", "The kind of data that it handles."),
            "scope": ("Size of the job", "A small utility, a whole application or a suite."),
            "devel": ("Use for programmers", "How it helps to make other software, if at all."),
            "x11": ("Part in a desktop", "Its role in a graphical desktop, if any."),
            "suite": ("Larger project", "The family of programs that it belongs to, if any."),
        },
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
    sources = list(zip(*(records.columns[field.id] for field in records.form.evidence_fields), strict=True))
    uses = Counter(sources)
    unique = [position for position, source in enumerate(sources) if uses[source] == 1]
    examples = np.random.default_rng(0).choice(unique, demo.examples, replace=False)
    worded = ((field, *demo.wording[field.name]) for field in records.form.fields)
    fields = tuple(replace(field, label=label, help=help_text) for field, label, help_text in worded)
    return replace(records, form=replace(records.form, name=name, fields=fields)), frozenset(examples.tolist())
