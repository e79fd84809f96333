"""A model of a form with a code list: trained on the used codes, and suggesting all of them."""

import pytest

import taskorder
from tests.support.samples import BODY_PARTS

HISTORY = "report,part\n" + "".join(f"struck by pipe {n},11\ntripped on stair {n},512\n" for n in range(20))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codes")
    (folder / "parts.csv").write_text(BODY_PARTS)

    def trained(history):
        (folder / "history.csv").write_text(history)
        codes = {"part": folder / "parts.csv"}
        return taskorder.train(taskorder.read_records(folder / "history.csv", text=["report"], codes=codes))

    return trained


@pytest.fixture(scope="module")
def coder(trained):
    return trained(HISTORY)


def chances(assistant, report):
    return {each.value: each.probability for each in assistant.start({"report": report}).next(k=None).suggestions}


def test_a_suggestion_has_its_code_and_its_label(coder):
    first = coder.start({"report": "tripped on a stair"}).next().suggestions[0]
    assert (first.value, first.label) == ("512", "Knee")


def test_an_unused_code_is_likelier_where_the_text_has_its_label(coder):
    assert chances(coder, "tripped, ankle")["52"] > 3 * chances(coder, "tripped")["52"]


def test_an_unused_code_is_likelier_beside_a_likely_relative(coder):
    after_a_fall = chances(coder, "tripped on a stair")
    after_a_blow = chances(coder, "struck by a pipe")
    assert (after_a_fall["511"] > after_a_fall["12"], after_a_blow["511"] > after_a_blow["12"]) == (True, False)


def test_a_form_without_records_suggests_by_label(trained):
    assert next(iter(chances(trained("report,part\n"), "twisted her ankle"))) == "52"


def test_a_model_file_suggests_the_same(coder, tmp_path):
    coder.save(tmp_path / "model")
    assert chances(taskorder.load(tmp_path / "model"), "tripped") == chances(coder, "tripped")
