"""Every model by name: fitting one, and opening one that was saved. Trainers are slow to load, so they load late."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.models.archive import Parts
from taskorder.models.default import DefaultModel
from taskorder.models.linear import LinearModel
from taskorder.models.model import Model
from taskorder.runtime.arrays import Ints
from taskorder.runtime.progress import Progress, silent, stage

FEWEST_TO_HOLD_OUT_FROM = 20
"""With fewer records nothing can be tested, so a form keeps its own order."""
MAX_HELD_OUT = 3_000


@dataclass(frozen=True, eq=False)
class Trial:
    """A model that did not learn from some of the records, so that it can be tried on them."""

    model: Model
    held_out: Ints
    """Their positions: a fifth of the records, the latest where there is a date."""


@dataclass(frozen=True, eq=False)
class Fitting:
    """A training that has got as far as its trial model, which is what an order is learned from."""

    trial: Trial | None
    """None where the records are too few to hold any out."""
    finish: Callable[[Sequence[int], Progress], Model]
    """From the order that will be asked, as field ids, to the model to keep. It is called once."""


@dataclass(frozen=True)
class Backend:
    trainer: str
    """The function that fits the model, as "module:name". It takes the records, a seed and a progress callback."""
    makes_trial: bool = False
    """The function also takes the earlier and the held-out positions, and returns the trial model and `finish`."""
    young_trainer: str = "taskorder.models.linear:fit_most_frequent"
    """The function for a form with too few records to hold any out."""


BACKENDS = {
    ModelName.DEFAULT: Backend(
        "taskorder.models.default_training:fit_default",
        makes_trial=True,
        young_trainer="taskorder.models.default_training:fit_young",
    ),
    ModelName.SVM: Backend("taskorder.models.linear_training:fit_svm"),
    ModelName.TEXT_ONLY: Backend("taskorder.models.linear_training:fit_text_only"),
    ModelName.MOST_FREQUENT: Backend("taskorder.models.linear:fit_most_frequent"),
}
_LOADERS: dict[str, Callable[[Parts], Model]] = {"default": DefaultModel.from_parts, "linear": LinearModel.from_parts}


def fit(name: ModelName, records: Records, seed: int, progress: Progress = silent) -> Model:
    backend = _backend(name, records)
    records = records.applicable()
    if backend.makes_trial or len(records) < FEWEST_TO_HOLD_OUT_FROM:
        return begin(name, records, seed, stage(progress, 0, 0.6)).finish((), stage(progress, 0.6, 1))
    model: Model = resolve_name(backend.trainer)(records, seed, progress)
    return model


def begin(name: ModelName, records: Records, seed: int, progress: Progress = silent) -> Fitting:
    backend = _backend(name, records)
    records = records.applicable()
    if len(records) < FEWEST_TO_HOLD_OUT_FROM:
        return Fitting(None, lambda order, report: resolve_name(backend.young_trainer)(records, seed, report))
    earlier, held_out = records.split_positions(min(len(records) // 5, MAX_HELD_OUT), seed)
    if backend.makes_trial:
        tried, finish = resolve_name(backend.trainer)(records, seed, progress, earlier, held_out)
        return Fitting(Trial(tried, held_out), finish)
    tried = fit(name, records.take(earlier), seed, progress)
    return Fitting(Trial(tried, held_out), lambda order, report: fit(name, records, seed, report))


def _backend(name: ModelName, records: Records) -> Backend:
    """Return a model's backend. Without a list there is nothing for one to learn."""
    return BACKENDS[name if records.form.choice_fields else ModelName.MOST_FREQUENT]


def from_parts(parts: Parts) -> Model:
    return _LOADERS[parts["kind"]](parts)
