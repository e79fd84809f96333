"""What an XLSForm's rows mean once they are a form here."""

import zipfile
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from pyxform.xls2xform import convert

import taskorder
from taskorder.forms import conformity, edits
from taskorder.forms.field import Presence
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Records
from taskorder.scoring.replay import Replayer
from taskorder.tables.documents import with_documents_read
from taskorder.tables.options import ReadOptions
from taskorder.tables.xlsform import surveys, writing
from tests.support import random_forms, xlsforms

CHOICES = """
list_name | name | label | region
yn | yes | Yes
yn | no | No
region | n | North
region | s | South
same_label | n1 | Central | n
same_label | s1 | Central | s
same_name | d1 | Hills | n
same_name | d1 | Coast | s
meals | 1 | 0
meals | 2 | 1
meals | 3 | 2
who | self | ${last}, as said
"""
REGION = "select_one region | region | Region\n"
HEADER = "type | name | label | relevant | constraint | calculation | required | choice_filter | default | parameters\n"


def content_of(rows, **sheets):
    survey = xlsforms.as_rows(f"{HEADER}{rows}\nselect_one yn | last | Last")
    settings = [{}, {"allow_choice_duplicates": "yes"}]
    return xlsforms.as_bytes(survey=survey, choices=xlsforms.as_rows(CHOICES), settings=settings, **sheets)


def form_of(rows, **sheets):
    return random_forms.read(content_of(rows, **sheets))


def by_id(form, answers):
    return {form.field(name).id: form.field(name).parse(answer) for name, answer in answers.items()}


def problems(form, **answers):
    return {form.fields[at].name: text for at, text in conformity.problems(form, by_id(form, answers)).items()}


def applies(form, name, **answers):
    return form.field(name).id not in Scope.finished(form, by_id(form, answers)).closed


def read(rows, export):
    return surveys.answers_to(form_of(rows), export.encode(), "answers.csv", ReadOptions())


def begun(rows, **answers):
    return taskorder.train(Records.from_rows(form_of(rows), [])).start(answers)


def beside(folder, name):
    """Read a form whose list is in a file with this name."""
    (folder / "form.xlsx").write_bytes(content_of(f"select_one_from_file {name} | town | Town"))
    return taskorder.read_records(folder / "form.xlsx")


def test_a_new_record_reads_today():
    tomorrow = (datetime.now().astimezone() + timedelta(days=2)).date().isoformat()
    assert "born" in problems(form_of("today | today\ndate | born | Born | | . <= ${today}"), born=tomorrow)


def test_an_old_record_reads_its_own_day():
    form = form_of("today | today\ntext | why | Why | ${today} < date('2020-01-01')")
    assert applies(form, "why", today="2019-05-05")


def test_a_time_of_today_is_not_after_today():
    now = datetime.now().astimezone().replace(tzinfo=None).isoformat(timespec="seconds")
    assert not problems(form_of("dateTime | seen | Seen | | . <= today()"), seen=now)


@pytest.mark.parametrize(("adults", "failing"), [(10, set()), (11, {"people"})])
def test_a_calculation_has_a_check(adults, failing):
    form = form_of("integer | adults | Adults\ncalculate | people | | | . <= 20 | ${adults} * 2")
    assert problems(form, adults=adults).keys() == failing


@pytest.mark.parametrize(("age", "found"), [(30, {}), (12, {"stop": "12 is too young."})])
def test_a_required_note_stops_a_record(age, found):
    form = form_of("integer | age | Age\nnote | stop | ${age} is too young. | ${age} < 18 | | | yes")
    assert problems(form, age=age) == found


def test_a_required_note_whose_condition_is_not_supported_stops_nothing():
    assert not problems(form_of("note | stop | No. | pulldata('a', 'b', 'c', 'd') | | | yes"))


@pytest.mark.parametrize(("answers", "is_asked"), [({"age": 1}, False), ({"b/age": 1}, True)])
def test_a_path_leads_to_the_question_in_its_own_group(answers, is_asked):
    group = "begin_group | {0} | {0}\ninteger | age | Age\ntext | why_{0} | Why | ../age = 1\nend_group\n"
    assert applies(form_of(group.format("a") + group.format("b")), "why_b", **answers) is is_asked


def test_a_calculation_outside_a_group_may_serve_within_it():
    rows = "calculate | twice | | | | ${n} * 2\nbegin_group | g | G\nselect_one meals | n | N\n"
    assert form_of(rows + "text | why | Why | ${twice} > 2\nend_group").field("why").logic.section == ("G",)


@pytest.mark.parametrize(
    ("question_type", "good", "bad"),
    [("geopoint", "-1.29 36.82 1700 5", "91 36"), ("geotrace", "1 2; 3 4", "1 2"), ("time", "9:30", "25:00")],
)
def test_a_typed_answer_must_have_the_shape_of_its_type(question_type, good, bad):
    form = form_of(f"{question_type} | own | Own")
    assert [bool(problems(form, own=answer)) for answer in (good, bad)] == [False, True]


def test_a_range_has_steps():
    form = form_of("range | own | Own | | | | | | | start=0 end=1 step=0.1")
    assert [bool(problems(form, own=answer)) for answer in ("0.3", "0.35")] == [False, True]


def test_answers_load_without_their_photos(tmp_path):
    records = with_documents_read(read("image | photo | Photo", "photo,last\n1.jpg,yes"), tmp_path)
    assert (records.form.field("photo").kind, next(records.answers())["photo"]) == (Kind.DOCUMENT, "1.jpg")


def test_a_choices_label_shows_an_answer():
    entry = begun("select_one who | who | Who", last="no")
    assert [suggestion.label for suggestion in entry.suggest("who").suggestions] == ["No, as said"]


def test_one_name_has_the_label_of_its_region():
    entry = begun(REGION + "select_one same_name | own | Own | | | | | region = ${region}", region="s")
    assert entry.suggest("own").suggestions[0].label == "Coast"


@pytest.mark.parametrize("choice_filter", ["region = ${region}", "starts-with(name, ${region})"])
def test_one_label_is_the_value_of_its_region(choice_filter):
    rows = f"{REGION}select_one same_label | own | Own | | | | | {choice_filter}"
    answers = read(rows, "Own,Region\nCentral,South\nCentral,North\nCentral,").answers()
    assert [answer["own"] for answer in answers] == [["s1"], ["n1"], ["Central"]]


@pytest.mark.parametrize(
    ("export", "names"),
    [
        ("meals\n1\n0\n2", "213"),
        ("How many\n1\n3\n2", "132"),
        ("meals,last\n1,yes\n2,no", "12"),
        ("How many\n1\n2", "23"),
        ("meals,region\n1,North\n2,South", "23"),
    ],
)
def test_a_column_holds_names_or_labels_throughout(export, names):
    answers = read(REGION + "select_one meals | meals | How many", export).answers()
    assert "".join(answer["meals"][0] for answer in answers) == names


def test_json_lists_in_our_own_export_are_read_as_lists():
    answers = read("select_multiple yn | own | Own", 'own\n"[""yes"", ""no""]"\n"[""no""]"').answers()
    assert [answer["own"] for answer in answers] == [["yes", "no"], ["no"]]


def test_replay_offers_nothing_that_a_filter_turns_down():
    records = read(
        REGION + "select_one same_label | own | Own | | | | | starts-with(name, ${region})",
        "region,own\n" + "n,n1\n" * 8 + "s,n1\n",
    )
    model = taskorder.train(records).state.suggester.model
    assert np.isinf(Replayer(model, records).replay([0, 1, 2]).best_rank[:, 1]).tolist() == [False] * 8 + [True]


LIST_FILES = {
    "towns.csv": "name,label\nash,Ash\n",
    "towns.xml": "<root><item><name>ash</name><label>Ash</label></item></root>",
    "towns.geojson": '{"features": [{"id": "ash", "properties": {"title": "Ash"}}]}',
}


@pytest.mark.parametrize("name", LIST_FILES)
def test_a_list_is_read_from_beside_the_form(tmp_path, name):
    (tmp_path / name).write_text(LIST_FILES[name])
    assert beside(tmp_path, name).form.field("town").choices.captions(["ash"]) == ["Ash"]


def test_a_list_is_read_from_the_forms_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "form.zip", "w") as packed:
        packed.writestr("Form.xlsx", content_of("select_one_from_file towns.csv | town | Town"))
        packed.writestr("media/towns.csv", LIST_FILES["towns.csv"])
    assert taskorder.read_records(tmp_path / "form.zip").form.field("town").choices.values == ("ash",)


def test_a_list_that_is_missing_is_named_by_its_row(tmp_path):
    assert beside(tmp_path, "towns.csv").notes[0].startswith('Row 2, "town": its list towns.csv')


def test_a_list_without_its_column_of_names_is_refused(tmp_path):
    (tmp_path / "towns.csv").write_text("code,label\nash,Ash\n")
    with pytest.raises(taskorder.TaskorderError, match='no column "name"'):
        beside(tmp_path, "towns.csv")


def test_a_list_is_read_from_the_sheet_of_external_choices():
    listed = [{"list_name": "towns", "name": "ash", "label": "Ash", "region": "s"}]
    rows = REGION + "select_one_external towns | town | Town | | | | | region=${region}"
    assert form_of(rows, external_choices=listed).field("town").choices.under == {0: {1}}


def downloaded(form):
    content = writing.write(form, [field.id for field in form.choice_fields])
    convert(content, validate=False)
    return random_forms.read(content)


def test_a_download_has_the_list_from_another_file(tmp_path):
    (tmp_path / "towns.csv").write_text(LIST_FILES["towns.csv"])
    form = beside(tmp_path, "towns.csv").form
    assert downloaded(form).field("town").choices.values == ("ash",)


def test_a_value_that_is_added_goes_to_no_other_question_with_that_list():
    form = form_of("select_one yn | first | First")
    back = downloaded(form.with_field(edits.with_new_values(form.field("first"), ["maybe"])))
    assert [field.choices.values for field in back.fields] == [("yes", "no", "maybe"), ("yes", "no")]


def test_a_new_label_goes_out_under_the_old_name():
    form = form_of(REGION)
    listed = form.field("region").choices.code_list
    changed = form.field("region").with_choices(code_list=replace(listed, labels=listed.labels | {0: "Upland"}))
    assert downloaded(form.with_field(changed)).field("region").choices.captions(["n", "s"]) == ["Upland", "South"]


def test_a_retired_question_is_not_asked_in_the_download():
    form = form_of("image | photo | Photo | | | | yes | | | max-pixels=640")
    assert not downloaded(form.with_field(replace(form.fields[0], presence=Presence.RETIRED))).field("photo").is_asked


def test_a_group_whose_questions_are_retired_is_not_shown():
    form = form_of("begin_group | g | G\ntext | why | Why\nend_group")
    content = writing.write(form.with_field(replace(form.fields[0], presence=Presence.RETIRED)), [1])
    assert "<group" not in convert(content, validate=False).xform


def test_a_question_that_an_earlier_release_ignored_stays_in_the_download():
    form = form_of("image | photo | Photo")
    stored = replace(
        form.with_field(replace(form.fields[0], kind=Kind.IGNORED)), xlsform=replace(form.xlsform, edition=1)
    )
    assert downloaded(stored).field("photo").kind is Kind.DOCUMENT
