from datetime import datetime, timedelta

import pytest

from taskorder.forms import edits
from taskorder.forms.field import Clock
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import moments
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, records
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.importing import File
from tests.support import random_forms, xlsforms
from tests.support.entering import REPAIRS, SYSTEM, answer, entered, key_of, reopen, save, submit


@pytest.fixture
def timed(workspace):
    def with_clocks(form):
        for clock in Clock:
            form = edits.add_field(form, clock, Kind.IGNORED)
            form = form.with_field(form.fields[-1].with_logic(clock=clock))
        return form

    forms.edit(workspace, REPAIRS, with_clocks)
    return workspace


def test_a_posted_record_gets_its_day(timed):
    before = moments.today()
    submit(timed, system="Valve")
    assert entered(timed)[0]["today"] in (before, moments.today())


def test_a_record_starts_when_its_first_question_came_up(timed):
    draft = drafts.confirm(timed, Key(REPAIRS, "a" * 32), [Confirmation("b" * 32, SYSTEM, ["Valve"], seconds=60)])
    saving.save(timed, key_of(draft), draft.row.revision)
    start, end = (datetime.fromisoformat(entered(timed)[0][name]) for name in ("start", "end"))
    assert timedelta(seconds=59) < end - start < timedelta(seconds=120)


def test_a_correction_keeps_the_times(timed):
    record_id = submit(timed, system="Valve", today="2020-01-01")
    first = entered(timed)[0]
    save(timed, answer(timed, reopen(timed, record_id), {SYSTEM: ["Motor"]}))
    assert [entered(timed)[0][clock] for clock in Clock] == ["2020-01-01", first["start"], first["end"]]


def test_the_names_of_photos_that_did_not_come_are_kept(workspace):
    survey = xlsforms.as_rows("type | name | label\nimage | photo | Photo\nselect_one yn | tank | Tank")
    form = random_forms.read(xlsforms.as_bytes(survey=survey, choices=xlsforms.as_rows(xlsforms.CHOICES)))
    form_id = importing.create_empty(workspace, form).id
    importing.add_file(workspace, form_id, File("answers.csv", b"photo,tank\n1.jpg,yes\n"), ReadOptions())
    assert next(records.load(workspace, form_id, records.EVERY).answers())["photo (file name)"] == "1.jpg"
