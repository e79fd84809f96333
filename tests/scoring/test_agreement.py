import numpy as np
import pytest

from taskorder.scoring.agreement import alpha

# Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011). A row is an observer, and a dot a missing value.
BINARY = ["0100000010", "1110010000"]
NOMINAL = ["aabbdcccedda", "babbbccceddd"]
FOUR_OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def units(observers):
    return [[frozenset(value) for value in unit if value != "."] for unit in zip(*observers, strict=True)]


@pytest.mark.parametrize(("observers", "published"), [(BINARY, 0.095), (NOMINAL, 0.692), (FOUR_OBSERVERS, 0.743)])
def test_it_equals_the_published_examples(observers, published):
    assert alpha(units(observers)).value == pytest.approx(published, abs=5e-4)


def test_sets_that_overlap_agree_in_part():
    def with_last(second):
        return alpha([*units(["abcd", "abcd"]), [frozenset("ab"), frozenset(second)]]).value

    assert with_last("cd") < with_last("a") < with_last("ab") == 1


def test_none_is_an_answer_like_any_other():
    blank = [[frozenset(value) - {"0"} for value in unit] for unit in zip(*BINARY, strict=True)]
    assert alpha(blank).value == pytest.approx(alpha(units(BINARY)).value)


def test_a_few_records_that_all_agree_leave_room_for_doubt():
    found = alpha(units(["abababab", "abababab"]))
    assert (found.value, 0.2 < found.low < 0.6) == (1, True)


def test_there_is_none_without_variety():
    assert alpha(units(["aaa", "aaa"])) is None


def test_the_interval_holds_the_planted_agreement():
    rng = np.random.default_rng(0)
    first = rng.integers(5, size=400)
    second = np.where(rng.random(400) < 0.7, first, rng.integers(5, size=400))
    found = alpha(units(["".join(map(str, own)) for own in (first, second)]))
    assert found.low < 0.7 < found.high < found.low + 0.15
