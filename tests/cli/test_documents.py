import zipfile

import pytest

from tests.support import papers
from tests.support.papers import bill


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox/march").mkdir(parents=True)
    for name, content in {"a.txt": bill("Alder"), "march/b.txt": bill("Birch"), "c.pdf": papers.LOCKED}.items():
        (tmp_path / "inbox" / name).write_bytes(content)
    return tmp_path / "inbox"


def test_a_folder_is_queued_once_and_can_be_taken_back(run, workspace, folder):
    papers.make_form(workspace)
    command = ("import", folder, "--form", "bills", "--queue")
    assert "Would add 3 records" in run(*command, "--dry-run").output
    output = run(*command).output
    assert 'Added 3 records to the queue of "bills".' in output
    assert "c.pdf: The file is locked with a password" in output
    assert "Added 0 records" in run(*command).output
    assert "The import of inbox is undone" in run(*command, "--undo").output


@pytest.mark.parametrize(
    ("options", "said"), [(["--form", "repairs", "--queue"], "has no field for a document"), ([], "add --queue")]
)
def test_a_folder_with_nowhere_to_go_is_told_the_way(run, workspace, folder, options, said):
    assert said in run("import", folder, *options).output


def test_history_comes_as_a_table_that_names_its_files_and_leaves_as_a_zip(run, folder):
    (folder / "bills.csv").write_text("file,total\na.txt,1.50\nmarch/b.txt,2.50\n")
    assert "Added 2 records" in run("import", folder / "bills.csv", "--documents", "file", "--numbers", "total").output
    run("export", "bills", "-o", folder / "out.zip")
    with zipfile.ZipFile(folder / "out.zip") as archive:
        cells = [line.split(",")[0].strip('"') for line in archive.read("records.csv").decode().splitlines()[1:]]
        assert list(map(archive.read, cells)) == [bill("Alder"), bill("Birch")]
