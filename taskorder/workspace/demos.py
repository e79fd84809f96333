"""The demo forms that ship in data/."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from taskorder.forms.records import Records
from taskorder.runtime.locations import bundled


@dataclass(frozen=True)
class Demo:
    text: tuple[str, ...]
    about: str


DEMOS = {
    "debian": Demo(("name", "summary"), "Demo: tag a software package, as Debian's maintainers do."),
    "birdstrikes": Demo(("remarks",), "Demo: code a pilot's report of a bird strike, as the FAA does."),
}
EXAMPLES = 300


def read(name: str) -> tuple[Records, frozenset[int]]:
    """A demo's records, and the positions of those kept from training: records whose text no other has."""
    from taskorder.tables.reading import read_records  # slow to load, and not needed to fill a record

    records = read_records(bundled("data") / f"{name}.csv.gz", text=DEMOS[name].text, separator="|")
    texts = records.texts()
    uses = Counter(texts)
    unique = [position for position, text in enumerate(texts) if uses[text] == 1]
    return records, frozenset(np.random.default_rng(0).choice(unique, EXAMPLES, replace=False).tolist())
