import json
import uuid

import pytest

from taskorder.api import screens
from taskorder.changes.content import Origin
from taskorder.errors import AccessError, ConflictError, InputError
from taskorder.store.checks import rechecks
from taskorder.team.person import Person, Role
from taskorder.workspace import field_edits, forms, models, queue, records
from taskorder.workspace.changesets import erasing, listing, reverting
from taskorder.workspace.checks import agreement, rechecking, ruling
from taskorder.workspace.filling import drafts, explanations, saving
from taskorder.workspace.filling.drafts import Key
from taskorder.workspace.filling.walking import Passing
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, key_of, latest, reopen, save

FIRST = {REPORT: "it drips", SYSTEM: ["Pump"], PART: ["Impeller"], SYMPTOMS: ["leak"], CREW: ["Blue"]}
SECOND = {SYSTEM: ["Pump"], PART: ["Impeller"], SYMPTOMS: ["leak", "noise"], CREW: ["Red"]}
LEAD = Person("lead", Role.ADMIN)


def take(workspace, name):
    key = Key(REPAIRS, uuid.uuid4().hex, name)
    return queue.claim(workspace, key) and drafts.get(workspace, key)


def crew_of(workspace, record_id):
    return forms.get(workspace, REPAIRS).form.fields[CREW].show(latest(workspace, record_id).content.answer(CREW))


@pytest.fixture
def record_id(workspace):
    """Ann's record, which waits for a second person."""
    forms.edit_settings(workspace, REPAIRS, recheck_share=1)
    return save(workspace, answer(workspace, "first", FIRST, "ann"))


@pytest.fixture
def disagreement(workspace, record_id):
    save(workspace, answer(workspace, take(workspace, "bob"), SECOND))
    [found] = ruling.unsettled(workspace, REPAIRS, 9)
    return found


def settle(workspace, disagreement):
    """For Ann's symptoms, and Bob's crew."""
    symptoms, crew = sorted(disagreement.differences)
    ruling.settle(workspace, REPAIRS, disagreement, {SYMPTOMS: symptoms.first, CREW: crew.second}, "lead")


def test_only_another_person_gets_it(workspace, record_id):
    assert [queue.count_for(workspace, REPAIRS, name) for name in ("ann", "bob")] == [0, 1]
    assert not take(workspace, "ann")


def test_a_correction_asks_for_no_further_check(workspace, disagreement, record_id):
    settle(workspace, disagreement)
    save(workspace, answer(workspace, reopen(workspace, record_id, "ann"), {CREW: ["Blue"]}))
    assert rechecking.count_waiting(workspace, REPAIRS) == 0


@pytest.mark.parametrize("show", ["resume", "review", SYSTEM, CREW])
@pytest.mark.parametrize("passing", list(Passing))
def test_no_screen_depends_on_the_first_answers_or_the_model(workspace, record_id, show, passing):
    def sent():
        return json.dumps(screens.screen(workspace, drafts.get(workspace, key), show, passing))

    key = key_of(take(workspace, "bob"))
    before = sent()
    other = {SYSTEM: ["Valve"], PART: ["Stem"], SYMPTOMS: [], CREW: ["Red"]}
    save(workspace, answer(workspace, reopen(workspace, record_id, "ann"), other))
    assert sent() == before
    assert not any(word in before for word in ("probabilit", "preselected", "confidence", "ann", f": {record_id},"))


def test_it_gets_no_reasons(workspace, record_id):
    with pytest.raises(AccessError, match="blind"):
        explanations.require_aided(take(workspace, "bob"))


def test_the_record_keeps_its_first_answers(workspace, disagreement, record_id):
    assert (latest(workspace, record_id).number, {pair.field_id for pair in disagreement.differences}) == (
        1,
        {SYMPTOMS, CREW},
    )


def test_handing_in_twice_counts_once(workspace, record_id):
    draft = answer(workspace, take(workspace, "bob"), SECOND)
    assert [save(workspace, draft), save(workspace, draft), ruling.count(workspace, REPAIRS)] == [None, None, 1]


def test_answers_after_handing_in_change_nothing(workspace, record_id):
    draft = answer(workspace, take(workspace, "bob"), SECOND)
    save(workspace, draft)
    with pytest.raises(ConflictError, match="handed in"):
        save(workspace, answer(workspace, draft, {CREW: ["Blue"]}))


def test_an_unanswered_check_is_not_handed_in(workspace, record_id):
    with pytest.raises(InputError, match="at least one"):
        save(workspace, take(workspace, "bob"))


def test_a_discarded_check_goes_to_the_next_person_with_no_answers(workspace, record_id):
    first = answer(workspace, take(workspace, "bob"), SECOND)
    drafts.discard(workspace, key_of(first))
    assert take(workspace, "cy").answers == {REPORT: "it drips"}
    assert "someone else" in drafts.get(workspace, key_of(first)).loss


def test_the_form_learns_from_the_settled_answer(workspace, disagreement, record_id):
    settle(workspace, disagreement)
    stored = forms.get(workspace, REPAIRS)
    [lesson] = models.current(workspace, stored).suggester.experience.lessons
    assert stored.form.fields[CREW].show(lesson.observation.cells[CREW]) == ["Red"]
    assert (ruling.count(workspace, REPAIRS), latest(workspace, record_id).content.origin(CREW)) == (0, Origin.GIVEN)


def test_an_undone_ruling_is_open_again(workspace, disagreement, record_id):
    settle(workspace, disagreement)
    reverting.revert(workspace, REPAIRS, listing.newest(workspace, REPAIRS, most=1)[0].changeset.id, "lead")
    assert (crew_of(workspace, record_id), ruling.count(workspace, REPAIRS)) == (["Blue"], 1)


def test_a_second_ruling_is_refused(workspace, disagreement):
    settle(workspace, disagreement)
    with pytest.raises(ConflictError, match="just settled"):
        settle(workspace, disagreement)


def test_a_ruling_overwrites_no_correction_that_it_has_not_seen(workspace, disagreement, record_id):
    save(workspace, answer(workspace, reopen(workspace, record_id, "ann"), {CREW: ["Green"]}))
    with pytest.raises(ConflictError):
        settle(workspace, disagreement)
    assert (crew_of(workspace, record_id), ruling.count(workspace, REPAIRS)) == (["Green"], 1)


def test_a_ruling_puts_no_value_under_the_other_persons_parent(workspace, record_id):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    save(workspace, answer(workspace, take(workspace, "bob"), {SYSTEM: ["Valve"], PART: ["Stem"]}))
    [found] = ruling.unsettled(workspace, REPAIRS, 9)
    system, part = sorted(found.differences)
    with pytest.raises(InputError, match="go together"):
        ruling.settle(workspace, REPAIRS, found, {SYSTEM: system.first, PART: part.second}, "lead")


def test_enter_alone_is_questioned(workspace, record_id):
    assert saving.is_unconsidered(answer(workspace, take(workspace, "bob"), {SYSTEM: [], CREW: []}))


def test_a_deleted_record_leaves_the_list(workspace, disagreement, record_id):
    records.set_deleted(workspace, REPAIRS, latest(workspace, record_id), True, "ann")
    assert ruling.count(workspace, REPAIRS) == 0


def test_erasing_takes_the_second_answers_and_their_draft(workspace, disagreement, record_id):
    erasing.erase(workspace, REPAIRS, [record_id], "lead")
    with workspace.reading() as transaction:
        assert not rechecks.exist(transaction, REPAIRS)
    assert drafts.get(workspace, Key(REPAIRS, disagreement.recheck.draft_id)).answers == {}


def test_a_lead_picks_a_record_once(workspace):
    rechecking.pick(workspace, REPAIRS, 1)
    with pytest.raises(ConflictError, match="already"):
        rechecking.pick(workspace, REPAIRS, 1)


def test_a_draw_takes_only_records_that_have_had_no_check(workspace, record_id):
    assert [rechecking.draw(workspace, REPAIRS, among, 5) for among in (records.ENTERED, records.EVERY)] == [0, 5]


def test_the_figures_of_fields_and_people(workspace, disagreement):
    settle(workspace, disagreement)
    found = agreement.of_form(workspace, REPAIRS, LEAD)
    assert [own.agreed.value for own in found.fields] == [1, 1, 0, 0]
    assert [(own.values, own.times) for own in found.confusions] == [(("", "noise"), 1), (("Blue", "Red"), 1)]
    assert [(own.name, own.agreed.value, own.overruled, own.ruled_on) for own in found.people] == [
        ("ann", 0.5, 1, 2),
        ("bob", 0.5, 1, 2),
    ]


def test_a_clerk_sees_only_their_own_figures(workspace, disagreement):
    found = agreement.of_form(workspace, REPAIRS, Person("bob", Role.CLERK))
    assert ([own.name for own in found.people], found.fields, found.confusions) == (["bob"], [], [])
