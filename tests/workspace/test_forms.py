import pytest

import taskorder
from taskorder.changes.content import Arrival
from taskorder.changes.record import Selection
from taskorder.forms.kinds import Kind
from taskorder.tables.options import ReadOptions
from taskorder.workspace import demos, field_edits, forms, importing, records
from taskorder.workspace.importing import File
from tests.support import samples


def test_a_stored_form_equals_its_file(workspace, repairs_file):
    stored, read = records.load(workspace, 1, records.EVERY), taskorder.read_records(repairs_file)
    assert (stored.form, list(stored.rows())) == (read.form, list(read.rows()))


def test_a_file_is_imported_once(workspace, repairs_file):
    assert importing.open_file(workspace, File.at(repairs_file), ReadOptions()).stored.id == 1
    assert records.count(workspace, 1, records.EVERY) == 400


@pytest.mark.parametrize("name", ["repairs", "debian"])
def test_another_file_of_the_same_name_becomes_another_form(workspace, tmp_path, name):
    made = importing.open_file(
        workspace, File.at(samples.write_csv(tmp_path / f"{name}.csv", samples.repairs(30))), ReadOptions()
    )
    assert made.stored.form.name == f"{name} (2)"
    assert f"{name} (2)" in made.report.notes[-1]


@pytest.mark.parametrize("name", demos.DEMOS)
def test_training_sees_no_examples_text(workspace, name):
    form_id = forms.named(workspace, name).id
    examples = records.load(workspace, form_id, Selection(arrivals=[Arrival.EXAMPLE])).texts()
    assert len(examples) == demos.DEMOS[name].examples
    assert set(examples).isdisjoint(records.load(workspace, form_id, records.LEARNED_FROM).texts())


def test_text_that_becomes_a_date_dates_the_records(workspace, tmp_path):
    rows = [{"day": f"{28 - n}.03.2026"} | row for n, row in enumerate(samples.repairs(20))]
    file = File.at(samples.write_csv(tmp_path / "dated.csv", rows))
    form_id = importing.open_file(workspace, file, ReadOptions(text=("day", "report"))).stored.id
    field_edits.set_kind(workspace, form_id, 0, Kind.DATE)
    assert forms.get(workspace, form_id).form.date_field.calendar.date_format == "%d.%m.%Y"
