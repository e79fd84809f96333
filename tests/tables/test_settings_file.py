from dataclasses import replace

import pytest

import taskorder
from taskorder import TaskorderError
from taskorder.forms import edits
from taskorder.forms.field import Need
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.settings import Place, Rule, Settings, Ticking
from taskorder.tables.options import ReadOptions
from taskorder.tables.settings_file import SettingsFile, dump


@pytest.fixture
def form(repairs_file):
    return taskorder.read_records(repairs_file).form


def test_every_setting_survives_the_file(form):
    part = replace(form.field("part"), label='"Teil"\n\x01', need=Need.REQUIRED, weight=2.5).with_choices(
        closed=True, parent=1
    )
    edited = edits.merge(
        form.with_field(part.with_choices(under={0: frozenset([1])}, retired=frozenset([2]))), 3, [0], 1
    )
    edited = edits.add_field(edited, "cost [€]", Kind.NUMBER)
    rules = Rule(4, Place.LAST), Rule(3, Place.AT, 2), Rule(1, Place.BEFORE, 3)
    edited = replace(edited, rules=rules, settings=Settings(ticking=Ticking.BEST_F1, retrain_after=7))
    content = dump(edited, [1, 3, 2, 4], ReadOptions(separator=";"))
    parsed = SettingsFile.parse(content, "form.toml")
    assert (parsed.applied_to(form), parsed.applied_to(edited), parsed.order_in(form)) == (edited, edited, [1, 3, 2, 4])
    assert parsed.read_options(ReadOptions()).separator == ";"
    assert parsed.applied_to(Form("repairs", ())).field("symptoms").choices.merged


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("order = [", "not valid TOML"),
        ("format = 4", "newer taskorder"),
        ("[settings]\nmodle = 1", "settings, modle"),
        ("[settings]\naddition_cost = nan", "above 0"),
        ('[[fields]]\nname = "crew"\nkind = "lst"', "fields, number 1, kind"),
        ('[[fields]]\nname = "crew"\nkind = "text"', "cannot change from single to text"),
        ('[[fields]]\nname = "crew"\nkind = "single"\nparent = "crew"', '"crew" before "crew"'),
        ('[[rules]]\nfield = "crw"\nat = 1', 'Did you mean "crew"'),
        ('[[rules]]\nfield = "crew"', "either before"),
    ],
)
def test_a_mistake_is_named(form, text, message):
    with pytest.raises(TaskorderError, match=message):
        SettingsFile.parse(text.encode(), "form.toml").applied_to(form)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_in_any_usual_encoding(encoding):
    assert SettingsFile.parse('order = ["Größe"]'.encode(encoding), "form.toml").order == ["Größe"]


def test_queue_for_survives_the_file(form):
    content = dump(replace(form, settings=Settings(queue_for=("crew",))), [1, 2, 3, 4], ReadOptions())
    assert SettingsFile.parse(content, "form.toml").applied_to(form).settings.queue_for == ("crew",)


def test_queue_for_must_name_fields(form):
    with pytest.raises(TaskorderError, match=r'queue_for.*"crow"'):
        SettingsFile.parse(b'[settings]\nqueue_for = ["crow"]', "form.toml").applied_to(form)
