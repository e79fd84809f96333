from dataclasses import replace

import numpy as np
import pytest

from taskorder.assistant_state import AssistantState
from taskorder.forms import edits
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName, Settings, Ticking
from taskorder.models import registry
from taskorder.ordering import rules
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.scoring.replay import Replayer
from tests.support import samples


@pytest.fixture
def split(read):
    rows = samples.repairs(260)
    rows[-1] |= {"part": "Never seen before"}
    for row in rows[::7]:
        row["crew"] = "?"
    records = read(rows, missing=["?"])
    return records.take(np.arange(200)), records.take(np.arange(200, 260))


def edited(form):
    symptoms, part = form.field("symptoms"), form.field("part")
    form = edits.merge(form, symptoms.id, [symptoms.choices.value_id("heat")], symptoms.choices.value_id("smoke"))
    under = {part.choices.value_id("Stem"): frozenset([form.field("system").choices.value_id("Valve")])}
    return form.with_field(part.with_choices(retired=frozenset([0]), parent=form.field("system").id, under=under))


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (ModelName.DEFAULT, lambda form: form),
        (ModelName.SVM, lambda form: form),
        (ModelName.DEFAULT, lambda form: replace(form, settings=Settings(ticking=Ticking.BEST_F1))),
        (ModelName.DEFAULT, lambda form: replace(form, settings=Settings(addition_cost=1, deletion_cost=4))),
        (ModelName.DEFAULT, edited),
    ],
)
def test_replay_equals_filling_by_hand(split, model, change):
    fitted, form = registry.fit(model, split[0], seed=0), change(split[1].form)
    held_out, constraints = Records.from_rows(form, list(split[1].rows())), rules.constraints_of(form)
    orders = np.array([constraints.nearest(order) for order in np.random.default_rng(0).random((60, 4)).argsort(1)])
    by_hand = np.zeros((3, 60, 4))
    for number, (truth, order) in enumerate(zip(held_out.answers(), orders, strict=True)):
        assistant = AssistantState.of(form, fitted, rules.to_ids(form, order))
        for field, step in zip(order, samples.walk(assistant, {"report": truth["report"]}, truth), strict=True):
            if truth[step.field] is not None:
                true, ticked = set(truth[step.field]), set(step.preselected)
                by_hand[:, number, field] = len(true), len(true & ticked), len(ticked)
    replay = Replayer(fitted, held_out).replay(orders)
    assert np.array_equal([replay.true, replay.hits, replay.preselected], by_hand)
    assert (replay.true[-1, 1], replay.hits[-1, 1], replay.best_rank[-1, 1]) == (1, 0, np.inf)


def test_an_adaptive_replay_asks_what_an_entry_asks(split):
    (form, held_out), model = (split[1].form, split[1]), registry.fit(ModelName.DEFAULT, split[0], seed=0)
    adaptation, replayer = Adaptation(150, {field.id: 0.5 for field in form.choice_fields}), Replayer(model, held_out)
    assistant = AssistantState.of(form, model, rules.to_ids(form, range(4)), adaptation)
    orders = Walk(replayer.suggester, range(4), adaptation).orders(replayer)
    for truth, order in zip(held_out.answers(), orders, strict=True):
        asked = [step.field for step in samples.walk(assistant, {"report": truth["report"]}, truth, adaptive=True)]
        assert asked == [form.choice_fields[position].name for position in order]
    assert len({tuple(order) for order in orders}) > 1
