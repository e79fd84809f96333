"""Every model by name: fitting one, and opening one that was saved. Trainers are slow to load, so they load late."""

from dataclasses import dataclass

from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.models.archive import Parts
from taskorder.models.default import DefaultModel
from taskorder.models.linear import LinearModel, fit_most_frequent
from taskorder.models.model import Model
from taskorder.runtime.arrays import Ints
from taskorder.runtime.progress import Progress, silent, stage

FEWEST_TO_HOLD_OUT_FROM = 20
"""With fewer records nothing can be tested, so the model is that of the values used most."""
MAX_HELD_OUT = 3_000


@dataclass(frozen=True, eq=False)
class Trial:
    """A model that did not learn from some of the records, so that it can be tried on them."""

    model: Model
    held_out: Ints
    """Their positions: a fifth of the records, the latest where there is a date."""


def fit(name: ModelName, records: Records, seed: int, progress: Progress = silent) -> Model:
    if name is ModelName.MOST_FREQUENT or len(records) < FEWEST_TO_HOLD_OUT_FROM:
        return fit_most_frequent(records)
    if name is ModelName.DEFAULT:
        return fit_with_trial(name, records, seed, progress)[0]
    from taskorder.models.linear_training import fit_svm, fit_text_only

    return (fit_svm if name is ModelName.SVM else fit_text_only)(records, seed, progress)


def fit_with_trial(
    name: ModelName, records: Records, seed: int, progress: Progress = silent
) -> tuple[Model, Trial | None]:
    if len(records) < FEWEST_TO_HOLD_OUT_FROM:
        return fit_most_frequent(records), None
    earlier, held_out = records.split_positions(min(len(records) // 5, MAX_HELD_OUT), seed)
    if name is not ModelName.DEFAULT:
        trial = Trial(fit(name, records.take(earlier), seed, stage(progress, 0, 0.45)), held_out)
        return fit(name, records, seed, stage(progress, 0.45, 1)), trial
    from taskorder.models.default_training import fit_default

    kept, tried = fit_default(records, earlier, held_out, seed, progress)
    return kept, Trial(tried, held_out)


def from_parts(parts: Parts) -> Model:
    return DefaultModel.from_parts(parts) if parts["kind"] == "default" else LinearModel.from_parts(parts)
