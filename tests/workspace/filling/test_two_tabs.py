"""No saved answer changes unless its person has seen it, whatever two tabs do."""

import random
import uuid
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest

from taskorder import TaskorderError
from taskorder.errors import ConflictError, InputError
from taskorder.workspace import forms, records
from taskorder.workspace.changesets.reports import differences
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from tests.support.entering import (
    CREW,
    REPAIRS,
    REPORT,
    SYMPTOMS,
    SYSTEM,
    answer,
    entered,
    key_of,
    latest,
    reopen,
    save,
    shown,
    submit,
)


@pytest.fixture
def record_id(workspace):
    return submit(workspace, report="first", system="Pump", symptoms=["leak"], crew="Red")


def stored(workspace, name):
    return entered(workspace)[0][name]


def others(draft):
    """By field id, the answers from elsewhere that the draft's are in conflict with."""
    return shown(draft, {field_id: conflict.standing for field_id, conflict in draft.conflicts.items()})


def settle(workspace, draft, field_id, kept):
    choice = Confirmation(uuid.uuid4().hex, field_id, kept, replaces=others(draft)[field_id])
    return drafts.confirm(workspace, key_of(draft), [choice])


def delete(workspace, record_id, deleted=True):
    records.set_deleted(workspace, REPAIRS, latest(workspace, record_id), deleted, "cy")


@pytest.fixture(params=["two drafts", "one draft"])
def late(request, workspace, record_id):
    """B has changed the text that A has changed and saved. A duplicated tab may share its draft."""
    first = reopen(workspace, record_id)
    if request.param == "one draft":
        second = first = answer(workspace, first, {SYSTEM: ["Valve"]})
    else:
        second = reopen(workspace, record_id)
    save(workspace, answer(workspace, first, {REPORT: "by A"}))
    return answer(workspace, second, {REPORT: "by B"})


def test_the_second_change_to_a_field_is_stopped_with_both_answers(workspace, late):
    assert (shown(late)[REPORT], others(late)) == ("by B", {REPORT: "by A"})
    for _ in range(2):  # a Save that is sent again is no choice
        with pytest.raises(ConflictError, match="Choose which to keep"):
            save(workspace, late)
    assert stored(workspace, "report") == "by A"


@pytest.mark.parametrize("kept", ["by A", "by B"])
def test_the_person_chooses_which_to_keep(workspace, late, kept):
    save(workspace, settle(workspace, late, REPORT, kept))
    assert [each["report"] for each in entered(workspace)] == [kept]


def test_a_choice_does_not_cover_a_third_answer(workspace, record_id, late):
    chosen = settle(workspace, late, REPORT, "by B")
    save(workspace, answer(workspace, reopen(workspace, record_id), {REPORT: "by C"}))
    with pytest.raises(ConflictError):
        save(workspace, chosen)


def test_discard_reopen_and_save_after_a_conflict_undo_nothing(workspace, record_id, late):
    drafts.discard(workspace, key_of(late))
    save(workspace, drafts.get(workspace, key_of(late)))
    save(workspace, reopen(workspace, record_id))
    assert stored(workspace, "report") == "by A"


def test_changes_to_different_fields_both_hold(workspace, record_id):
    second = answer(workspace, reopen(workspace, record_id), {CREW: ["Blue"], REPORT: "first"})
    save(workspace, answer(workspace, reopen(workspace, record_id), {REPORT: "by A"}))
    save(workspace, second)
    assert (stored(workspace, "report"), stored(workspace, "crew")) == ("by A", ["Blue"])


def test_another_tick_in_the_same_list_is_not_dropped(workspace, record_id):
    second = reopen(workspace, record_id)
    save(workspace, answer(workspace, reopen(workspace, record_id), {SYMPTOMS: ["leak", "heat"]}))
    assert others(answer(workspace, second, {SYMPTOMS: ["leak", "noise"]})) == {SYMPTOMS: ["leak", "heat"]}


def test_a_saved_draft_does_not_say_saved_for_stale_values(workspace):
    draft = answer(workspace, "a", {REPORT: "first"})
    save(workspace, answer(workspace, reopen(workspace, save(workspace, draft)), {REPORT: "second"}))
    with pytest.raises(ConflictError):
        save(workspace, draft)
    assert drafts.get(workspace, key_of(draft)).answers[REPORT] == "second"


def test_saving_never_brings_a_deleted_record_back(workspace, record_id):
    draft = answer(workspace, reopen(workspace, record_id), {REPORT: "kept"})
    delete(workspace, record_id)
    with pytest.raises(TaskorderError, match="cy deleted record"):
        save(workspace, draft)
    delete(workspace, record_id, deleted=False)
    save(workspace, draft)
    assert stored(workspace, "report") == "kept"


@pytest.mark.parametrize(
    ("text", "crew", "unconsidered"), [("", "Red", True), ("x", "Red", False), ("", "Blue", False)]
)
def test_a_record_of_nothing_but_enter_presses_is_questioned(workspace, text, crew, unconsidered):
    given = [Confirmation("text", REPORT, text), Confirmation("crew", CREW, [crew], preselected=["Red"])]
    assert saving.is_unconsidered(drafts.confirm(workspace, Key(REPAIRS, "a"), given)) is unconsidered


class Tab:
    """It knows only what its last reply showed. `overwritten` holds each answer that its person knowingly replaced."""

    def __init__(self, workspace, rng, overwritten):
        self.workspace = workspace
        self.rng = rng
        self.overwritten = overwritten
        self.start()

    def start(self):
        self.draft = drafts.get(self.workspace, Key(REPAIRS, uuid.uuid4().hex))

    def answer(self):
        field = self.rng.choice([REPORT, CREW])
        self.overwritten.append((field, shown(self.draft).get(field)))
        unique = f"{self.rng.getrandbits(48):x}"
        self.draft = answer(self.workspace, self.draft, {field: unique if field == REPORT else [unique]})

    def choose(self):
        for field, other in list(others(self.draft).items())[:1]:
            kept = self.rng.choice([other, shown(self.draft)[field]])
            self.overwritten.append((field, other))
            self.draft = settle(self.workspace, self.draft, field, kept)

    def save(self):
        try:
            record = reopen(self.workspace, save(self.workspace, self.draft))
        except (ConflictError, InputError):
            return self.reload()
        assert shown(self.draft, self.draft.changed).items() <= shown(record).items()
        return self.start()

    def discard(self):
        drafts.discard(self.workspace, key_of(self.draft))
        self.start()

    def reload(self):
        self.draft = drafts.get(self.workspace, key_of(self.draft))

    def reopen(self):
        for record_id in records.ids(self.workspace, REPAIRS, records.ENTERED, 1, newest=False):
            self.draft = reopen(self.workspace, record_id)

    def delete(self):
        if self.draft.record:
            with suppress(ConflictError):
                records.set_deleted(
                    self.workspace, REPAIRS, self.draft.record, not self.draft.record.content.deleted, None
                )


@pytest.mark.parametrize("seed", range(2))
def test_three_tabs_at_random_overwrite_nothing_unseen(workspace, seed):
    rng = random.Random(seed)
    overwritten = []
    tabs = [Tab(workspace, rng, overwritten) for _ in range(3)]
    weights = {"answer": 8, "save": 6, "reopen": 5, "choose": 3, "duplicate": 2, "reload": 1, "discard": 1, "delete": 1}
    for action in rng.choices(list(weights), list(weights.values()), k=250):
        tab, other = rng.sample(tabs, 2)
        if action == "duplicate":
            tab.draft = other.draft
        else:
            getattr(tab, action)()

    changes = [
        (change.field.id, change.field.show(change.before))
        for deleted in (False, True)
        for record_id in records.ids(workspace, REPAIRS, replace(records.ENTERED, deleted=deleted), 999)
        for pair in pairwise(records.with_versions(workspace, REPAIRS, record_id)[1])
        for change in differences(forms.get(workspace, REPAIRS).form, *(version.content for version in pair))
    ]
    assert len(changes) > 5
    assert [change for change in changes if change not in overwritten] == []
