"""From records to a model and its order."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from taskorder.errors import InputError, check_seed, not_found
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.forms.settings import DEFAULT_ENCODER, ModelName
from taskorder.models import registry
from taskorder.models.model import Model
from taskorder.models.registry import Trial
from taskorder.models.text import encoder
from taskorder.models.typed.ranker import Rankers
from taskorder.models.typed.training import fit_rankers
from taskorder.ordering import methods, rules, walk
from taskorder.ordering.preferences import Preferences, by_replay, usual_repeats
from taskorder.ordering.walk import Adaptation
from taskorder.runtime.progress import Progress, silent, stage
from taskorder.scoring.metrics import Metric, score
from taskorder.scoring.replay import Replayer
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.sureness import MOST_CHECKS

NOTHING_TO_SUGGEST = (
    "No field has suggestions yet. A typed field gets them once some records show that its answers stand in the text "
    "or the document, or come again."
)
MOST_TYPED_REPLAYED = 250
"""Typed steps are slow to rank, so orders are tried on them in only so many of the held-out records."""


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
    trial_rankers: Rankers = field(default_factory=Rankers)
    """Those that did not learn from the held-out records."""

    def with_steps(self, form: Form) -> Form:
        """Return the form with the typed fields in its order that were found worth suggesting."""
        return rules.with_typed_steps(form, self.experience.rankers.by_field)


def learn(
    records: Records,
    seed: int,
    progress: Progress = silent,
    metrics: Collection[Metric] = (Metric.UTILITY,),
    order_in_use: Sequence[int] | None = None,
) -> Learned:
    """Fit a model on every record. A trial model leaves some out, and how it does on those decides the order.

    The model practises that order, or else `order_in_use`: the field ids of one that people are going to keep.
    """
    check_seed(seed)
    records.form.require_something_to_suggest()
    rules.constraints_of(records.form)  # contradictory rules are refused before the work
    records = records.applicable()
    typed_share = 0.1 if records.form.choice_fields else 0.4
    with threadpool_limits(1):
        rankers = fit_rankers(records, seed, stage(progress, 0, typed_share))
    form = rules.with_typed_steps(records.form, rankers.by_field)
    fitting = registry.begin(form.settings.model, records, seed, stage(progress, typed_share, 0.6 - typed_share / 4))
    trial = fitting.trial
    finishing = stage(progress, 0.8 if trial else typed_share, 1)
    if trial is None:
        return Learned(fitting.finish((), finishing), rules.mended(form, []), experience=Experience(rankers=rankers))
    if not form.step_fields:
        model = fitting.finish((), finishing)
        return Learned(model, [], experience=Experience(rankers=rankers), trial=trial, utility=0.0)
    with threadpool_limits(1):  # the products are small, and more threads only wait for each other
        trial_rankers = rankers
        if rankers.by_field:
            earlier = records.take(np.setdiff1d(np.arange(len(records)), trial.held_out))
            trial_rankers = fit_rankers(earlier, seed, stage(progress, 0.6 - typed_share / 4, 0.6))
        held_out = replace(records.take(trial.held_out), form=form)
        replayer = Replayer(trial.model, held_out, trial_rankers, MOST_TYPED_REPLAYED)
        preferences = by_replay(replayer, metrics, usual_repeats(len(replayer)), seed, stage(progress, 0.6, 0.75))
        order = _order_by(form, preferences[Metric.UTILITY])
        adaptation = walk.learn(replayer, order)
        utility = score(replayer.replay(order))
        experience = Experience(replayer.checks(order)[-MOST_CHECKS:], rankers=rankers)
    order = rules.to_ids(form, order)
    model = fitting.finish(order_in_use or order, finishing)
    return Learned(model, order, adaptation, experience, trial, preferences, utility, trial_rankers)


def _order_by(form: Form, preferences: Preferences) -> list[int]:
    """Return the solver's order. Typed fields keep the form's, which people expect, unless a preference stands out."""
    order = methods.solve(preferences, rules.constraints_of(form)).order
    lists = len(form.choice_fields)
    if lists == len(order) or preferences.stands_out[lists:, lists:].any():
        return order
    return rules.to_positions(form, rules.mended(form, rules.to_ids(form, [at for at in order if at < lists])))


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
