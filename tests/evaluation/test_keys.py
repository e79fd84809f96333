import pytest

from taskorder.evaluation.keys import Picker
from taskorder.forms.form import Field, Kind, Need

FRUIT = ("Apple", "Banana", "Cherry", "Date", "Elder", "Fig", "Grape", "Guava", "Kiwi", "Lime", "Éclair", "7up")


def keys(values, kind, ticked, answer, **settings):
    """The values are likeliest first. Without ticks it is the page without suggestions."""
    picker, ids = Picker(Field(0, "field", kind, values, **settings), range(len(values))), values.index
    if ticked is None:
        return " ".join(picker.unaided([*map(ids, answer)]))
    return " ".join(picker.aided(list(range(len(values))), [*map(ids, ticked)], [*map(ids, answer)]))


@pytest.mark.parametrize(
    ("values", "kind", "ticked", "answer", "expected"),
    [
        (FRUIT, Kind.SINGLE, ["Apple"], ["Apple"], "Enter"),
        (FRUIT, Kind.SINGLE, ["Apple"], ["Cherry"], "3"),
        (FRUIT, Kind.SINGLE, ["Apple"], [], "0"),
        (FRUIT, Kind.SINGLE, [], ["Grape"], "g Enter"),
        (FRUIT, Kind.SINGLE, [], ["Guava"], "g ArrowDown Enter"),
        (FRUIT, Kind.SINGLE, [], ["Éclair"], "e ArrowDown Enter"),
        (FRUIT, Kind.SINGLE, [], ["7up"], "/ 7 ArrowDown Enter"),
        (FRUIT, Kind.MULTI, ["Apple", "Banana"], ["Apple", "Date", "Lime"], "2 4 l Enter Enter"),
        (FRUIT, Kind.MULTI, FRUIT[:6], FRUIT[:5], "ArrowUp ArrowUp Enter Enter"),
        (FRUIT, Kind.SINGLE, None, [], "Enter"),
        (FRUIT, Kind.MULTI, None, ["Apple", "Lime"], "2 l Enter Enter"),
        (("1", "4", "2"), Kind.SINGLE, ["1"], ["2"], "2 Enter"),
        (("1", "4", "2"), Kind.SINGLE, ["1"], [], "ArrowUp Enter"),
    ],
)
def test_the_fewest_keys(values, kind, ticked, answer, expected):
    assert keys(values, kind, ticked, answer) == expected


def test_none_is_given_on_purpose_where_an_answer_is_required():
    assert keys(FRUIT, Kind.SINGLE, [], [], need=Need.REQUIRED_IF_APPLICABLE) == "0"
