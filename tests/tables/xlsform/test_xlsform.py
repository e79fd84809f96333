import pytest
from pyxform.xls2xform import convert

import taskorder
from taskorder.forms import edits
from taskorder.forms.choices import Choices
from taskorder.forms.field import AnswerCheck, Field, Logic
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.ordering import rules
from taskorder.tables import settings_file
from taskorder.tables.options import ReadOptions
from taskorder.tables.xlsform import writing
from tests.support import xlsforms


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return xlsforms.write(tmp_path_factory.mktemp("xlsform") / "household.xlsx")


@pytest.fixture(scope="module")
def imported(path):
    return taskorder.read_records(path)


@pytest.fixture(scope="module")
def surveyor(imported):
    return taskorder.train(imported)


def written_and_read(form, order, tmp_path):
    content = writing.write(form, rules.mended(form, order))
    convert(content, validate=False)
    (tmp_path / "out.xlsx").write_bytes(content)
    return taskorder.read_records(tmp_path / "out.xlsx").form


def test_what_is_not_supported_is_listed_by_row(imported):
    assert [note.split(":")[0] for note in imported.notes] == ['Row 17, "child"', 'Row 20, "again"']


def test_a_person_picks_the_language(path):
    assert taskorder.read_records(path, language="ar").form.field("tank").choices.caption(0) == "نعم"


@pytest.mark.parametrize(("age", "tank", "extra"), [(30, "no", set()), (70, "yes", {"pension", "sources"})])
def test_the_form_alone_asks_what_applies(surveyor, age, tank, extra):
    entry = surveyor.start({"region": "n", "age": age, "tank": tank})
    assert {step.field for step in entry.proposals()} == {"town", "again"} | extra


def test_a_filter_narrows_its_list(surveyor):
    assert [each.label for each in surveyor.start({"region": "s"}).suggest("town").suggestions] == ["Elm"]


def test_an_answer_is_set_aside_and_comes_back(surveyor):
    entry = surveyor.start({"tank": "yes", "litres": 500})
    entry.answer("tank", "no")
    assert (entry.values, entry.set_aside) == ({"tank": ["no"]}, {"litres": "500"})
    entry.answer("tank", "yes")
    assert entry.values["litres"] == "500"


def test_a_model_file_keeps_the_checks(surveyor, tmp_path):
    surveyor.save(tmp_path / "model")
    assert taskorder.load(tmp_path / "model").start({"age": 460}).problems == {"age": "Adults only."}


@pytest.mark.parametrize(
    "export",
    [
        "tank,sources\nyes,piped well\nno,",
        "home/tank;water/sources\nyes;piped well\nno;",
        "home-tank,water-sources\nyes,piped well\nno,",
        'Water tank?,Sources\nYes,"Piped water Dug well, open"\nNo,',
        "خزان؟,المصادر\nنعم,أنابيب بئر\nلا,",
        "tank,sources/piped,sources/well,sources/unknown\nyes,1,1,0\nno,,,",
        "tank,sources,sources/piped,sources/well\nyes,piped well,1,1\nno,,,",
    ],
)
def test_answers_are_read_however_they_were_exported(path, tmp_path, export):
    (tmp_path / "answers.csv").write_text(export, encoding="utf-8")
    answers = taskorder.read_records(tmp_path / "answers.csv", xlsform=path).answers()
    assert [(each["tank"], each["sources"]) for each in answers] == [(["yes"], ["piped", "well"]), (["no"], None)]


def test_a_cell_that_means_not_answered_is_no_value(path, tmp_path):
    (tmp_path / "answers.csv").write_text("tank,again\nno,n/a\nno,yes")
    records = taskorder.read_records(tmp_path / "answers.csv", xlsform=path, missing=["n/a"])
    assert [each["again"] for each in records.answers()] == [None, ["yes"]]


def test_history_that_breaks_a_rule_is_kept_and_noted(path, tmp_path):
    (tmp_path / "answers.csv").write_text("age,tank,litres\n460,no,9\n30,no,")
    records = taskorder.read_records(tmp_path / "answers.csv", xlsform=path)
    assert next(records.answers())["litres"] == "9"
    assert sum(note.startswith("1 of the records") for note in records.notes) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("select_one nope | a | A", "not a valid XLSForm"),
        ("begin_group | g | G\nselect_one yn | a | A", "not a valid XLSForm"),
        ("select_one yn | a | A | ${b} = 1\nselect_one yn | b | B | ${a} = 1", "circle"),
        ("select_one yn | a | A | " + "1 or " * 3000 + "1", "Row 2.*10,000 characters"),
    ],
    ids=["list", "group", "cycle", "size"],
)
def test_a_broken_form_gets_a_clear_message(tmp_path, rows, message):
    with pytest.raises(taskorder.TaskorderError, match=message):
        taskorder.read_records(xlsforms.write(tmp_path / "broken.xlsx", f"type | name | label | relevant\n{rows}"))


def test_an_imported_form_goes_out_with_only_its_rows_moved(imported, tmp_path):
    form = imported.form
    order = rules.mended(form, [field.id for field in reversed(form.choice_fields)])
    back = written_and_read(form, order, tmp_path)
    assert [field.name for field in back.choice_fields] == [form.fields[each].name for each in order]
    assert {title: sorted(rows) for title, rows in back.xlsform.sheets.items()} == {
        title: sorted(rows) for title, rows in form.xlsform.sheets.items()
    }


def test_a_leads_changes_to_an_imported_form_go_out_too(imported, tmp_path):
    form = imported.form.with_field(imported.form.field("town").with_logic(condition="${region} = 'n'"))
    back = written_and_read(edits.add_field(form, "roof", Kind.SINGLE, ["tin"]), [], tmp_path)
    assert (back.field("town").logic.condition, back.field("roof").choices.values) == ("${region} = 'n'", ("tin",))


def test_a_plain_form_goes_out_with_its_conditions_under_names_that_xlsform_allows(tmp_path):
    fields = (
        Field(
            0, "1st part", Kind.MULTI, choices=Choices(values=("Pump seal", "=A1")), logic=Logic(section=("Machine",))
        ),
        Field(
            1,
            "cause}",
            Kind.SINGLE,
            choices=Choices(values=("Wear",), parent=0),
            logic=Logic(condition="selected(${1st part}, 'Pump seal')"),
        ),
        Field(2, "cost", Kind.NUMBER, logic=Logic(checks=(AnswerCheck(". > 0", "Above 0."),))),
    )
    form = Form("repairs", fields)
    back = written_and_read(form.with_field(fields[1].with_choices(under={0: frozenset([0])})), [], tmp_path)
    part = back.field("_1st_part")
    closed = [Scope(back, {part.id: (value,)}).closed for value in part.choices.values]
    assert (closed, back.field("cause_").choices.parent) == ([set(), {back.field("cause_").id}], part.id)


def test_a_settings_file_keeps_the_logic_under_format_3(imported):
    form = imported.form
    parsed = settings_file.SettingsFile.parse(settings_file.dump(form, [], ReadOptions()), "form.toml")
    assert (parsed.format, parsed.applied_to(Form("household", ())).fields) == (3, form.fields)
