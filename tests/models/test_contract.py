"""What every model must do."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import taskorder
from taskorder.forms.records import Opening
from taskorder.forms.settings import ModelName
from taskorder.models import archive, registry
from taskorder.models.linear_training import scut
from taskorder.scoring.metrics import score
from taskorder.scoring.replay import Replayer
from tests.support import samples

SYSTEM, PART, SYMPTOMS, CREW = range(4)


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    rows = samples.repairs(260)
    rows[-1] |= {"part": "Never seen"}
    records = taskorder.read_records(samples.write_csv(tmp_path_factory.mktemp("contract") / "repairs.csv", rows))
    return records.take(np.arange(200)), records.take(np.arange(200, 260))


@pytest.fixture(scope="module", params=list(ModelName))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, parts):
    return registry.fit(name, parts[0], seed=0)


def predictions(model, records):
    """(records, columns) Each field given the text and the fields before it."""
    layout, reading = model.layout, model.read(records.openings())
    known = (np.tile(np.arange(len(layout)) < field, (len(records), 1)) for field in range(len(layout)))
    return np.hstack([reading(layout.reveal(layout.encode(records), each))(at) for at, each in enumerate(known)])


def test_just_the_values_that_training_saw_have_a_chance(model, parts):
    found, layout = predictions(model, parts[1]), model.layout
    assert found.shape == (60, layout.width)
    assert ((found >= 0) & (found <= 1)).all()
    assert ((found > 0) == model.seen)[:, layout.is_value].all()
    assert not model.seen[layout.edges[PART] + parts[0].form.field("part").choices.value_id("Never seen")]


def test_a_record_gets_the_same_alone_as_among_others(model, parts):
    alone = predictions(model, parts[1].take(np.array([7])))
    assert alone[0] == pytest.approx(predictions(model, parts[1])[7], abs=1e-4)


def test_it_is_the_same_after_saving(model, parts):
    with archive.unpacked(archive.pack(model.to_parts()), "model") as saved:
        opened = registry.from_parts(saved)
    assert np.array_equal(predictions(opened, parts[1]), predictions(model, parts[1]))
    assert np.array_equal(opened.cutoffs, model.cutoffs)


def test_a_seed_repeats_even_beside_another_thread(name, model, parts):
    with ThreadPoolExecutor(2) as pool:
        again = list(pool.map(lambda _: registry.fit(name, parts[0], seed=0), range(2)))
    assert all(np.array_equal(predictions(each, parts[1]), predictions(model, parts[1])) for each in again)


@pytest.mark.parametrize("text", ["", "words it never met", "水泵 \0 " * 500])
def test_any_text_gives_probabilities(model, text):
    found = model.read([Opening(text)])(model.layout.encode_rows([[None] * 4]))(SYSTEM)
    assert np.isfinite(found).all()
    assert found.sum() > 0


def test_it_learns_from_what_it_may_see(name, model, parts):
    replay = Replayer(model, parts[1]).replay([PART, CREW, SYMPTOMS, SYSTEM])
    first_is_right = replay.best_rank == 1
    from_text = first_is_right[replay.true[:, SYMPTOMS] > 0, SYMPTOMS].mean()
    assert (from_text > 0.9) == (name is not ModelName.MOST_FREQUENT)
    assert (first_is_right[:, CREW].mean() > 0.9) == (name in (ModelName.DEFAULT, ModelName.SVM))
    assert score(replay) > (0 if name is ModelName.MOST_FREQUENT else 0.3)


def test_fields_that_are_constant_blank_or_unanswered_need_no_text(name, read):
    rows = [{"same": "x", "blank": "", "asked": "?" if at % 3 else "yes", "rare": f"v{at % 20}"} for at in range(30)]
    records = read(rows, choices=list(rows[0]), missing=["?"])
    replay = Replayer(registry.fit(name, records, seed=0), records).replay([0, 1, 2, 3])
    assert replay.hits.sum(axis=0)[:3].tolist() == [30, 0, 10]


def test_scut_finds_the_best_f1_and_keeps_hopeless_values_off():
    scores = np.array([0.9, 0.8, 0.4, 0.2, -0.5])
    assert scut(scores, np.array([True, False, True, False, False])) == pytest.approx(0.3)
    scores = np.linspace(1, -1, 50)
    assert not (scores > scut(scores, scores == -1)).any()
