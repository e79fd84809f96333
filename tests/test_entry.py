from dataclasses import replace

import pytest

from taskorder import TaskorderError, f_optimal
from taskorder.forms.settings import Settings, Ticking


def test_fields_come_in_order_and_known_ones_are_left_out(assistant):
    entry, asked = assistant.start({"report": "pump", "crew": "Red"}), []
    while (step := entry.next()) is not None:
        asked.append(step.field)
        entry.answer(step.field, [])
    assert asked == [name for name in assistant.order if name != "crew"]


def test_nothing_is_recorded_unasked(assistant):
    entry = assistant.start({"report": "pump leak"})
    assert entry.next() == entry.next()
    assert entry.values == {"report": "pump leak"}


def test_an_answer_has_three_states(assistant):
    entry = assistant.start({"symptoms": [], "crew": "", "part": None, "report": float("nan")})
    assert entry.values == {"symptoms": []}
    entry.answer("crew", None)
    entry.answer("system", "Pump")
    assert entry.values == {"symptoms": [], "crew": None, "system": ["Pump"]}
    assert entry.next().field == "part"


def test_a_skipped_field_and_a_new_value_are_no_evidence(assistant):
    entry = assistant.start({"report": "pump"})
    before = entry.suggest("crew")
    for answer in (None, ["Flux capacitor"]):
        entry.answer("part", answer)
        assert entry.suggest("crew") == before


def test_a_fields_own_answer_is_no_evidence_for_it(assistant):
    assert assistant.start({"crew": "Red"}).suggest("crew") == assistant.start().suggest("crew")


def test_changing_the_text_keeps_answers_and_changes_suggestions(assistant):
    entry = assistant.start({"report": "pump", "crew": "Red"})
    assert entry.suggest("system").preselected == ["Pump"]
    entry.answer("report", "motor")
    assert entry.suggest("system").preselected == ["Motor"]
    assert entry.values["crew"] == ["Red"]


def test_listed_values_take_the_lists_spelling(assistant):
    entry = assistant.start({"symptoms": [" LEAK", "leak", "Rust", "rust "]})
    assert entry.values == {"symptoms": ["leak", "Rust"]}


def test_what_is_ticked_follows_the_forms_settings(assistant):
    def step(**settings):
        form = replace(assistant.state.form, settings=Settings(**settings))
        entry = assistant.state.adapted(form, [form.field(name).id for name in assistant.order]).start()
        return entry.suggest("symptoms", k=None)

    chances = {each.value: each.probability for each in step().suggestions}
    [best_f1] = f_optimal([list(chances.values())])
    assert step(ticking=Ticking.BEST_F1).preselected == [
        value for value, kept in zip(chances, best_f1, strict=True) if kept
    ]
    for addition, deletion in ((2, 1), (99, 1), (1, 99)):
        worthwhile = [value for value in chances if chances[value] > deletion / (addition + deletion)]
        assert step(addition_cost=addition, deletion_cost=deletion).preselected == worthwhile


def test_k_limits_suggestions_but_not_ticks(assistant):
    entry = assistant.start({"report": "pump leak noise"})
    assert (len(entry.suggest("symptoms", k=1).suggestions), len(entry.suggest("symptoms", k=1).preselected)) == (1, 2)
    probabilities = [each.probability for each in entry.suggest("part", k=None).suggestions]
    assert len(probabilities) == 6
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda entry: entry.answer("sistem", ["Pump"]), 'no field named "sistem". Did you mean "system"'),
        (lambda entry: entry.answer("system", ["Pump", "Valve"]), '"system" takes one value'),
        (lambda entry: entry.answer("system", [["Pump"]]), "must be text or a list"),
        (lambda entry: entry.answer("report", ["a", "b"]), "Give it one text"),
        (lambda entry: entry.suggest("report"), "Only fields picked from a list"),
        (lambda entry: entry.next(k=0), "1 or more"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(assistant, mistake, message):
    entry = assistant.start({"system": "Motor"})
    with pytest.raises(TaskorderError, match=message):
        mistake(entry)
    assert entry.values == {"system": ["Motor"]}
