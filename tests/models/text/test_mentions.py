import pytest

from taskorder.models.text.mentions import Mentions
from taskorder.models.text.words import Words

NAMES = ["Impeller", "Pump seal", "4012"]


@pytest.fixture
def mentioned(read):
    form = read([{"part": name} for name in NAMES], choices=["part"]).form
    mentions = Mentions.learn(form, Words.of(["pump stopped"] * 30 + ["seal worn"]))

    def shares(text):
        return dict(
            zip(form.field("part").choices.values, mentions.of_words(Words.of([text])).toarray()[0], strict=False)
        )

    return shares


def test_a_whole_name_counts_fully_with_any_ending(mentioned):
    assert mentioned("both IMPELLERS bent") == pytest.approx({"Impeller": 1, "Pump seal": 0, "4012": 0})


def test_the_rare_word_of_a_name_counts_most(mentioned):
    assert mentioned("seal")["Pump seal"] > 0.9 > 0.1 > mentioned("pump")["Pump seal"]


def test_a_code_is_not_mentioned_by_a_longer_one(mentioned):
    assert [mentioned(text)["4012"] for text in ("unit 4012", "unit 40125")] == pytest.approx([1, 0])
