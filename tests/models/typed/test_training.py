import random

import pytest

from taskorder.forms.answers import Document
from taskorder.forms.kinds import Kind
from taskorder.models.typed.training import fit_rankers
from tests.support.invoices import KINDS, best, candidates, invoice, records_of, trained
from tests.support.samples import FILLER

NEW = invoice(100, supplier="Damson Cabs Ltd")


@pytest.fixture(scope="module")
def assistant():
    return trained([invoice(seed) for seed in range(12)])


@pytest.mark.parametrize("field", ["invoice_number", "due", "total"])
def test_a_value_is_offered_as_the_field_stores_it(assistant, field):
    assert best(assistant, field, NEW["file"].text) == NEW[field]


def test_a_new_supplier_is_found(assistant):
    assert best(assistant, "supplier", NEW["file"].text) == "DAMSON CABS LTD"


def test_a_known_supplier_has_its_usual_spelling_though_it_is_misread(assistant):
    text = invoice(100, supplier="Blrch Papcr Ltd")["file"].text
    assert best(assistant, "supplier", text) == "Birch Paper Ltd"


def test_the_address_follows_the_supplier(assistant):
    assert best(assistant, "address", NEW["file"].text, supplier="Cedar Foods Ltd") == "77 Market Row, Ely"


def test_a_candidate_has_its_place_in_the_text(assistant):
    text = NEW["file"].text
    source, start, end = candidates(assistant, "invoice_number", text)[0].place
    assert (source, text[start:end]) == (0, NEW["invoice_number"])


def test_a_text_without_the_answer_leaves_most_of_the_probability_to_none(assistant):
    assert sum(candidate.probability for candidate in candidates(assistant, "total", "See page 2 of 7")) < 0.5


def test_an_answer_is_found_at_the_end_of_a_long_text(assistant):
    rng = random.Random(0)
    lines = (f"{' '.join(rng.sample(FILLER, 9))} {rng.randrange(1000)}.50" for _ in range(1500))
    assert best(assistant, "total", "\n".join([*lines, NEW["file"].text])) == NEW["total"]


def test_a_number_that_the_text_has_in_words_is_learned():
    def row(seed, word, term):
        text = f"Notice takes {seed} days.\nIt runs for {word} years from today."
        return {"file": Document("a.txt", text), "term": term}

    rows = [row(seed, *[("two", "2 years"), ("five", "5 years")][seed % 3 // 2]) for seed in range(12)]
    assistant = trained(rows, {"file": Kind.DOCUMENT, "term": Kind.TEXT})
    assert best(assistant, "term", row(30, "five", None)["file"].text) == "5 years"


def test_a_free_description_gets_no_ranker():
    rng = random.Random(0)
    rows = [invoice(seed) | {"note": " ".join(rng.sample(FILLER, 5))} for seed in range(10)]
    assert fit_rankers(records_of(rows, {"file": Kind.DOCUMENT, "note": Kind.TEXT}), 0).by_field == {}


def test_a_document_is_a_source_however_short_its_name_is(assistant):
    assert assistant.state.suggester.experience.rankers.sources == (0,)


def test_two_values_that_are_right_as_often_share_the_probability():
    rng = random.Random(0)
    pairs = [(f"{rng.randrange(100, 999)}.25", f"{rng.randrange(100, 999)}.75") for _ in range(60)]
    rows = [
        {"file": Document("a.txt", f"Net {net}\nGross {gross}"), "sum": rng.choice([net, gross])}
        for net, gross in pairs
    ]
    first = candidates(trained(rows, {"file": Kind.DOCUMENT, "sum": Kind.NUMBER}), "sum", "Net 300.25\nGross 400.75")[0]
    assert 0.4 < first.probability < 0.7


@pytest.mark.parametrize("field", ["invoice_number", "due", "total"])
def test_with_no_history_a_field_goes_by_its_name(field):
    assert best(trained([], KINDS), field, NEW["file"].text) == NEW[field]


def test_with_no_history_a_number_is_plain():
    assert best(trained([]), "total", "Netto 1.037,39 €\nTotal 1.234,50 €") == "1234.50"


def test_with_no_history_the_other_dates_tell_day_from_month():
    assert best(trained([]), "due", "Issued 02/25/2026\nDue 03/04/2026") == "2026-03-04"
