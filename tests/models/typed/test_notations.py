import pytest

from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.mentions import MentionIndex, mentions_in
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.phrases import Phrases


def keys(notation, text):
    passage = Passage(text)
    return set(notation.spans(passage).keys_in(passage))


def mentions(key, text):
    passage = Passage(text)
    return mentions_in(passage, MentionIndex([key]).shares(passage))


@pytest.mark.parametrize(
    "written",
    [
        "this 20th day of May, 2014, by",
        "the 20th day of\n      May, 2014",
        "May 20,\n2014",
        "20. Mai 2014",
        "20 de mayo de 2014",
        "20MAY2014",
        "May20/14",
        "2014-05-20T10:00",
        "05/20/2014",
        "20.05.201410:15",
        "2014年5月20日",
    ],
)
def test_a_date_is_found_in_any_spelling(written):
    assert "2014-05-20" in keys(Days(), written)


def test_a_day_that_does_not_exist_is_not_found():
    assert keys(Days(), "31 February 2014") == set()


@pytest.mark.parametrize("written", ["1.234,50 €", "$1,234.50", "1 234,50", "CHF 1'234.50", "RM1234.5"])
def test_a_number_is_found_in_any_spelling(written):
    assert "1234.5" in keys(Amounts(), written)


def test_a_number_in_brackets_may_be_negative():
    assert keys(Amounts(), "(12.50)") == {"12.5", "-12.5"}


@pytest.mark.parametrize(
    ("answers", "spelled"),
    [
        (["$3,560.00", "$12.00"], "$1,234.50"),
        (["7,25 €", "2.000,00 €"], "1.234,50 €"),
        (["7", "3.5"], "1234.5"),
        (["1094.17"], "1234.50"),
    ],
)
def test_a_number_is_spelled_like_its_column(answers, spelled):
    assert Amounts().spelling_like(answers).spell("1234.5", "") == spelled


def test_a_name_is_spelled_like_its_column():
    column = Phrases().spelling_like(["ALDER_TOOLS", "BIRCH_PAPER", "CEDAR"])
    assert column.spell("", "Damson\n  Cabs") == "DAMSON_CABS"


@pytest.mark.parametrize("written", ["3 Quay Street\n  Hull", "3 Quay Street,\n  Hull"])
def test_lines_are_joined_by_a_comma_where_the_column_has_one(written):
    assert Phrases().spelling_like(["12 Mill Lane, Otley"]).spell("", written) == "3 Quay Street, Hull"


def test_a_name_that_wraps_within_its_column_is_one_span():
    text = "Sold to:  Friends of the     Order: 17\n          Old Harbour        Terms: cash"
    assert "friendsoftheoldharbour" in keys(Phrases(), text)


@pytest.mark.parametrize("notation", [Amounts(), Days(), Phrases()])
@pytest.mark.parametrize("text", ["", " \n", "\ud800 :"])
def test_a_text_without_letters_has_no_spans(notation, text):
    assert keys(notation, text) == set()


def test_an_answer_that_ocr_misread_is_mentioned():
    [mention] = mentions("aldertoolsandtimberltd", "Invoice\nAIDER T00LS ANDTIMBFR LTD\nOtley")
    assert mention.is_same


def test_another_house_number_is_no_misreading():
    [mention] = mentions("unit12milllaneotley", "Unit 17 Mill Lane, Otley")
    assert not mention.is_same


def test_one_known_answer_is_no_misreading_of_another():
    passage = Passage("Smyth Brothers Ltd")
    found = mentions_in(passage, MentionIndex(["smithbrothersltd", "smythbrothersltd"]).shares(passage))
    assert [mention.key for mention in found if mention.is_same] == ["smythbrothersltd"]


def test_a_part_of_a_word_is_no_mention():
    assert mentions("ely", "It is likely") == []
