import codecs
import csv

import pytest

from tests.tables.saving import ANSWERS, REPAIRS, answers, as_csv, reading

HEADER, FIRST, *REST = REPAIRS
LAYOUTS = {
    "titles": ([["Repairs"], ["Exported by:", "Kim"], [], *REPAIRS], "above the header: rows 1, 2"),
    "a title with commas": ([["Repairs", " north", " 2026"], *REPAIRS], "above the header: row 1"),
    "a block of labels": ([["Site:", "North"], ["Owner:", "Kim", "Phone:", "1", "2"], [], *REPAIRS], "rows 1, 2"),
    "no unit": ([HEADER, ["", "", "", "", "-"], FIRST, *REST], "columns: row 2"),
    "comments": ([[f"# line {n}"] for n in range(9)] + REPAIRS, "above the header: rows 1, 2, 3"),
    "units": ([HEADER, ["", "", "", "", "h"], FIRST, *REST], "units or descriptions of the columns: row 2"),
    "descriptions": ([HEADER, ["When?", "What?", "Where?", "Tags", "How long?"], FIRST, *REST], "columns: row 2"),
    "import ids": ([HEADER, HEADER[::-1], ['{"ImportId":"x"}'] * 5, FIRST, *REST], "columns: rows 2, 3"),
    "groups": ([["Event", "Event", "Coding", "Coding", "Cost"], *REPAIRS], "together as the header: rows 1, 2"),
    "merged groups": ([["Event", "", "Coding", "", "Cost"], *REPAIRS], "together as the header: rows 1, 2"),
    "two groups": ([["Event", "", "Coding", "", ""], *REPAIRS], "together as the header: rows 1, 2"),
    "a header again": ([HEADER, FIRST, ["\ufeffDay ", *HEADER[1:4], "hours [1]"], *REST], "header: row 3"),
    "headings": ([HEADER, ["January"], FIRST, REST[0], ["February"], REST[1]], "footnote: rows 2, 5"),
    "a total": ([*REPAIRS, ["Total", "", "", "", "43.5"]], "total: row 5"),
    "a total further right": ([*REPAIRS, ["", "", "", "Sum:", "43,50"]], "total: row 5"),
    "a bare sum": ([*REPAIRS, ["", "", "", "", "43.5"]], "total: row 5"),
    "a subtotal": ([HEADER, FIRST, ["Subtotal", "", "", "", "1.5"], *REST], "total: row 3"),
    "footnotes": ([*REPAIRS, [], ["Source: the log", *"abcdef"], ["and the diary"]], "footnote: rows 6, 7"),
    "a stamp": ([*REPAIRS, ["Exported by:", "Kim", "", "", ""]], "footnote: row 5"),
    "a code fence": ([["```csv"], *REPAIRS, ["```"], ["Anything else", " then?"]], "code fence: rows 6, 7"),
    "pages": (
        [["Repairs", "", "", "", "Page 1"], HEADER, FIRST, ["Repairs", "", "", "", "Page 2"], HEADER, *REST],
        "footnote: row 4",
    ),
    "a page's foot": ([*REPAIRS, ["North site", "", "", "", "Page 1 of 1"]], "footnote: row 5"),
    "a total in words": ([*REPAIRS, ["Total", "3 reports", "", "", "43.5"]], "total: row 5"),
    "many filters": ([[f"Filter {n}: all"] for n in range(60)] + REPAIRS, "and 40 more"),
    "dashes as long as the names": ([HEADER, ["--", *["------"] * 4], FIRST, *REST], "row 2"),
    "a ruled line": ([HEADER, ["---"] * 5, FIRST, *REST], "row 2"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_no_record_is_skipped_and_noted(layout):
    rows, note = LAYOUTS[layout]
    records = reading(rows).records
    assert list(records.answers()) == ANSWERS
    assert note in " ".join(records.notes)


@pytest.mark.parametrize(
    "text",
    [
        "damage,cost\nMinor,10\nNone,0\nTotal,900\n",
        "report,part,crew\npump leaks,Seal,Red\nvalve stuck,Stem,Red\nTotal loss of power,,\n",
        "report,part,crew\npump leaks,,\nvalve stuck,Stem,Red\nmotor hums,Rotor,Red\nfan rattles,,\n",
        "day,hours,part\nunknown,n/a,Fan\n2026-01-13,2.5,Seal\n2026-01-14,3,Stem\n",
        "day,part,crew\n2026-01-13,Seal,Red\n2026-01-14,Stem,Red\n2026-01-15,,\n",
        "ticket,due,cost\nT-1,ASAP,free\nT-2,2026-01-13,2.5\nT-3,2026-01-14,3\n",
        "book,part,crew,where\nBlue,Seal,Red,top\nGreen,,,Page 4\nBlue,Stem,Red,end\nRed,Stem,Red,end\n",
        "DNA,CCTV,Witness,site\nDNA,CCTV,Witness,North\nDNA,,,South\n",
        ",part,crew\n0,Seal,Red\n1,Stem,Red\n",
        ",part\n0,Seal\n1,Stem\n",
        "system,part,\nFan,Blade,see memo\n" + "Pump,Seal,\nValve,Stem,\n" * 5,
        "system,part,part\nFan,Blade,Hub\n" + "Pump,Seal,Shaft\nValve,Stem,Gasket\n" * 5,
        "report,part,crew\npump leaks,Seal,Red\n#3 pump rattles,,\n",
        "part,tag,tag\nSeal,a,b\nStem,b,\nStem,c,\n",
        "report\npump leaks; badly\nvalve stuck\nmotor hums\nfan; broken\nNote: all fine\n",
    ],
)
def test_a_record_that_only_looks_odd_is_kept(text):
    assert len(reading(text).records) == text.count("\n") - 1


def test_a_footnote_is_told_from_text_by_its_wording_or_a_gap():
    table = "report,part\npump leaks,Seal\nvalve stuck,Stem\nmotor hums,Rotor\n"
    assert [len(reading(table + end).records) for end in ("* estimated", "\nMade by Kim", "fan rattles")] == [3, 3, 4]


def test_titles_that_groups_share_are_told_apart():
    rows = [
        ["", "Pilot", "Pilot", "Copilot", "Copilot"],
        ["id", "role", "hours", "role", "rested"],
        [1, "a", 10, "b", "no"],
    ]
    assert list(answers(rows)[0]) == ["id", "Pilot: role", "hours", "Copilot: role", "rested"]


def test_a_file_without_a_header_gets_a_note():
    assert "If it is a record" in reading(as_csv([FIRST, *REST])).records.notes[0]


@pytest.mark.parametrize(
    ("above", "below", "note"),
    [
        ([["Open", "Closed", "Late", "Held", "All"], [1, 2, 3, 4, 10], []], [], "above the header: rows 1, 2"),
        ([], [[], ["System", "Count"], ["Café", 4], ["NA", 4]], "below the records: rows 15, 16, 17"),
    ],
)
def test_a_summary_beside_the_table_is_skipped_and_noted(above, below, note):
    records = reading([*above, HEADER, *[FIRST, *REST] * 4, *below], text=("report", "hours")).records
    assert list(records.answers()) == ANSWERS * 4
    assert note in records.notes[0]


@pytest.mark.parametrize(("above", "delimiter"), [([], ";"), ([["Repairs"]], ","), ([["Repairs", *[""] * 4]], ",")])
def test_a_file_that_only_looks_like_our_literal_export(above, delimiter):
    content = codecs.BOM_UTF8 + as_csv([*above, *REPAIRS, []], delimiter=delimiter, quoting=csv.QUOTE_ALL)
    assert answers(content) == ANSWERS
