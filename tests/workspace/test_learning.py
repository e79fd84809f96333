import time
from dataclasses import replace
from datetime import timedelta

import pytest

from taskorder.runtime.progress import silent
from taskorder.store import schema
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, jobs, learning, models
from taskorder.workspace.filling import drafts, explanations, walking
from taskorder.workspace.filling.drafts import Key
from tests.support import samples
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYSTEM, answer, reopen, save, shown, submit


def enter(workspace, count, **changes):
    for row in samples.repairs(count, seed=9):
        submit(workspace, **row | {"symptoms": row["symptoms"].split("|")} | changes)


def step(workspace, field, **known):
    stored = forms.get(workspace, REPAIRS)
    entry = models.current(workspace, stored).start(known)
    return entry.suggest(field, k=None)


def retrain(workspace):
    return learning.TrainingResult(**learning.train_form(workspace, silent, REPAIRS))


def test_a_better_version_takes_over_but_its_order_waits_for_a_lead(workspace):
    forms.set_order(workspace, REPAIRS, habit := forms.get(workspace, REPAIRS).order[::-1])
    enter(workspace, 160, crew="Green")
    outcome, stored = retrain(workspace), forms.get(workspace, REPAIRS)
    assert (outcome.in_use, stored.row.model_id, "80 latest records" in outcome.verdict) == (
        True,
        max(models.versions(workspace, REPAIRS)),
        True,
    )
    assert (stored.order, stored.row.proposed_order not in (None, habit)) == (habit, True)
    assert {each.value: each.probability for each in step(workspace, "crew").suggestions}["Green"] > 0.05
    models.use(workspace, REPAIRS, 1)
    assert forms.get(workspace, REPAIRS).row.model_id == 1


def test_a_worse_version_is_set_aside(workspace, monkeypatch):
    monkeypatch.setattr(learning, "MOST_TESTED_ON", 20)
    enter(workspace, 450, system="Turbine")
    enter(workspace, 20)
    assert (retrain(workspace).in_use, forms.get(workspace, REPAIRS).row.model_id) == (False, 1)
    assert learning.keep_up(workspace, REPAIRS) is None  # it is not tried again until there are more records


def test_a_correction_made_five_times_ranks_first(workspace):
    assert step(workspace, "system", report="pump leak").preselected == ["Pump"]
    for _ in range(5):
        submit(workspace, report="Pump  leak", system="Valve")
    for _ in ("at once", "and after retraining"):
        corrected = step(workspace, "system", report="pump leak")
        assert (corrected.suggestions[0].value, corrected.preselected) == ("Valve", ["Valve"])
        retrain(workspace)
    assert step(workspace, "system", report="pump noise").preselected == ["Pump"]


def test_training_starts_by_itself_after_so_many_records(workspace, monkeypatch):
    monkeypatch.setattr(learning, "start", lambda *_: "started")
    forms.edit_settings(workspace, REPAIRS, retrain_after=3)
    enter(workspace, 2)
    answer(workspace, "a draft is no record", {REPORT: "pump"})
    assert learning.keep_up(workspace, REPAIRS) is None
    enter(workspace, 1)
    assert learning.keep_up(workspace, REPAIRS) == "started"
    forms.edit_settings(workspace, REPAIRS, retrain_after=0)
    assert learning.keep_up(workspace, REPAIRS) is None


def test_a_training_that_keeps_failing_rests_longer_each_time(workspace, monkeypatch):
    monkeypatch.setattr(learning, "start", lambda *_: "started")
    forms.edit_settings(workspace, REPAIRS, retrain_after=1)
    enter(workspace, 1)

    def restarts(run, seconds_ago):
        job = jobs.Job("train:1", run, jobs.State.FAILED, 0, "", None, schema.now() - timedelta(seconds=seconds_ago))
        monkeypatch.setattr(learning, "job_of", lambda *_: job)
        return learning.keep_up(workspace, REPAIRS) == "started"

    assert [restarts(*each) for each in [("a", 10), ("a", 40), ("b", 40), ("b", 70), ("c", 70)]] == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("workspace", ["postgres"], indirect=True)
def test_a_damaged_model_leaves_the_form_usable_and_is_rebuilt_even_after_a_killed_job(workspace):
    with workspace.writing() as transaction:
        transaction.execute(schema.model_files.update().values(content=b"PK oops"))
        killed = jobs.Job("train:1", "", jobs.State.RUNNING, 0.5, "", None, schema.now())
        transaction.execute(schema.jobs.insert(), vars(replace(killed, heard_at=schema.now() - 2 * jobs.GIVE_UP_AFTER)))
    assert step(workspace, "system", report="pump").suggestions[0].probability < 0.5
    deadline = time.monotonic() + 200
    while learning.keep_up(workspace, REPAIRS).state is jobs.State.RUNNING and time.monotonic() < deadline:
        time.sleep(0.1)
    assert step(workspace, "system", report="pump").suggestions[0].probability > 0.8


def test_why_names_the_word_the_answer_and_similar_records(workspace):
    draft = answer(workspace, "a", {REPORT: "today the pump again", PART: ["Impeller"]})
    why = explanations.why(workspace, draft, draft.form.fields[SYSTEM], "Pump")
    assert (why.words[0], why.fields, len(why.similar)) == ("pump", [PART], 3)
    assert all("pump" in each.text and each.answer == ["Pump"] for each in why.similar[:1])


def test_the_review_doubts_only_an_unlikely_answer_and_changes_nothing(workspace):
    def doubts(crew):
        draft = answer(workspace, "a", {REPORT: "pump", SYSTEM: ["Pump"], PART: ["Impeller"], CREW: [crew]})
        assert shown(draft)[CREW] == [crew]
        return explanations.doubts(draft, walking.as_entry(workspace, draft)).get(CREW)

    assert [doubts(crew) for crew in ("Red", "Blue", "Never seen")] == ["Blue", None, None]


def test_a_forgotten_draft_pins_no_model_and_keeps_its_answers(workspace, monkeypatch):
    monkeypatch.setattr(learning, "KEPT_VERSIONS", 1)
    answer(workspace, "forgotten", {REPORT: "pump"})
    for crew in ("Green", "Gold"):
        enter(workspace, 40, crew=crew)
        models.use(workspace, REPAIRS, retrain(workspace).version)
    assert 1 not in models.versions(workspace, REPAIRS)
    draft = drafts.get(workspace, Key(REPAIRS, "forgotten"))
    assert walking.as_entry(workspace, draft).suggest("system").preselected == ["Pump"]


def test_retraining_with_nothing_new_stores_no_version(workspace):
    assert retrain(workspace).verdict == learning.NOTHING_NEW
    assert len(models.versions(workspace, REPAIRS)) == 1


def test_a_correction_alone_makes_a_version_with_the_forms_next_number(workspace):
    save(workspace, answer(workspace, reopen(workspace, 1), {CREW: ["Green"]}))
    result = retrain(workspace)
    assert (result.version, result.in_use) == (2, True)


def test_a_young_form_learns_without_an_error_and_keeps_its_order(workspace, tmp_path):
    file = importing.File.at(samples.write_csv(tmp_path / "young.csv", samples.repairs(15)))
    options = ReadOptions(text=("report",), choices=("system", "part", "symptoms", "crew"))
    form_id = importing.open_file(workspace, file, options).stored.id
    learning.train_form(workspace, silent, form_id)
    young = forms.get(workspace, form_id)
    assert young.row.field_order is None
    assert learning.keep_up(workspace, form_id) is None
    assert models.current(workspace, young).start({"report": "valve"}).suggest("system").preselected == ["Valve"]
