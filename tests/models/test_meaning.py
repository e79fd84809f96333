"""The sentence encoder, with the real model. The first run downloads it."""

import random
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from click.testing import CliRunner

import taskorder
from taskorder.cli import main
from taskorder.forms import edits
from taskorder.forms.records import Opening
from taskorder.models.text import encoder
from taskorder.models.text.encoder import DEFAULT_ENCODER
from taskorder.suggesting.explaining import telling_words
from tests.support import samples
from tests.support.observing import offers

WORDS = {"Animal": ["dog", "horse", "sheep", "rabbit"], "Vehicle": ["truck", "bus", "van", "scooter"]}


def sightings(count):
    rng = random.Random(0)
    kinds = rng.choices(list(WORDS), k=count)
    return [{"report": f"saw a {rng.choice(WORDS[kind])}", "kind": kind} for kind in kinds]


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    encoder.download(DEFAULT_ENCODER)


@pytest.fixture
def folder(tmp_path):
    revision = encoder._PINNED_REVISIONS[DEFAULT_ENCODER]
    snapshot = Path(huggingface_hub.try_to_load_from_cache(DEFAULT_ENCODER, "tokenizer.json", revision=revision)).parent
    return shutil.copytree(snapshot, tmp_path / "encoder")


@pytest.fixture
def offline(monkeypatch):
    asked = []

    def refuse(name, *_, **__):
        asked.append(name)
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return asked


def best(assistant, text):
    return assistant.start({"report": text}).suggest("kind").suggestions[0].value


@pytest.mark.parametrize("count", [0, 6, 60])
def test_words_that_training_never_met_are_understood(read, count):
    records = read(sightings(60), text=["report"]).take(np.arange(count))
    assistant = taskorder.train(records, encoder=DEFAULT_ENCODER)
    assert [best(assistant, f"saw a {word}") for word in ("giraffe", "limousine")] == ["Animal", "Vehicle"]
    assert assistant.notes == ()


def test_a_value_is_suggested_before_anyone_has_used_it(read):
    assistant = taskorder.train(read(sightings(60), text=["report"]), encoder=DEFAULT_ENCODER)
    form = assistant.state.form
    grown = assistant.state.adapted(form.with_field(edits.with_values(form.field("kind"), ["Fruit", "Furniture"])), [1])
    for text, value in (("apples and bananas", "Fruit"), ("a sofa and a wardrobe", "Furniture")):
        ranked = [each.value for each in grown.start({"report": text}).next().suggestions]
        assert ranked.index(value) < ranked.index(({"Fruit", "Furniture"} - {value}).pop())


def test_it_gets_little_weight_where_it_understands_nothing(read):
    """The encoder knows no Cherokee letter, so all these texts look the same to it."""
    words = {"Animal": "ᎩᏟ", "Vehicle": "ᏗᎦᏆ"}
    rows = [row | {"report": words[row["kind"]]} for row in sightings(200)]
    assistant = taskorder.train(read(rows, text=["report"]), encoder=DEFAULT_ENCODER)
    assert assistant.state.model.meaning.weight <= 0.2


def test_a_folder_serves_offline_and_travels_by_its_path(read, folder, offline, tmp_path):
    assistant = taskorder.train(read(samples.repairs(30), text=["report"]), encoder=folder)
    assistant.save(tmp_path / "model")
    assert offers(taskorder.load(tmp_path / "model")) == offers(assistant)
    assert (assistant.notes, offline) == ((), [])


def test_a_model_whose_encoder_is_gone_works_and_says_why(read, folder, offline, tmp_path):
    taskorder.train(read(sightings(30), text=["report"]), encoder=folder).save(tmp_path / "model")
    shutil.rmtree(folder)
    encoder._open.cache_clear()
    loaded = taskorder.load(tmp_path / "model")
    assert (best(loaded, "saw a dog"), offline) == ("Animal", [])
    assert "is not on this machine" in loaded.notes[0]


def test_training_offline_gives_the_plain_model_and_says_why(read, offline):
    records = read(samples.repairs(30), text=["report"])
    assistant = taskorder.train(records, encoder="someone/absent")
    assert offers(assistant) == offers(taskorder.train(records))
    assert '"someone/absent" is not on this machine' in assistant.notes[0]


def test_a_damaged_encoder_is_named(folder):
    (folder / "onnx/model_quantized.onnx").write_bytes(b"cut short")
    assert "is damaged" in encoder.problem_with(str(folder))


def test_any_text_has_a_vector():
    vectors = encoder.encode(DEFAULT_ENCODER, [" ", "水泵 \0 \ud800", "word " * 9000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([0, 1, 1])


def test_explaining_encodes_no_further_text(read):
    assistant = taskorder.train(read(sightings(30), text=["report"]), encoder=DEFAULT_ENCODER)
    assistant.start({"report": "Saw a dog, today!"})
    encoded = encoder._vector.cache_info().misses
    animal = assistant.state.form.field("kind").choices.value_id("Animal")
    assert "dog" in telling_words(assistant.state.suggester, Opening("Saw a dog, today!"), [None], 0, animal)
    assert encoder._vector.cache_info().misses == encoded


def test_the_command_takes_an_encoder_and_says_if_it_is_missing(repairs_file, tmp_path):
    empty = tmp_path / "empty"
    empty.mkdir()
    result = CliRunner().invoke(
        main, ["train", str(repairs_file), "-o", str(tmp_path / "model"), "--encoder", str(empty)]
    )
    assert (result.exit_code, "tokenizer.json" in result.stderr) == (0, True)
