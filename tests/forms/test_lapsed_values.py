"""A value that has lapsed, or was erased, shows nowhere and breaks nothing."""

import pytest

import taskorder
from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.multilabel.datasets.dataset import labels_of
from taskorder.tables import matching
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile, dump
from taskorder.tables.xlsform.rows import RowMaker

SYSTEM, PART = 1, 2


@pytest.fixture(params=[edits.with_lapsed, edits.with_erased])
def form(request):
    form = edits.add_field(Form("repairs", ()), "report", Kind.TEXT)
    form = edits.add_field(form, "system", Kind.MULTI, ["Pump", "Valve", "Gone"])
    form = edits.add_field(form, "part", Kind.SINGLE, ["Seal", "Stem"])
    form = edits.with_parent(form, PART, SYSTEM, {0: frozenset([0, 2]), 1: frozenset([2])})
    return request.param(form, {SYSTEM: [2]})


def test_a_settings_file_leaves_it_out(form):
    content = dump(form, [SYSTEM, PART], ReadOptions())
    assert SettingsFile.parse(content, "form.toml").fields[SYSTEM].values == ["Pump", "Valve"]


def test_its_own_settings_leave_the_form_as_it_is(form):
    assert SettingsFile.parse(dump(form, [SYSTEM, PART], ReadOptions()), "form.toml").applied_to(form) == form


def test_nothing_stands_under_it(form):
    assert form.fields[PART].choices.under == {0: {0}}


def test_an_xlsform_leaves_it_out(form):
    assert "Gone" not in RowMaker(form).question(form.fields[PART])["choice_filter"]


def test_it_is_no_label_of_an_experiment(form):
    assert [name for _, _, name in labels_of([form.fields[SYSTEM]])] == ["Pump", "Valve"]


def test_another_value_can_take_its_name(form):
    assert edits.renamed(form.fields[SYSTEM], 0, "Gone").choices.value_id("gone") == 0


def test_a_blank_does_not_find_it(form):
    assert form.fields[SYSTEM].choices.own_id("") is None


def test_a_further_file_brings_it_as_a_new_value(form):
    read = matching.read_for(form, b"report,system,part\nleaks,Gone,Seal\n", "more.csv", ReadOptions(), False)
    assert matching.fitted(read, form).notes == ('New values of "system": "Gone".',)


def test_it_is_not_suggested(form):
    records = Records.from_rows(form, [("pump leaks", (0,), (0,)), ("valve sticks", (1,), (1,))] * 5)
    step = taskorder.train(records).start({"report": "gone"}).suggest("system", k=None)
    assert {suggestion.value for suggestion in step.suggestions} == {"Pump", "Valve"}
