import pytest

from taskorder import TaskorderError
from taskorder.errors import InputError
from taskorder.forms.code_list import Code
from taskorder.forms.kinds import Kind
from taskorder.tables import code_lists
from taskorder.tables.code_lists import ListFile, read_edition
from taskorder.tables.columns.code_levels import parents_by_beginning
from tests.support.samples import BODY_PARTS, INJURIES


def codes_in(text):
    return code_lists.read_edition(text.encode(), "list.csv", []).codes


@pytest.fixture
def parts(tmp_path):
    (path := tmp_path / "parts.csv").write_text(BODY_PARTS)
    return path


def test_each_part_of_a_row_is_read():
    assert codes_in(BODY_PARTS)[5] == Code(
        "511", "Upper thigh", "From the hip to the knee", ("femur", "quadriceps"), "51"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Parent code,Code,Name\n,A,Head\nA,B7,Eye\nB7,C,Lid\nA,D,Ear\n",
        "kind,CASE_CODE,CASE_CODE_TITLE,Hierarchy_level,Sort\np,A,Head,1,1\np,B7,Eye,2,2\np,C,Lid,4,3\np,D,Ear,2,4\n",
        "Description;Level;Key\nHead;Level 1;A\nEye;Level 2;B7\nLid;Level 3;C\nEar;Level 2;D\n",
    ],
)
def test_columns_are_found_in_any_order(text):
    read = [(each.code, each.label, each.parent) for each in codes_in(text)]
    assert read == [("A", "Head", ""), ("B7", "Eye", "A"), ("C", "Lid", "B7"), ("D", "Ear", "A")]


@pytest.mark.parametrize(
    ("codes", "parents"),
    [
        (["1", "11", "111", "2", "21"], ["", "1", "11", "", "2"]),
        (["01", "01.1", "01.11", "02"], ["", "01", "01.1", ""]),
        (["1", "1.1", "1.10", "10"], ["", "1", "1", ""]),
        (list(map(str, range(1, 40))), [""] * 39),
    ],
)
def test_levels_come_from_beginnings_unless_the_codes_just_count(codes, parents):
    text = "code,label\n" + "".join(f"{code},Thing {code}\n" for code in codes)
    assert [each.parent for each in codes_in(text)] == parents


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Parts\n\ncode,label\nA1,Eye\n\nB2,Ear\na1,Lid\n", r'Row 7 of list.csv repeats the code "a1" \(Row 4'),
        ("code,label,parent\nA,Eye,\nB,Ear,Z\n", 'Row 3 of list.csv has the parent "Z"'),
        ("code,label,parent\nA,Eye,\nB,Ear,C\nC,Lid,B\n", 'Row 3 of list.csv makes "B" its own ancestor'),
        ("code,label,level\nA,Eye,1\nB,Ear,\nC,Lid,2\n", 'Row 3 of list.csv has the level ""'),
        ("code,label\nA,Eye\n,Ear\nC,Lid\n", "Row 3 of list.csv has no code"),
        ("111,Eye\n112,Ear\n113,Lid\n", 'begins with the code "111"'),
        ("code,label\n", "has no codes"),
        ("code,parent\nc0,\n" + "".join(f"c{n + 1},c{n}\n" for n in range(31)), "more than 30 levels"),
    ],
)
def test_a_fault_is_named_with_its_row(text, message):
    with pytest.raises(TaskorderError, match=message):
        codes_in(text)


@pytest.mark.parametrize("rows", ["1,Head,\n11,Eye,1.0\n", "1.0,Head,\n11.0,Eye,1.0\n"])
def test_codes_that_were_saved_as_numbers_lose_their_point(rows):
    assert codes_in(f"code,label,parent\n{rows}")[1] == Code("11", "Eye", parent="1")


def test_a_downloaded_list_reads_back_the_same():
    edition = code_lists.read_edition(f'{BODY_PARTS}007,=Total,,"[""a;b""]",\n'.encode(), "list.csv", [])
    assert code_lists.read_edition(code_lists.to_csv(edition), "list.csv", []) == edition


def test_old_and_new_codes_are_told_by_their_columns_names():
    table = ListFile.parse(b"New code,New title,Old code\n12,Left eye,7\n13,Right eye,8\n", "map.csv")
    assert table.successors() == [("7", "12"), ("8", "13")]


def test_records_get_the_labels_of_their_list(read, parts):
    part = read(INJURIES, codes={"part": parts}).form.field("part")
    assert part.choices.captions(["52", "511", "44"]) == ["52 Ankle", "511 Upper thigh", "44"]


def test_codes_that_the_list_lacks_are_named(read, parts):
    assert (
        read(INJURIES, codes={"part": parts})
        .notes[-1]
        .startswith('"part" is a closed list, and lacks "44". The records keep them')
    )


def test_a_header_and_its_lists_make_a_form(read, parts):
    records = read("date,report,part\n", codes={"part": parts})
    assert [(each.kind, len(each.choices.values)) for each in records.form.fields] == [
        (Kind.DATE, 0),
        (Kind.TEXT, 0),
        (Kind.SINGLE, 8),
    ]


@pytest.mark.parametrize(("codes", "message"), [({"prat": "x.csv"}, 'Did you mean "part"'), ("x.csv", "by its column")])
def test_a_slip_in_the_option_is_named(read, codes, message):
    with pytest.raises(TaskorderError, match=message):
        read(INJURIES, codes=codes)


@pytest.mark.parametrize(
    "parents",
    [
        {"31-33": "", "311": "31-33", "3111": "311", "321": "31-33", "331": "31-33", "42": "", "423": "42"},
        {"A00–B99": "", "A00–A09": "A00–B99", "A00": "A00–A09", "A00.1": "A00", "A09": "A00–A09", "B20": "A00–B99"},
        {"10": "", "10-20": "10", "10-30": "10", "20": "", "25": "", "20-30": "20"},
    ],
)
def test_a_range_is_the_parent_of_the_codes_in_it_unless_it_is_a_code_with_a_dash(parents):
    assert dict(zip(parents, parents_by_beginning(list(parents)), strict=True)) == parents


@pytest.mark.parametrize("level", ["#DIV/0!", "Err:502", "#REF!", "-2", "1/2"])
def test_a_level_that_is_no_number_is_refused_with_its_row(level):
    content = f"code,label,level\n1,Farms,1\n11,Crops,Level 2\n112,Rice,3-digit\n311,Food,{level}\n".encode()
    with pytest.raises(InputError, match=r"Row 5 of codes\.csv has the level"):
        read_edition(content, "codes.csv", [])
