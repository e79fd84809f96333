from dataclasses import replace

import pytest

from taskorder.errors import InputError
from taskorder.forms.field import AnswerCheck, Need
from taskorder.forms.records import Records
from taskorder.suggesting.backlog import coding, filling
from taskorder.workspace import forms, models
from tests.support.entering import CREW, REPAIRS, REPORT, SYSTEM, answer, entered, reopen, save, submit


@pytest.fixture(autouse=True)
def crew_only_for_motors(workspace):
    condition = "${system} = 'Motor'"
    forms.edit_field(
        workspace, REPAIRS, CREW, lambda field: replace(field, need=Need.REQUIRED).with_logic(condition=condition)
    )


def test_an_answer_that_no_longer_applies_is_not_saved(workspace):
    save(workspace, answer(workspace, "a" * 32, {CREW: ["Red"], SYSTEM: ["Valve"]}))
    assert entered(workspace)[0]["crew"] is None


def test_a_correction_that_opens_a_required_field_needs_its_answer(workspace):
    draft = answer(workspace, reopen(workspace, submit(workspace, system="Valve")), {SYSTEM: ["Motor"]})
    with pytest.raises(InputError, match='"crew" is required'):
        save(workspace, draft)


def test_a_program_is_told_of_an_answer_that_does_not_apply(workspace):
    with pytest.raises(InputError, match='"crew" does not apply'):
        submit(workspace, system="Valve", crew="Red")


def test_a_failed_check_gives_the_leads_message(workspace):
    checks = (AnswerCheck("string-length(.) > 3", "Say more."),)
    forms.edit_field(workspace, REPAIRS, REPORT, lambda field: field.with_logic(checks=checks))
    with pytest.raises(InputError, match="Say more"):
        submit(workspace, report="no")


def test_filling_and_coding_leave_out_what_does_not_apply(workspace):
    stored = forms.get(workspace, REPAIRS)
    suggester = models.current(workspace, stored).suggester
    system = stored.form.fields[SYSTEM]
    records = Records.from_rows(
        stored.form, [["leak", (system.choices.value_id(each),)] for each in ("Motor", "Valve")]
    )
    guessed = [each.row for each in filling.guesses(suggester, records, 0) if each.field.id == CREW]
    coded = [CREW in each for each in coding.propose(suggester, stored.order, records, 0.5)]
    assert (guessed, coded) == ([0], [True, False])
