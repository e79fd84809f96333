"""Fitting the network that reads meaning, and weighing it against the one that reads spelling."""

import numpy as np

from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.models.calibration import Cases
from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.meaning import PROBE, MeaningReader
from taskorder.models.neural.learner import Hyperparameters
from taskorder.models.neural.network import Network
from taskorder.models.text import encoder
from taskorder.runtime.arrays import Floats, Sparse
from taskorder.runtime.progress import Progress, stage

MOST_RECORDS = 20_000
"""Only the latest are read for their meaning. Beyond so many, spelling has learned what meaning would add."""
MEANING_RECIPE = Hyperparameters(term_dropout=0.2, hidden_dropout=0.3, most_terms=2_000)
USUAL_WEIGHT = 0.6
_WEIGHTS = np.arange(10) / 10
_PULL_TO_USUAL = 20


def read_meaning(records: Records, further: Sparse, progress: Progress) -> tuple[MeaningReader, Inputs]:
    """A reader for the form's encoder, and what it makes of the training texts."""
    form = records.form
    texts = records.texts()
    name = form.settings.encoder
    values = int(Layout.of(form).sizes.sum())
    names_share = values / max(values + 3 * len(texts), 1)
    [probe] = encoder.encode(name, [PROBE])
    names, name_centres = read_names(form, stage(progress, 0, names_share))
    vectors = encoder.encode(name, texts, stage(progress, names_share, 1))
    centre = vectors.sum(axis=0) / np.float32(vectors.any(axis=1).sum() + 3)
    scale = float(np.clip(len(texts) ** 0.3 / 2.5, 1, 4))
    reader = MeaningReader(name, probe, centre, names, name_centres, scale)
    return reader, reader.inputs(reader.centred(vectors), further)


def read_names(form: Form, progress: Progress) -> tuple[Floats, Floats]:
    """Return what `MeaningReader` holds as `names` and as `name_centres`."""
    layout = Layout.of(form)
    described = [
        encoder.description(field, at) for field in form.choice_fields for at in range(len(field.choices.values))
    ]
    vectors = encoder.encode(form.settings.encoder, described, progress)
    names = np.zeros((layout.width, vectors.shape[1]), np.float32)
    names[layout.is_value] = vectors
    centres = (np.add.reduceat(names, layout.edges[:-1]) / layout.sizes.clip(1)[:, None]).astype(np.float32)
    names[layout.is_value] -= centres[layout.owner[layout.is_value]]
    return names, centres


def best_weight(network: Network, by_meaning: Floats, by_spelling: Floats, cases: Cases) -> float:
    """The share of meaning that makes the held-out truth likeliest. The probabilities are (cases, columns)."""
    layout = network.layout
    true = cases.truth.toarray() > 0
    counted = layout.answered(cases.truth)[:, layout.owner] & network.seen & (true | ~layout.single[layout.owner])
    meant, spelt = (np.where(true[counted], each[counted], 1 - each[counted]) for each in (by_meaning, by_spelling))

    def loss(weight: float) -> float:
        chances = (weight * meant + (1 - weight) * spelt).clip(1e-6)
        return float(_PULL_TO_USUAL * (weight - USUAL_WEIGHT) ** 2 - np.log(chances).sum() / cases.repeats)

    return float(min(_WEIGHTS, key=loss))
