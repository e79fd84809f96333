import pytest

from taskorder.tables import writing
from tests.tables.saving import answers, reading

HEADER = ["site", "faults [Leak]", "faults [Noise]", "faults [Heat]"]


def table(*rows):
    return [HEADER, *(["a", *row.split(",")] for row in rows)]


@pytest.mark.parametrize(
    ("rows", "faults"),
    [
        (["N/A,N/A,N/A", "Yes,Yes,No", "No,No,No"], [None, ["Leak", "Noise"], []]),
        (["k. A.,k. A.,k. A.", "1,1,0", "0,0,1"], [None, ["Leak", "Noise"], ["Heat"]]),
        (["Yes,No,N/A", "No,Yes,N/A", "No,No,Yes"], [["Leak"], ["Noise"], ["Heat"]]),
        (["1,NA,NA", "NA,1,1", "NA,NA,NA"], [["Leak"], ["Noise", "Heat"], []]),
    ],
    ids=["not shown", "in another language", "an option added later", "for a blank"],
)
def test_options_with_a_word_for_not_shown_are_one_field(rows, faults):
    assert [record["faults"] for record in answers(table(*rows))] == faults


@pytest.mark.parametrize("third", ["N/A", "Maybe"])
def test_a_checklist_with_a_third_answer_stays_apart(third):
    rows = [f"Yes,{third},No", f"{third},No,Yes", f"No,Yes,{third}"]
    assert list(answers(table(*rows))[0]) == HEADER


def test_the_sources_layout_does_not_spell_no_as_not_shown():
    read = reading(table("N/A,N/A,N/A", "Yes,No,No", "No,Yes,Yes"))
    assert b"".join(writing.to_source_layout([read.records], read.layout)).splitlines()[2] == b"a,Yes,No,No"


def test_a_question_that_is_named_as_a_field_is_one_wherever_its_placeholders_stand():
    rows = table("Yes,N/A,No", "N/A,No,Yes", "No,Yes,N/A")
    assert [record["faults"] for record in answers(rows, choices=("faults",))] == [["Leak"], ["Heat"], ["Noise"]]
