"""Learning from each finished record."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import taskorder
from taskorder import Assistant
from taskorder.errors import InputError, NotFoundError
from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.suggesting import memory
from taskorder.suggesting.memory import Observation
from tests.support import samples
from tests.support.observing import finished, fresh, observations, offers, share_right, taught

SYSTEM = 1


@pytest.fixture
def learner(assistant):
    return fresh(assistant)


@pytest.fixture(scope="module")
def recent(assistant):
    return observations(assistant, finished(30, seed=1, crew=["Red"]))


def same(first, second):
    return offers(first) == pytest.approx(offers(second), abs=1e-4)


def edited(assistant, form):
    return Assistant(assistant.state.adapted(form, [field.id for field in form.choice_fields]))


def test_a_new_value_is_ticked_within_a_few_uses(learner):
    for place in ("north", "south", "east"):
        learner.observe({"report": f"turbine tripped {place}", "system": "Turbine"})
    assert learner.start({"report": "turbine tripped west"}).suggest("system").preselected == ["Turbine"]
    assert share_right(learner, "system") > 0.9


def test_a_changed_habit_is_followed(learner):
    for row in finished(20, seed=1, crew=["Green"]):
        learner.observe(row)
    assert learner.start(finished(1, seed=2)[0]).suggest("crew").preselected == ["Green"]


@pytest.mark.parametrize("before", [0, 2, 10, 100])
def test_one_slip_changes_no_tick(assistant, before):
    learner = taught(assistant, observations(assistant, finished(before, seed=1)))
    learner.observe({"report": "pump leak", "system": "Motor", "part": "Impeller", "crew": "Red"})
    assert share_right(learner, "system") == share_right(learner, "crew") == 1


@pytest.mark.parametrize("careless", [lambda rng: "Motor", lambda rng: rng.choice(list(samples.SYSTEMS))])
def test_one_persons_careless_burst_wrecks_no_field(assistant, careless):
    rng = random.Random(0)
    careful = observations(assistant, finished(10, seed=1), author="ana")
    burst = [row | {"system": [careless(rng)]} for row in finished(60, seed=2)]
    assert share_right(taught(assistant, careful + observations(assistant, burst, 10, "bo")), "system") == 1


def test_a_change_that_the_whole_team_makes_is_followed(assistant):
    changed = observations(assistant, finished(30, seed=2, system=["Motor"]))
    team = taught(assistant, [replace(each, author="abc"[each.key % 3]) for each in changed])
    assert team.start({"report": "pump"}).suggest("system").preselected == ["Motor"]


def test_a_burst_by_no_one_in_particular_is_soon_outlived(learner):
    for row in finished(30, seed=1, system=["Motor"]) + finished(15, seed=2):
        learner.observe(row)
    assert share_right(learner, "system") > 0.9


def test_an_entry_keeps_the_assistant_that_it_began_with(learner):
    entry = learner.start({"report": "pump"})
    before = entry.proposals()
    learner.observe({"report": "pump", "system": "Turbine"})
    assert entry.proposals() == before != learner.start({"report": "pump"}).proposals()


def test_what_was_observed_travels_in_the_model_file(learner, tmp_path):
    for row in finished(10, seed=1, crew=["Green"]):
        learner.observe(row)
    learner.save(tmp_path / "model")
    assert same(taskorder.load(tmp_path / "model"), learner)


def test_the_order_and_grouping_of_observations_do_not_matter(assistant, recent):
    one_by_one = assistant
    for each in random.Random(0).sample(recent, len(recent)):
        one_by_one = taught(one_by_one, [each])
    assert same(one_by_one, taught(assistant, recent))
    assert not same(one_by_one, assistant)


def test_a_correction_and_a_deletion_leave_no_trace(assistant, recent):
    corrected = replace(recent[0], key=29)
    changed = taught(taught(assistant, recent), [corrected, Observation(28)])
    assert same(changed, taught(assistant, [*recent[:28], corrected]))


def test_only_the_latest_records_are_kept(assistant, recent, monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 5)
    assert same(taught(taught(assistant, recent[20:]), recent[:20]), taught(assistant, recent[-5:]))


def test_a_long_text_is_kept_in_part(learner):
    learner.observe({"report": "pump " * 50_000, "system": "Pump"})
    [lesson] = learner.state.suggester.experience.lessons
    assert len(lesson.observation.cells[0]) == memory.LONGEST_TEXT


@pytest.mark.parametrize(
    "edit",
    [
        lambda form: form.with_field(edits.with_values(form.fields[SYSTEM], ["Turbine"])),
        lambda form: form.with_field(edits.renamed(form.fields[SYSTEM], 0, "Other name")),
        lambda form: form.with_field(form.fields[SYSTEM].with_choices(retired=frozenset({0}))),
        lambda form: edits.merge(form, SYSTEM, [0], into=1),
        lambda form: edits.add_field(form, "shift", Kind.SINGLE, ["Day", "Night"]),
    ],
)
def test_an_edit_gives_the_same_before_and_after_the_records(assistant, recent, edit):
    form = assistant.state.form
    start = edited(assistant, form)
    assert same(edited(taught(start, recent), edit(form)), taught(edited(start, edit(form)), recent))


def test_a_field_that_is_newer_than_the_model_is_learned(assistant):
    learner = edited(assistant, edits.add_field(assistant.state.form, "shift", Kind.SINGLE))
    for row in finished(40, seed=1):
        learner.observe(row | {"shift": "Day" if row["system"] == ["Pump"] else "Night"})
    rows = finished(20, seed=2)
    ticked = [learner.start(row).suggest("shift").preselected for row in rows]
    assert (
        sum(own == ["Day" if row["system"] == ["Pump"] else "Night"] for own, row in zip(ticked, rows, strict=True))
        > 16
    )


def test_threads_that_observe_and_read_at_once_lose_nothing(learner):
    def work(row):
        learner.start({"report": row["report"]}, precision=0.9).proposals()
        learner.observe(row | {"crew": row["report"]})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, finished(24, seed=1)))
    assert len(learner.state.suggester.experience.lessons) == 24


@pytest.mark.parametrize("bad", [["a list"], {"crew": "Green", "crow": "Red"}, {"crew": ["Green", "Red"]}])
def test_a_refused_record_teaches_nothing(assistant, learner, bad):
    with pytest.raises((InputError, NotFoundError)):
        learner.observe(bad)
    assert offers(learner) == offers(assistant)


def test_a_record_of_a_later_form_is_refused(assistant):
    with pytest.raises(ValueError, match="Adapt"):
        taught(assistant, [Observation(1, ("pump", (99,)))])


def test_two_uses_of_a_new_value_do_not_get_it_ticked_on_unrelated_records(assistant):
    learner = fresh(assistant)
    for report in ("rusty bracket", "bracket is rusty"):
        learner.observe({"report": report, "symptoms": ["rust"]})
    ticks = [
        learner.start({"report": text}).suggest("symptoms").preselected for text in ("motor check", "rusty bracket")
    ]
    assert ticks == [[], ["rust"]]
