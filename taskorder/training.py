"""From records to a model and its order."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from taskorder.errors import InputError, check_seed, not_found
from taskorder.forms.records import Records
from taskorder.forms.settings import DEFAULT_ENCODER, ModelName
from taskorder.models import registry
from taskorder.models.linear import fit_most_frequent
from taskorder.models.model import Model
from taskorder.models.registry import Trial
from taskorder.models.text import encoder
from taskorder.models.typed.training import fit_rankers
from taskorder.ordering import methods, rules, walk
from taskorder.ordering.preferences import Preferences, by_replay, usual_repeats
from taskorder.ordering.walk import Adaptation
from taskorder.runtime.progress import Progress, silent, stage
from taskorder.scoring.metrics import Metric, score
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.sureness import MOST_CHECKS


@dataclass(frozen=True, eq=False)
class Learned:
    model: Model
    order: list[int]
    """Field ids."""
    adaptation: Adaptation = field(default_factory=Adaptation)
    experience: Experience = field(default_factory=Experience)
    trial: Trial | None = None
    """None where the records are too few to hold any out. The two below then have nothing either."""
    preferences: dict[Metric, Preferences] = field(default_factory=dict)
    utility: float | None = None
    """Of the trial model on its held-out records."""


def learn(
    records: Records, seed: int, progress: Progress = silent, metrics: Collection[Metric] = (Metric.UTILITY,)
) -> Learned:
    """Fit a model on every record. A trial model leaves some out, and how it does on those decides the order."""
    form = records.form
    check_seed(seed)
    if sum(own.is_typed for own in form.fields) < 2:  # one to read, and one to suggest
        form.require_choices()
    records = records.applicable()
    constraints = rules.constraints_of(form)
    with threadpool_limits(1):
        rankers = fit_rankers(records, seed, stage(progress, 0, 0.05))
    if not any(own.is_asked for own in form.choice_fields):
        return Learned(fit_most_frequent(records), rules.mended(form, []), experience=Experience(rankers=rankers))
    model, trial = registry.fit_with_trial(form.settings.model, records, seed, stage(progress, 0.05, 0.8))
    if trial is None:
        return Learned(model, rules.mended(form, []), experience=Experience(rankers=rankers))
    with threadpool_limits(1):  # the products are small, and more threads only wait for each other
        replayer = Replayer(trial.model, records.take(trial.held_out))
        preferences = by_replay(replayer, metrics, usual_repeats(len(replayer)), seed, stage(progress, 0.8, 0.95))
        order = methods.solve(preferences[Metric.UTILITY], constraints).order
        adaptation = walk.learn(replayer, order)
        utility = score(replayer.replay(order))
        experience = Experience(replayer.checks(order)[-MOST_CHECKS:], rankers=rankers)
    return Learned(model, rules.to_ids(form, order), adaptation, experience, trial, preferences, utility)


def with_model(records: Records, name: str | None) -> Records:
    """The records under a form that asks for this model. None leaves the form's own choice."""
    if name is None:
        return records
    if name not in list(ModelName):
        raise not_found("model", name, ModelName)
    settings = replace(records.form.settings, model=ModelName(name))
    return replace(records, form=replace(records.form, settings=settings))


def with_encoder(records: Records, name: str | os.PathLike[str] | None) -> Records:
    """The records under a form that asks for this encoder. None leaves the form's own choice.

    To name an encoder here is to ask for its download. If that fails, training goes on without it.
    """
    if name is None:
        return records
    if not isinstance(name, str | os.PathLike):
        raise InputError(f'The encoder is a name such as "{DEFAULT_ENCODER}", or a folder. It was {name!r}.')
    settings = replace(records.form.settings, encoder=encoder.full_name(os.fspath(name)))
    if settings.encoder and settings.model is ModelName.DEFAULT:
        with suppress(encoder.EncoderError):  # `Assistant.notes` says that it is missing
            encoder.download(settings.encoder)
    return replace(records, form=replace(records.form, settings=settings))
