"""Five records with the very same text that agree decide the next one."""

from dataclasses import replace

import pytest

from taskorder.assistant_state import AssistantState
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.habits import PastAnswers, habits_of
from taskorder.training import learn, with_model
from tests.support import samples

USUAL = {"report": "pump leak", "system": "Pump", "part": "Impeller", "symptoms": "leak", "crew": "Blue"}
CORRECTED = USUAL | {"system": "Valve", "symptoms": ""}


@pytest.mark.parametrize("model", ["default", "svm"])
@pytest.mark.parametrize("trained_on", [2, 5])
def test_five_corrections_outweigh_any_history_across_a_training(read, model, trained_on):
    rows = [USUAL] * 40 + samples.repairs(40) + [CORRECTED] * trained_on
    records = with_model(read(rows, text=["report"]), model)
    learned = replace(learn(records, seed=0), experience=Experience(past=PastAnswers.of(records)))
    assistant = AssistantState.from_bytes(AssistantState.from_learned(records.form, learned).to_bytes(), "model")
    for _ in range(5 - trained_on):
        assistant = assistant.observed(CORRECTED | {"symptoms": []})
    entry = assistant.start({"report": " Pump  LEAK"})
    assert entry.suggest("system").preselected == ["Valve"] == [entry.suggest("system").suggestions[0].value]
    assert entry.suggest("symptoms").preselected == []


@pytest.mark.parametrize(("systems", "habit"), [("VVVV", None), ("PVVVVV", [1]), ("VVVVVP", None), ("VVVVV-", None)])
def test_only_the_last_five_count_and_all_must_agree(assistant, systems, habit):
    since = [("text", {"P": (0,), "V": (1,), "-": None}[letter]) for letter in systems]
    assert habits_of(assistant.state.form, 7, None, since).get(1) == habit
