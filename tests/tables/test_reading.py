import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taskorder import TaskorderError, read_records
from taskorder.locations import bundled
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import read_content

PLAIN = 'report,system,tags\n"pump leaks, and badly so",Café,a|b\nvalve is stuck wide open,Valve,\n'
EXPECTED = [
    {"report": "pump leaks, and badly so", "system": ["Café"], "tags": ["a", "b"]},
    {"report": "valve is stuck wide open", "system": ["Valve"], "tags": []},
]
SEMICOLONS = "report;system;tags\npump leaks, and badly so;Café;a|b\nvalve is stuck wide open;Valve;\n"


def kinds(records):
    return {field.name: field.kind for field in records.form.fields}


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        gzip.compress(PLAIN.encode()),
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "; "),
        "sep=;\n" + SEMICOLONS,
        "Repairs in 2026\n\n" + PLAIN,
        PLAIN + "report,system,tags\n",
    ],
)
def test_the_same_table_however_it_was_saved(read, content):
    assert list(read(content).answers()) == EXPECTED


def test_kinds_are_inferred(read):
    rows = [
        {
            "ticket": f"T-{n}",
            "row": n + 1,
            "day": f"2026-01-{n % 28 + 1:02}",
            "report": f"the unit {n} failed again",
            "hours": n * 1.5,
            "engines": n % 3 + 1,
            "part": ["Seal, shaft", "Seal, lip", "Bearing, shaft"][n % 3],
            "tags": ["a; b", "a", "b", "b; c", "c"][n % 5],
            "spare": "",
        }
        for n in range(60)
    ]
    expected = ["id", "id", "date", "text", "number", "single", "single", "multi", "ignored"]
    assert list(kinds(read(rows)).values()) == expected


@pytest.mark.parametrize(
    ("name", "text", "choices"), [("debian", ["name", "summary"], 11), ("birdstrikes", ["remarks"], 12)]
)
def test_the_demo_files_need_no_options(name, text, choices):
    form = read_records(bundled("data") / f"{name}.csv.gz").form
    assert (form.name, [field.name for field in form.evidence_fields], len(form.choice_fields)) == (name, text, choices)


def test_values_stay_as_written(read):
    written = ["NA", "None", "null", "007", "7", "1.10", "1.1"]
    assert [row["code"] for row in read([{"code": cell} for cell in written * 3]).answers()][:7] == [
        [c] for c in written
    ]


def test_spellings_merge_under_the_commonest_with_a_note(read):
    records = read("system\npump \nPump\nPUMP\nPump\n")
    assert records.form.field("system").values == ("Pump",)
    assert records.notes == ('In "system", "pump", "PUMP" and "Pump" are one value, written "Pump".',)


def test_what_is_skipped_or_assumed_is_noted(read):
    notes = " ".join(read("Café title\na,a,\n03/04/2026,x,y\n\n05/06/2026,x\n".encode("cp1252")).notes)
    for told in (
        "Windows-1252",
        "above the header: row 1",
        "1 blank row",
        "blanks: row 5",
        '"a (2)"',
        '"column 3"',
        "month",
    ):
        assert told in notes


def test_a_row_that_may_be_a_total_is_kept_with_a_note(read):
    records = read([{"hours": n * 1.5, "site": "a"} for n in range(40)] + [{"hours": "Total", "site": ""}])
    assert (len(records), kinds(records)["hours"]) == (41, "number")
    assert 'except for "Total"' in records.notes[0]


def test_options_overrule_the_guesses(read):
    records = read(
        "a,b,c,d\nx,one two three four,p/q|r,?\ny,five six seven,p,\n", text="a", ignore=["c"], missing=["?"]
    )
    assert kinds(records) == {"a": "text", "b": "single", "c": "ignored", "d": "ignored"}
    first, second = read("c,d\np/q|r,?\np,\n", separator="/", choices=["d"], missing=["?"]).answers()
    assert (first, second) == ({"c": ["p", "q|r"], "d": None}, {"c": ["p"], "d": []})


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no records"),
        ("a,b\n1,2\n1,2,3,4\n1,2\n", {}, "Row 3 of table.csv has 4 cells.*Put quotes"),
        ('a,b\n1,"never closed\n3,4\n', {}, "Row 2 of table.csv cannot be read"),
        (gzip.compress(PLAIN.encode())[:-12], {}, "damaged or incomplete gzip"),
        (b"PK\x03\x04 a spreadsheet", {}, "not a CSV file"),
        (PLAIN, {"text": ["reprot"]}, 'Did you mean "report"'),
        (PLAIN, {"text": ["tags"], "choices": ["tags"]}, "Keep it in one"),
        (PLAIN, {"encoding": "klingon"}, "not an encoding"),
        (PLAIN, {"encoding": "ascii"}, "not ascii text"),
    ],
)
def test_bad_input_names_the_cause(read, content, options, message):
    with pytest.raises(TaskorderError, match=message):
        read(content, **options)


def test_a_missing_file_names_the_cause(tmp_path):
    with pytest.raises(TaskorderError, match=r"Cannot read .*absent\.csv"):
        read_records(tmp_path / "absent.csv")


@given(st.binary() | st.text('ab1,;|"[]\n\r -/.\0').map(str.encode))
def test_any_bytes_give_records_or_our_error(content):
    try:
        records = read_content(content, "fuzz.csv", ReadOptions()).records
    except TaskorderError as error:
        assert "fuzz.csv" in str(error)
    else:
        assert len(list(records.answers())) == len(records) > 0
