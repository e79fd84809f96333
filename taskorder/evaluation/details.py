"""A closer look at a replay: where the effort goes, and how far the suggestions can be trusted."""

import numpy as np

from taskorder.evaluation.results import Confusion, FieldEffort, ProbabilityBand
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.scoring.metrics import Metric, by_field
from taskorder.scoring.replay import Replay

MOST_SUGGESTIONS = 9
_BANDS = 10
_CONFUSIONS = 10


def saved(replay: Replay) -> Floats:
    """(records,) The effort that is saved on each."""
    return np.asarray(by_field(replay, Metric.UTILITY)[0].sum(axis=1))


def unaided(replay: Replay) -> Floats:
    """(records,) The effort of each with nothing ticked."""
    return np.asarray(by_field(replay, Metric.UTILITY)[1].sum(axis=1))


def effort_by_field(replay: Replay, order: list[int]) -> list[FieldEffort]:
    form = replay.suggester.form
    addition, deletion = form.settings.addition_cost, form.settings.deletion_cost
    true, hits, ticks = (counts.mean(axis=0) for counts in (replay.true, replay.hits, replay.preselected))
    weights = [field.effort_weight for field in form.step_fields]
    efforts = (np.array([addition * true, addition * (true - hits), deletion * (ticks - hits)]) * weights).T
    asked = (field for field in order if form.step_fields[field].is_asked)
    return [FieldEffort(form.step_fields[field].id, *efforts[field].tolist()) for field in asked]


def effort_by_step(replay: Replay, orders: Ints) -> Floats:
    """(steps,) What is left to do at each, per record. `orders` is (records, fields)."""
    earned, possible = by_field(replay, Metric.UTILITY)
    is_asked = np.array([field.is_asked for field in replay.suggester.form.step_fields])
    left = np.take_along_axis(possible - earned, orders, axis=1)[is_asked[orders]]
    return np.asarray(left.reshape(len(orders), -1).mean(axis=0))


def hit_rates(replay: Replay) -> list[float]:
    """Of the answers that have a value, the share with a true one among the first k suggestions."""
    ranks = replay.best_rank[replay.true > 0]
    return [float((ranks <= k).mean()) for k in range(1, MOST_SUGGESTIONS + 1)]


def calibration(replay: Replay) -> list[ProbabilityBand]:
    stated, right = _first_suggestions(replay)
    bands = np.minimum(stated * _BANDS, _BANDS - 1).astype(int)
    members = (bands == band for band in np.unique(bands))
    return [ProbabilityBand(float(stated[each].mean()), float(right[each].mean()), int(each.sum())) for each in members]


def confusions(replay: Replay) -> list[Confusion]:
    """A value that was wrongly ticked, with one of the same field that was missed. Commonest first."""
    layout = replay.layout
    together = ((replay.ticked - replay.found).T @ (replay.truth - replay.found)).tocoo()
    ticked, true = together.coords
    in_lists = true < replay.suggester.layout.width  # typed answers have no ids to keep
    same_field = np.flatnonzero(in_lists & (layout.owner[ticked] == layout.owner[true]))
    commonest = same_field[np.lexsort((true[same_field], ticked[same_field], -together.data[same_field]))]

    def confusion(at: int) -> Confusion:
        field = layout.owner[true[at]]
        first = layout.edges[field]
        return Confusion(*map(int, (layout.field_ids[field], ticked[at] - first, true[at] - first, together.data[at])))

    return list(map(confusion, commonest[:_CONFUSIONS]))


def _first_suggestions(replay: Replay) -> tuple[Floats, Bools]:
    """Their probabilities, and whether they were right."""
    made = replay.answered & (replay.top >= 0)
    return replay.confidence[made], replay.best_rank[made] == 1
