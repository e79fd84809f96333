import pytest

from taskorder.documents.bundles import Zip
from taskorder.errors import InputError
from tests.support import papers

NAMES = ["export/scans/10.txt", "export/scans/9.txt", "export/a/same.txt", "export/b/same.txt", "export/Müller.txt"]
CLUTTER = ["__MACOSX/export/._9.txt", "export/.DS_Store", "export/Thumbs.db"]
PACKED = Zip(papers.zipped(dict.fromkeys([*NAMES, *CLUTTER], "text")), "bills.zip")


def test_files_come_in_the_order_that_people_number_them_without_the_systems_clutter():
    assert [name.removeprefix("export/") for name in PACKED.names][2:] == ["Müller.txt", "scans/9.txt", "scans/10.txt"]


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ("scans/9.txt", "export/scans/9.txt"),
        ("9.TXT", "export/scans/9.txt"),
        ("C:\\Users\\me\\scans\\9.txt", "export/scans/9.txt"),
        ("./b/same.txt", "export/b/same.txt"),
        ("Mu\u0308ller.txt", "export/Müller.txt"),
        ("same.txt", None),
        ("/etc/hostname", None),
    ],
)
def test_a_cell_names_one_file_or_none(cell, found):
    assert PACKED.find(cell) == found


def test_a_damaged_zip_is_named():
    with pytest.raises(InputError, match=r"bills\.zip is a damaged"):
        Zip(b"PK\x03\x04 and no more", "bills.zip")
