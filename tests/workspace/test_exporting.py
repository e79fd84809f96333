import csv
import io

import pytest

from taskorder import TaskorderError
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, exporting, importing, records
from taskorder.workspace.exporting import Wishes
from taskorder.workspace.updates import exchange

SOURCES = {
    "repeated": "site,Labels,Labels\nN,a,b\nS,b,\nN,c,a\nS,,\n",
    "numbered": "site,Tag 1,Tag 2\nN,a,b\nS,b,\nN,c,a\nS,,\n",
    "options": "site,faults/leak,faults/heat,faults/wear\nN,1,0,1\nS,0,1,0\nN,0,0,0\n",
    "summary": "site,faults,faults/leak,faults/heat\nN,leak heat,1,1\nS,heat,0,1\n",
    "separators": 'site;faults\nN;"leak;#heat"\nS;heat\nN;"wear;#leak"\n',
}


@pytest.fixture
def export(tmp_path):
    workspace = Workspace(tmp_path)

    def export(source, wishes, ending=".csv", **saved):
        form_id = importing.into(workspace, "f", importing.File("f.csv", source.encode()), ReadOptions()).stored.id
        if saved:
            exchange.post(workspace, form_id, saved, None, None)
        table = exporting.Table(workspace, form_id, records.EVERY)
        return (
            b"".join(exporting.written(workspace, form_id, table, ending, wishes)).decode("utf-8-sig").replace("\r", "")
        )

    return export


@pytest.mark.parametrize("name", SOURCES)
def test_the_source_gets_its_own_file_back(export, name):
    assert export(SOURCES[name], Wishes(like_source=True)) == SOURCES[name]


def test_a_longer_list_gets_a_further_column(export):
    header, *_, last = export(SOURCES["numbered"], Wishes(like_source=True), Tag=["a", "b", "c"]).splitlines()
    assert (header, last) == ("site,Tag 1,Tag 2,Tag 3", ",a,b,c")


def test_a_new_value_gets_an_option_column(export):
    header, *_, last = export(SOURCES["options"], Wishes(["faults"], like_source=True), faults="rust").splitlines()
    assert (header, last) == ("faults/leak,faults/heat,faults/wear,faults/rust", "0,0,0,1")


def test_columns_come_in_the_order_that_is_asked_for(export):
    assert next(csv.reader(io.StringIO(export("a,b,c\nx,y,z\n", Wishes(["c", "a"]))))) == ["c", "a"]


@pytest.mark.parametrize("like_source", [False, True])
@pytest.mark.parametrize(("guarded", "cell"), [(True, "'=A1"), (False, "=A1")])
def test_the_apostrophe_can_be_turned_off(export, like_source, guarded, cell):
    written = export("a,b,c\n=A1,y,z\n", Wishes(like_source=like_source, guarded=guarded))
    assert written.splitlines()[1] == f"{cell},y,z"


def test_the_sources_layout_is_only_for_csv(export):
    with pytest.raises(TaskorderError, match="as CSV"):
        export(SOURCES["repeated"], Wishes(like_source=True), ".xlsx")


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("like_source", [False, True])
def test_a_file_is_the_same_however_its_records_are_cut_into_pieces(tmp_path, monkeypatch, name, like_source):
    workspace = Workspace(tmp_path)
    stored = importing.into(workspace, "f", importing.File("f.csv", SOURCES[name].encode()), ReadOptions()).stored
    exchange.post(workspace, stored.id, {stored.form.fields[-1].name: ["a", "b", "c|d"]}, None, None)
    files = []
    for size in (1, 100):
        monkeypatch.setattr(exporting, "ROWS_AT_ONCE", size)
        table = exporting.Table(workspace, stored.id, records.EVERY, with_audit=True)
        files.append(b"".join(exporting.written(workspace, stored.id, table, ".csv", Wishes(like_source=like_source))))
    assert files[0] == files[1]
