import pytest

from taskorder.changes.blind_checks import Blind
from taskorder.changes.task import Standing
from taskorder.errors import ConflictError, InputError
from taskorder.forms import edits
from taskorder.runtime.progress import silent
from taskorder.suggesting.backlog import judging, reports
from taskorder.workspace import forms, queue, records
from taskorder.workspace.backlog import coding, reviewing, runs, sampling
from taskorder.workspace.changesets import erasing, listing, reverting
from tests.support.backlog import WHOLLY_SURE, answer_blind, as_before, claim, code, enqueue
from tests.support.entering import CREW, REPAIRS, SYMPTOMS, SYSTEM, key_of, latest

LOOK = 12


@pytest.fixture
def sampled(workspace, monkeypatch):
    """A backlog of 40, and looks so close together that a dozen faultless records vouch for 70%."""
    monkeypatch.setattr(sampling, "LOOK_EVERY", LOOK)
    forms.edit_settings(workspace, REPAIRS, precision=0.7)
    enqueue(workspace, *[WHOLLY_SURE] * 40)
    sampling.draw(workspace, silent, REPAIRS, 2 * LOOK)
    return workspace


def status(workspace):
    return sampling.status(workspace, REPAIRS)


def run(workspace, saves_unseen=True):
    return coding.code_queue(workspace, silent, REPAIRS, "lead", saves_unseen)


def test_no_run_goes_without_a_sample(workspace):
    enqueue(workspace, WHOLLY_SURE)
    with pytest.raises(ConflictError, match="Only a sample"):
        run(workspace)


def test_no_sample_is_drawn_where_nothing_could_be_filled(workspace):
    enqueue(workspace, "pump leak found today,Pump,Impeller,Red")
    forms.edit_settings(workspace, REPAIRS, precision=0.99999)
    with pytest.raises(InputError, match="not sure enough"):
        sampling.draw(workspace, silent, REPAIRS, 50)


def test_a_sample_counts_from_its_first_look_on(sampled):
    answer_blind(sampled, LOOK - 1, as_before)
    with pytest.raises(ConflictError, match="vouches for nothing"):
        run(sampled)
    answer_blind(sampled, 1, as_before)
    assert (status(sampled).fillable, status(sampled).evidence.finding().checked) == (3 * 16, 3 * LOOK)


def test_a_run_fills_the_rest_and_keeps_its_report(sampled):
    answer_blind(sampled, LOOK, as_before)
    report = " ".join(runs.report(sampled, run(sampled)).split())
    assert queue.count(sampled, REPAIRS) == LOOK  # the sample's own are left to people
    for words in ("Filled in 48 answers", "Model: version 1", "12 of the backlog's 40", "crew real values 16 12 0"):
        assert words in report


def test_a_sample_vouches_for_one_run_until_that_is_undone(sampled):
    answer_blind(sampled, LOOK, as_before)
    run_id = run(sampled)
    with pytest.raises(ConflictError, match="already"):
        run(sampled)
    reverting.revert(sampled, REPAIRS, run_id, "lead")
    assert "Filled in 48 answers" in runs.report(sampled, run(sampled))


def test_after_a_change_of_habits_nothing_is_filled_though_the_form_has_learned(sampled):
    answer_blind(sampled, LOOK, lambda _: {SYSTEM: ["Valve"], SYMPTOMS: ["heat"], CREW: ["Red"]})
    found = status(sampled)
    assert (found.fillable, reports.has_fallen_short(found.evidence)) == (0, True)


def test_a_fresh_sample_tests_what_the_answers_have_taught(sampled):
    def anew(report):
        return as_before(report) | {CREW: ["Red"]}

    answer_blind(sampled, LOOK, anew)
    assert [finding.field_id for finding in status(sampled).evidence.left_out] == [CREW]
    sampling.draw(sampled, silent, REPAIRS, LOOK)
    answer_blind(sampled, LOOK, anew)
    run(sampled)
    assert {tuple(row["crew"]) for row in records.load(sampled, REPAIRS, records.SAVED_HERE).answers()} == {("Red",)}
    assert queue.count(sampled, REPAIRS) == 0


def test_a_parked_record_holds_up_the_look(sampled):
    queue.park(sampled, key_of(claim(sampled)), "too hard")
    answer_blind(sampled, LOOK, as_before)
    assert status(sampled).evidence.sampled == 0


def test_a_removed_or_erased_record_does_not(sampled):
    draft = claim(sampled)
    queue.remove(sampled, REPAIRS, Standing.CLAIMED, [draft.task.id])
    erasing.erase(sampled, REPAIRS, [claim(sampled, "bob").record.id], "lead")
    answer_blind(sampled, LOOK - 2, as_before)
    assert status(sampled).evidence.sampled == LOOK - 2


def test_an_undone_save_opens_its_record_again_and_it_is_still_blind(sampled):
    answer_blind(sampled, LOOK, as_before)
    reverting.revert(sampled, REPAIRS, listing.newest(sampled, REPAIRS, most=1)[0].changeset.id, "ann")
    assert (status(sampled).fillable, claim(sampled).row.blind) == (0, Blind.SAMPLE)


def test_records_that_come_later_are_not_filled(sampled):
    answer_blind(sampled, LOOK, as_before)
    enqueue(sampled, WHOLLY_SURE)
    assert "Filled in 48 answers" in runs.report(sampled, run(sampled))


def test_a_record_that_has_changed_since_the_draw_is_not_filled(sampled):
    [[listed, *_]] = reviewing.groups(sampled, REPAIRS, CREW, "ann").values()
    reviewing.store(sampled, REPAIRS, reviewing.Verdict(CREW, {listed.task_id: listed.answer}, ()), "ann")
    assert status(sampled).rest == 15


def test_bulk_review_shows_no_sampled_record(sampled):
    assert sum(map(len, reviewing.groups(sampled, REPAIRS, CREW, "ann").values())) == 16


def test_a_value_that_was_retired_since_is_not_filled(sampled):
    answer_blind(sampled, LOOK, as_before)
    crew = forms.get(sampled, REPAIRS).form.fields[CREW]
    retired = crew.with_choices(retired=frozenset({edits.id_of(crew, "Blue")}))
    forms.edit(sampled, REPAIRS, lambda form: form.with_field(retired))
    assert status(sampled).fillable == 2 * 16


def test_a_sample_grows_from_its_own_backlog(sampled):
    seen = status(sampled).sample
    sampling.enlarge(sampled, REPAIRS, seen)
    assert (status(sampled).sample.size, status(sampled).rest) == (3 * LOOK, 4)
    with pytest.raises(ConflictError, match="changed meanwhile"):
        sampling.enlarge(sampled, REPAIRS, seen)


def test_the_forecast_says_what_more_answers_will_bring(sampled):
    assert (status(sampled).fillable, status(sampled).forecasts[2 * LOOK]) == (0, 3 * 16)


def test_an_ended_sample_leaves_ordinary_records(sampled):
    sampling.end(sampled, REPAIRS)
    assert (status(sampled), claim(sampled).row.blind) == (None, None)


def test_an_earlier_runs_answers_are_out_of_sight(workspace):
    enqueue(workspace, WHOLLY_SURE)
    code(workspace)
    sampling.draw(workspace, silent, REPAIRS, judging.LOOK_EVERY)
    draft = claim(workspace)
    assert (draft.row.blind, draft.coded) == (Blind.SAMPLE, {})


def test_a_blind_answer_tests_what_would_have_been_offered(sampled):
    answer_blind(sampled, 1, as_before)
    [record_id] = records.ids(sampled, REPAIRS, records.ENTERED, 9)
    steps = latest(sampled, record_id).content.tested_steps
    assert {step.field_id for step in steps if step.confidence > 0.8 and step.preselected} == {SYSTEM, SYMPTOMS, CREW}
