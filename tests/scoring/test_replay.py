import numpy as np
import pytest

import taskorder
from taskorder.models.network_training import fit_network
from taskorder.scoring.effort import preselect
from taskorder.scoring.replay import Replay, Replayer
from tests.support import samples


def test_a_value_is_preselected_above_one_third():
    probabilities = np.array([[0.5, 0.4, 0.1], [0.3, 0.3, 0.3]])
    assert preselect(probabilities, single=False).tolist() == [[True, True, False], [False] * 3]
    assert preselect(probabilities, single=True).tolist() == [[True, False, False], [False] * 3]


def test_utility_is_a_ratio_of_sums():
    replay = Replay(true=np.array([[3], [1]]), hits=np.array([[2], [0]]), preselected=np.array([[2], [1]]))
    assert replay.utility == pytest.approx(1 - (2 + 3) / 8)


def test_replay_equals_filling_by_hand(read):
    rows = samples.repairs(260)
    rows[-1] |= {"part": "Never seen before"}
    for row in rows[::7]:
        row["crew"] = "?"
    records = read(rows, missing=["?"])
    model, held_out = fit_network(records.take(np.arange(200)), seed=0), records.take(np.arange(200, 260))
    orders = np.random.default_rng(0).random((60, 4)).argsort(axis=1)
    by_hand = np.zeros((60, 4), int)
    for number, (truth, order) in enumerate(zip(held_out.answers(), orders, strict=True)):
        assistant = taskorder.Assistant(records.form, model, model.layout.field_ids[order])
        for field, step in zip(order, samples.walk(assistant, {"report": truth["report"]}, truth), strict=True):
            if truth[step.field] is not None:
                true, ticked = set(truth[step.field]), set(step.preselected)
                by_hand[number, field] = 2 * len(true - ticked) + len(ticked - true)
    assert Replayer(model, held_out).replay(orders).effort.tolist() == by_hand.tolist()
    assert by_hand[-1, 1] >= 2
