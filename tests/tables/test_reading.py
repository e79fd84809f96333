import gzip

import pytest

from taskorder import TaskorderError, read_records
from taskorder.forms.kinds import Kind
from taskorder.runtime.locations import bundled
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
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "; "),
        'report, system, tags\n"pump leaks, and badly so", Café,"a|b"\nvalve is stuck wide open, Valve,\n',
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
    expected = ["id", "ignored", "date", "text", "number", "single", "single", "multi", "ignored"]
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
    assert records.form.field("system").choices.values == ("Pump",)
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
        "--date-order dmy or mdy",
    ):
        assert told in notes


def test_a_cell_that_does_not_fit_is_kept_with_a_note(read):
    records = read([{"hours": n * 1.5, "site": "a"} for n in range(40)] + [{"hours": "unknown", "site": "a"}])
    assert (len(records), kinds(records)["hours"]) == (41, "number")
    assert 'except for "unknown"' in records.notes[0]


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
        (b"PK\x03\x04 a spreadsheet", {}, "not a spreadsheet"),
        (PLAIN, {"text": ["reprot"]}, 'Did you mean "report"'),
        (PLAIN, {"text": ["tags"], "choices": ["tags"]}, "Keep it in one"),
        (PLAIN, {"encoding": "klingon"}, "not an encoding"),
        (PLAIN, {"encoding": "ascii"}, r"not ascii text \(see line 2\)"),
        ("a,b\né,é\né,é\n".encode() + b"x,\xff\n", {}, r"not utf-8 text \(see line 4\)"),
        ('a,b\n1,"never closed\n3,"four"\n', {}, "Row 2 of table.csv cannot be read"),
        ("report\nleaks, badly\nstuck, again\nhums, loudly\n", {"text": "report"}, "Row 2 .* Put quotes"),
        ("<html><p>a", {}, "web page"),
        (PLAIN, {"sheet": "2026"}, "has no sheets"),
        (PLAIN, {"date_order": "myd"}, "Use dmy"),
    ],
)
def test_bad_input_names_the_cause(read, content, options, message):
    with pytest.raises(TaskorderError, match=message):
        read(content, **options)


def test_a_missing_file_names_the_cause(tmp_path):
    with pytest.raises(TaskorderError, match=r"Cannot read .*absent\.csv"):
        read_records(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("cp1251", ["Насос течёт после ремонта", "Клапан не закрывается", "Двигатель сильно шумит"]),
        ("shift_jis", ["ポンプから水が漏れています", "バルブが閉まりません", "モーターの音が大きい"]),
        ("cp1252", ["Café"]),
        ("cp1252", ["naïve", "a\vb"]),
        ("cp1252", ["Manutenção", "Größe", "Été à Noël"]),
    ],
)
def test_an_unmarked_encoding_is_found_and_noted(read, encoding, values):
    records = read(("fault,site\n" + "".join(f"{value},x\n" for value in values * 5)).encode(encoding))
    assert set(records.form.field("fault").choices.values) == set(values)
    assert "set the encoding" in records.notes[0]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"an "X", then a box"', 'an "X", then a box'),
        ('"it said "stop""', 'it said "stop"'),
        ('"Big" pump', '"Big" pump'),
        ('"a 24" pipe"', 'a 24" pipe'),
        (r'"a 5\" pipe, bent"', 'a 5" pipe, bent'),
        (r'"it said \"stop\" twice"', 'it said "stop" twice'),
    ],
)
def test_quotes_that_were_not_doubled_stay_in_the_text(read, written, meant):
    records = read(f'report,site\n{written},"a"\n"sound ""one""",b\n', text="report")
    assert [list(row.values()) for row in records.answers()] == [[meant, ["a"]], ['sound "one"', ["b"]]]
    assert "line 2" in records.notes[0]


def test_tab_separated_text_may_use_no_quoting(read):
    records = read('report\tsite\n"Big pump\ta\nvalve\tb\npipe 5"\ta\n', text="report")
    assert list(records.columns[0]) == ['"Big pump', "valve", 'pipe 5"']
    assert list(read('site\treport\na\t"two\nlines"\nb\tone\n', text="report").columns[1]) == ["two\nlines", "one"]


def test_a_separator_that_the_header_lacks_is_part_of_the_cells(read):
    assert list(kinds(read("id,tags\n" + "1,a; b; c\n2,c; a; d\n" * 30))) == ["id", "tags"]


def test_columns_that_could_not_be_told_apart_get_a_note(read):
    assert "Only one column" in read("id   part   crew\n1    Seal   Red\n").notes[0]


def test_a_code_that_is_written_as_a_formula_is_its_text(read):
    records = read('code,site\n="007",a\n="7",a\n')
    assert (records.form.fields[0].choices.values, '="007"' in records.notes[0]) == (("007", "7"), True)


def told(content, **kinds):
    return read_content(content.encode(), "t.csv", ReadOptions(kinds=tuple(kinds.items()))).records


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("rows", ["", "x,\n", "x,a|b\ny,a\n", "x,1.5\n", "x,2026-01-01\n"])
def test_any_kind_can_be_forced_on_any_cells(kind, rows):
    records = told("a,b\n" + rows, b=kind, absent=Kind.TEXT)
    assert (list(kinds(records)), kinds(records)["b"], len(records)) == (["a", "b"], kind, rows.count("\n"))


def test_a_queue_keeps_rows_that_have_only_their_text():
    records = told("To do\nreport,part\npump leaks,\nNote: valve stuck,\n", report=Kind.TEXT, part=Kind.SINGLE)
    assert [row["report"] for row in records.answers()] == ["pump leaks", "Note: valve stuck"]


def test_uploaded_content_may_be_gzipped():
    records = read_content(gzip.compress(PLAIN.encode()), "repairs.csv.gz", ReadOptions()).records
    assert (records.form.name, list(records.answers())) == ("repairs", EXPECTED)

    assert len({ReadOptions(), ReadOptions(sheet="a"), ReadOptions(kinds=(("a", Kind.ID),))}) == 3
