"""Typed fields as steps: in the order, in an entry and in a replay."""

from dataclasses import replace

import numpy as np
import pytest

import taskorder
from taskorder.errors import InputError
from taskorder.forms.field import AnswerCheck
from taskorder.forms.settings import Place, Rule
from taskorder.ordering import rules
from taskorder.scoring.metrics import Metric
from taskorder.scoring.replay import Replayer
from taskorder.training import learn, with_model
from tests.support.bills import TYPED, bills, read_bills
from tests.support.samples import walk

[NEW] = bills(1, seed=1, with_account=True)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return read_bills(tmp_path_factory.mktemp("typed"), bills(50))


@pytest.fixture(scope="module")
def typed(records):
    return taskorder.train(records)


@pytest.fixture(scope="module")
def mixed_records(tmp_path_factory):
    return read_bills(tmp_path_factory.mktemp("mixed"), bills(20, with_account=True))


@pytest.fixture(scope="module")
def mixed(mixed_records):
    return taskorder.train(mixed_records, model="most-frequent")


def changed(assistant, name, change):
    form = assistant.state.form
    form = form.with_field(change(form.field(name)))
    return assistant.state.adapted(form, rules.mended(form, assistant.state.field_ids))


def names(form, field_ids):
    return [form.fields[field_id].name for field_id in field_ids]


def with_rule(assistant, name, place, other=0):
    form = assistant.state.form
    other = form.field(other).id if place is Place.BEFORE else other
    return replace(form, rules=(Rule(form.field(name).id, place, other),))


def test_a_form_without_a_list_asks_its_typed_fields_in_its_order(typed):
    assert [step.field for step in walk(typed, {"text": NEW["text"]}, NEW)] == typed.steps
    assert set(typed.steps) == TYPED


def test_accepting_every_step_gives_the_record(typed):
    entry = typed.start({"text": NEW["text"]})
    while step := entry.next():
        entry.answer(step.field, step.preselected)
    assert entry.values == {name: NEW[name] for name in ("text", *TYPED)}


def test_a_field_that_gives_another_away_is_asked_first(read):
    rows = [{"address": row["address"], "supplier": row["supplier"]} for row in bills(250)]
    assert taskorder.train(read(rows, text=["address", "supplier"])).steps == ["supplier", "address"]


def test_without_a_clear_preference_typed_fields_keep_the_files_order(read):
    rows = [{name: row[name] for name in ("text", "total", "supplier")} for row in bills(20)]
    assert taskorder.train(read(rows, text=["text", "supplier"], numbers=["total"])).steps == ["total", "supplier"]


def test_a_saved_model_proposes_the_same(typed, tmp_path):
    typed.save(tmp_path / "model")
    loaded = taskorder.load(tmp_path / "model")
    assert loaded.start({"text": NEW["text"]}).proposals() == typed.start({"text": NEW["text"]}).proposals()


def test_a_typed_step_is_sure_only_at_a_precision(typed):
    sure = [typed.start({"text": NEW["text"]}, precision=at).suggest("total").sure for at in (None, 0.8)]
    assert sure == [False, True]


@pytest.mark.parametrize(("total", "right"), [(NEW["total"] + "0", 1), ("1.11", 0)])
def test_an_observed_answer_is_right_if_it_means_the_same(typed, total, right):
    after = typed.state.observed({"text": NEW["text"], "total": total})
    assert after.sureness.checks[-1, [0, 2]].tolist() == [after.form.field("total").id, right]


def test_a_replay_offers_what_an_entry_does(mixed, tmp_path):
    state = mixed.state
    rows = bills(5, seed=2, with_account=True, names_supplier=False)
    test = read_bills(tmp_path, rows).under(state.form)
    order = rules.to_positions(state.form, state.field_ids)
    replay = Replayer(state.model, test, state.suggester.experience.rankers).replay(order)
    offered = [[step.suggestions[0].probability for step in walk(mixed, {"text": row["text"]}, row)] for row in rows]
    assert np.allclose(replay.confidence[:, order], offered)


def test_a_list_comes_after_the_typed_answers_that_it_reads(mixed):
    assert (set(mixed.steps[:-1]), mixed.steps[-1]) == (TYPED, "account")
    assert mixed.order == ["account"]


def test_a_list_and_a_typed_field_have_no_preference(mixed_records):
    learned = learn(with_model(mixed_records, "most-frequent"), 0)
    assert not learned.preferences[Metric.UTILITY].margins[0].any()


def test_a_typed_field_that_is_asked_last_follows_the_lists(mixed):
    state = changed(mixed, "supplier", lambda field: replace(field, asked_last=True))
    assert names(state.form, state.start().walk.steps)[-2:] == ["account", "supplier"]


def test_a_field_without_suggestions_waits_for_the_step_that_its_condition_reads(typed):
    state = changed(typed, "text", lambda field: field.with_logic(condition="${total} > 0"))
    sequence = names(state.form, state.start().walk.sequence)
    assert sequence.index("text") == sequence.index("total") + 1


def test_a_suggestion_that_fails_a_check_is_left_out(typed):
    check = AnswerCheck(f". < {NEW['total']}")
    state = changed(typed, "total", lambda field: field.with_logic(checks=(check,)))
    assert NEW["total"] not in [
        found.value for found in state.start({"text": NEW["text"]}).suggest("total").suggestions
    ]


def test_a_rule_places_a_typed_field_among_the_typed_ones(mixed):
    form = with_rule(mixed, "supplier", Place.LAST)
    assert names(form, rules.mended(form, mixed.state.field_ids))[-2:] == ["supplier", "account"]


def test_a_list_that_was_first_stays_first_of_the_lists(mixed):
    form = with_rule(mixed, "account", Place.FIRST)
    assert names(form, rules.mended(form, []))[-1] == "account"


def test_a_rule_cannot_take_a_typed_answer_from_a_list(mixed):
    with pytest.raises(InputError, match="set it to be asked last"):
        rules.constraints_of(with_rule(mixed, "account", Place.BEFORE, "total"))


def test_a_rules_position_outlasts_a_field_that_loses_its_suggestions(typed):
    form = with_rule(typed, "total", Place.AT, 3)
    assert rules.with_typed_steps(form, []).typed_steps == form.typed_steps


@pytest.mark.parametrize("count", [0, 1, 5])
def test_a_handful_of_records_trains_without_a_list(records, count):
    assistant = taskorder.train(records.take(np.arange(count)))
    assistant.observe({"text": NEW["text"], "total": NEW["total"]})
    assert assistant.start({"text": NEW["text"]}, precision=0.9).suggest("total").sure is False


def test_a_form_whose_answers_cannot_be_found_says_so(read):
    rows = [{"report": f"nothing of use {'x' * number}", "amount": f"{number * 7.31:.2f}"} for number in range(30)]
    assistant = taskorder.train(read(rows, text=["report"], numbers=["amount"]))
    assert (assistant.steps, assistant.notes[0].startswith("No field has suggestions")) == ([], True)


def test_a_blank_text_that_lists_are_picked_by_is_not_asked(read):
    rows = [
        {"title": f"work {at}", "medium": ["Oil", "Ink", "Chalk"][at % 3], "class": "ab"[at % 3 > 0]}
        for at in range(60)
    ]
    assistant = taskorder.train(read(rows, text=["title", "medium"], choices=["class"]))
    asked = [
        [step.field for step in assistant.start({"title": "work"} | given).proposals()]
        for given in ({}, {"medium": ""})
    ]
    assert asked == [["medium", "class"], ["class"]]
