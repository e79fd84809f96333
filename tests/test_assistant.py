import io
import json
import pickle
import subprocess
import sys
import zipfile
from datetime import date, timedelta

import pytest

import taskorder
from taskorder import TaskorderError
from tests.support import samples


def top(assistant, known, field):
    return assistant.start(known).suggest(field).suggestions[0]


def test_the_text_decides_the_suggestions(assistant):
    entry = assistant.start({"report": "valve noise and smoke"})
    assert entry.suggest("system").preselected == ["Valve"]
    assert set(entry.suggest("symptoms").preselected) == {"noise", "smoke"}


def test_an_answer_sharpens_the_next_suggestion(assistant):
    assert top(assistant, {"report": "pump leak"}, "crew").probability < 0.85
    informed = top(assistant, {"report": "pump leak", "part": "Impeller"}, "crew")
    assert (informed.value, informed.probability > 0.9) == ("Blue", True)


def test_the_order_asks_first_what_gives_most_away(read):
    # The town decides the other two fields, which say little about it or each other.
    rows = [{"coast": f"c{n % 3}", "size": f"s{n % 4}", "town": f"t{n % 12}"} for n in range(600)]
    rows = [row | {"town": f"t{n % 12}-{n // 12 % 4}"} for n, row in enumerate(rows)]
    assert taskorder.train(read(rows)).order[0] == "town"


def test_a_value_that_only_the_held_out_records_have_is_learned(read):
    rows = samples.repairs(400) + [samples.repairs(1)[0] | {"report": "turbine", "system": "Turbine"}] * 60
    dated = [row | {"day": f"{date(2020, 1, 1) + timedelta(number)}"} for number, row in enumerate(rows)]
    assistant = taskorder.train(read(dated, text=["report"]))
    assert [top(assistant, {"report": text}, "system").value for text in ("turbine", "pump")] == ["Turbine", "Pump"]


def test_the_same_seed_gives_the_same_model(repairs_file, assistant, tmp_path):
    assistant.save(tmp_path / "a")
    taskorder.train(taskorder.read_records(repairs_file), seed=0).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_an_assistant_in_use_can_be_sent_to_another_process(assistant):
    before = top(assistant, {"report": "pump"}, "system")
    assert top(pickle.loads(pickle.dumps(assistant)), {"report": "pump"}, "system") == before


def test_a_saved_model_suggests_the_same(assistant, tmp_path):
    assistant.save(tmp_path / "repairs.model")
    loaded = taskorder.load(tmp_path / "repairs.model")
    truth = {"system": "Pump", "part": "Impeller", "symptoms": [], "crew": "Blue"}
    assert samples.walk(loaded, {"report": "pump"}, truth) == samples.walk(assistant, {"report": "pump"}, truth)


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:9000] + b"oops" + b[9004:]])
def test_a_damaged_model_is_refused(assistant, tmp_path, damage):
    path = tmp_path / "repairs.model"
    assistant.save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TaskorderError, match=r"not a complete taskorder model.*train the model again"):
        taskorder.load(path)


def test_a_newer_model_is_refused(tmp_path):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "taskorder-model", "version": 99}))
    (tmp_path / "new.model").write_bytes(buffer.getvalue())
    with pytest.raises(TaskorderError, match=r"newer taskorder.*Upgrade"):
        taskorder.load(tmp_path / "new.model")


def test_one_record_is_enough(read):
    assistant = taskorder.train(read("report,system\nthe pump leaks badly,Pump\n"))
    assert assistant.start({"report": "anything"}).next().preselected == ["Pump"]


def test_a_text_alone_has_nothing_to_suggest(read):
    with pytest.raises(TaskorderError, match=r"nothing to suggest.*make a field a list"):
        taskorder.train(read("report\nthe pump leaks badly\nthe valve is stuck open\n"))


def test_fields_with_one_value_or_none_and_empty_text(read):
    rows = [{"report": "", "site": "North", "unused": "", "unknown": "?"}] * 40
    assistant = taskorder.train(read(rows, text=["report"], choices=["unused", "unknown"], missing=["?"]))
    entry = assistant.start({"report": ""})
    assert entry.suggest("site").preselected == ["North"]
    assert entry.suggest("unused").suggestions == entry.suggest("unknown").suggestions == []


def test_not_answered_is_no_target_but_none_is(read):
    rows = [{"site": "North" if n % 5 == 0 else "", "shift": "Day"} for n in range(200)]
    assert top(taskorder.train(read(rows)), {}, "site").probability == pytest.approx(0.2, abs=0.1)
    assert top(taskorder.train(read(rows, missing=[""])), {}, "site").probability > 0.9


@pytest.mark.parametrize(
    "words", [("水泵漏水", "电机过热"), ("ポンプの水漏れ", "モーター過熱"), ("насос", "двигатель")]
)
def test_any_script_is_learned(read, words):
    rows = [{"report": f"{n}号{words[n % 2]}了", "system": "AB"[n % 2]} for n in range(60)]
    assistant = taskorder.train(read(rows, text=["report"]))
    assert [top(assistant, {"report": word}, "system").value for word in words] == ["A", "B"]


def test_training_reports_progress_and_prints_nothing(repairs_file, capfd):
    shares = []
    taskorder.train(taskorder.read_records(repairs_file), progress=lambda share, activity: shares.append(share))
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert capfd.readouterr() == ("", "")


def test_an_outside_scorer_finds_more_effort_saved_than_by_its_reference(reference_data):
    command = [sys.executable, reference_data / "tools" / "score.py", "msha_accidents", "--at-least", "0.44"]
    scored = subprocess.run(command, capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout + scored.stderr
