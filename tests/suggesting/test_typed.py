import pytest

from taskorder import Assistant
from taskorder.assistant_state import AssistantState
from taskorder.forms.answers import Document
from taskorder.forms.kinds import Kind
from taskorder.suggesting import memory
from taskorder.suggesting.explaining import reasons_for
from taskorder.suggesting.memory import Observation
from tests.support.invoices import KINDS, best, candidates, invoice, trained
from tests.support.observing import fresh, observations, taught


@pytest.fixture(scope="module")
def assistant():
    return trained([invoice(seed) for seed in range(10)])


def from_damson(seed):
    """Its layout calls something else the total."""
    text = f"DAMSON CABS\nReceipt\nTotal    {900 + seed}.00\nRides    {40 + seed}.00\nYour share    {70 + seed}.00"
    return {
        "file": Document("a.txt", text),
        "supplier": "Damson Cabs",
        "address": "9 Dock Way",
        "total": f"{70 + seed}.00",
    }


def offers(assistant):
    return [candidates(assistant, field, from_damson(9)["file"].text) for field in ("supplier", "address", "total")]


@pytest.fixture(scope="module")
def after_saves(assistant):
    assistant = fresh(assistant)
    for seed in range(2):
        assistant.observe(from_damson(seed))
    return assistant


@pytest.mark.parametrize("field", ["supplier", "total"])
def test_saves_teach_a_new_supplier_s_spelling_and_layout(assistant, after_saves, field):
    new = from_damson(9)
    assert best(assistant, field, new["file"].text) != new[field] == best(after_saves, field, new["file"].text)


def test_saves_teach_a_new_supplier_s_address(after_saves):
    assert best(after_saves, "address", from_damson(9)["file"].text, supplier="Damson Cabs") == "9 Dock Way"


def test_saves_for_one_layout_leave_the_others_right(after_saves):
    assert best(after_saves, "total", invoice(50)["file"].text) == invoice(50)["total"]


def test_what_saves_taught_is_in_the_model_file(after_saves):
    assert offers(Assistant(AssistantState.from_bytes(after_saves.state.to_bytes(), "It"))) == offers(after_saves)


def test_the_order_of_observations_does_not_matter(assistant, monkeypatch):
    monkeypatch.setattr(memory, "READ_CLOSELY", 2)
    seen = observations(assistant, [from_damson(seed) for seed in range(4)])
    assert offers(taught(taught(assistant, seen[2:]), seen[1::-1])) == offers(taught(assistant, seen))


def test_a_deleted_record_is_forgotten(assistant):
    after = taught(assistant, observations(assistant, [from_damson(0)]))
    assert offers(taught(after, [Observation(0)])) == offers(assistant)


def test_an_older_observation_keeps_only_the_start_of_its_document(assistant, monkeypatch):
    monkeypatch.setattr(memory, "READ_CLOSELY", 1)
    long = {"file": Document("a.txt", "word " * memory.LONGEST_TEXT)}
    lessons = taught(assistant, observations(assistant, [long, long])).state.suggester.experience.lessons
    assert [len(own.observation.cells[0].text) for own in lessons] == [memory.LONGEST_TEXT, 5 * memory.LONGEST_TEXT]


def test_a_form_with_no_history_learns_from_its_first_saves():
    young = trained([])
    after = taught(young, observations(young, [from_damson(seed) for seed in range(2)]))
    assert best(after, "total", from_damson(9)["file"].text) == "79.00"


def test_a_typed_date_that_is_open_to_doubt_is_read_as_its_document_has_it():
    young = trained([])
    rows = [
        {"file": Document("a.txt", f"Sent 02/25/2026\nDue 03/0{day}/2026"), "due": f"03/0{day}/2026"} for day in (4, 5)
    ]
    assert best(taught(young, observations(young, rows)), "due", "Due 06/07/2026") == "2026-06-07"


def test_a_field_with_no_history_loses_its_suggestions_if_they_are_never_right():
    young = trained([], {"file": Kind.DOCUMENT, "note": Kind.TEXT})
    after = taught(young, observations(young, [invoice(seed) | {"note": f"ask room {seed}"} for seed in range(8)]))
    assert (young.state.suggester.typed_ids, after.state.suggester.typed_ids) == ({1}, set())


def test_two_documents_of_one_name_get_their_own_suggestions(assistant):
    rows = invoice(60), invoice(61)
    assert [best(assistant, "total", row["file"].text) for row in rows] == [row["total"] for row in rows]


def test_dates_follow_a_change_of_format(assistant):
    form = assistant.state.form
    changed = form.with_field(form.field("due").with_calendar(date_format="%d.%m.%Y"))
    adapted = Assistant(assistant.state.adapted(changed, []))
    assert best(adapted, "due", "Due: 4 March 2026") == "04.03.2026"


def test_completions_are_commonest_first_and_include_saves(after_saves):
    completions = after_saves.state.suggester.completions(after_saves.state.form.field("supplier"))
    assert (completions[0], completions[-1]) == ("Alder Tools Ltd", "Damson Cabs")


@pytest.mark.parametrize("field", [name for name, kind in KINDS.items() if kind is not Kind.TEXT])
def test_only_names_have_completions(assistant, field):
    assert assistant.state.suggester.completions(assistant.state.form.field(field)) == []


@pytest.mark.parametrize(
    ("field", "written", "stored"),
    [
        ("total", "Summe: 1.234,5 €", "1234.50"),
        ("total", "12 or 13", "12 or 13"),
        ("due", "20th day of\nMay, 2014", "2014-05-20"),
        ("due", "on receipt", "on receipt"),
        ("supplier", "ALDER TOOLS, LTD.", "Alder Tools Ltd"),
    ],
)
def test_clicked_words_are_respelled_if_they_can_be_read(assistant, field, written, stored):
    assert assistant.state.suggester.respelled(assistant.state.form.field(field), written) == stored


@pytest.mark.parametrize(
    ("field", "text", "reasons"),
    [
        ("total", "Goods  10.00\nTotal due:  12.00", ['It stands after "Total due".']),
        ("total", "Goods     Grand total\n10.00     12.00", ['It stands under "Grand total".']),
        ("address", "Thank you", ["4 earlier records with this supplier had it."]),
    ],
)
def test_a_candidate_has_its_reasons(assistant, field, text, reasons):
    suggester, answers = assistant.state.suggester, {0: Document("a.txt", text), 1: "Alder Tools Ltd"}
    target = suggester.form.field(field)
    [candidate] = (
        own for own in suggester.candidates(target, answers) if own.value in ("12.00", "12 Mill Lane, Otley")
    )
    assert reasons_for(suggester, target, answers, candidate) == reasons


def test_one_slip_in_a_save_does_not_shake_its_supplier_s_suggestions(after_saves):
    slipped = fresh(after_saves)
    slipped.observe(from_damson(3) | {"total": "37.00"})
    before, after = (candidates(own, "total", from_damson(9)["file"].text)[0] for own in (after_saves, slipped))
    assert (after.value, after.probability > 0.95 * before.probability) == (before.value, True)
