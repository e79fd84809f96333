import pytest

from taskorder.evaluation.keys import typed_keys

SUGGESTED = ["Alder", "Birch", "Cedar", "Damson", "Elder", "Foxglove"]
EARLIER = ["Birch", "Beech hedge", "Blackthorn", "Gorse"]
DOWN = "ArrowDown"


@pytest.mark.parametrize(
    ("answer", "is_preselected", "keys"),
    [
        ("Alder", True, []),
        ("ALDER", True, []),
        ("Alder", False, [DOWN]),
        ("Cedar", True, [DOWN, DOWN]),
        ("Elder", True, ["E", DOWN]),
        ("Foxglove", True, [*"Foxglove"]),
        ("gorse", True, ["g", DOWN]),
        ("Blackthorn", True, ["B", "l", DOWN]),
        ("", True, ["Delete"]),
        ("", False, []),
    ],
)
def test_the_fewest_keys_before_enter(answer, is_preselected, keys):
    found = typed_keys(SUGGESTED, is_preselected, EARLIER, answer, lambda value: value.lower() == answer.lower())
    assert found == [*keys, "Enter"]
