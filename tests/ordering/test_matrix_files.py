import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from taskorder import TaskorderError
from taskorder.ordering.matrix_files import read_matrix


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("2\n0 1.5\n-3 0\n", ["0", "1"]),
        ("A title\n2\n0 1.5 -3\n0\n", ["0", "1"]),
        ("0,1.5\r\n-3,0\r\n", ["0", "1"]),
        ("a,b\n0,1.5\n-3,0\n", ["a", "b"]),
        (",a,b\nA,,1.5\nB,-3,\n", ["a", "b"]),
        ("a,0,1.5\nb,-3,0\n", ["a", "b"]),
        ("item;ä;b\nä;0;1,5\nb;-3;0\n", ["ä", "b"]),
        (",0,1\n0,0,1.5\n1,-3,0\n", ["0", "1"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_usual_layouts_read_the_same(text, names, encoding):
    read = read_matrix(text.encode(encoding), "m")
    assert (read.weights.tolist(), read.names) == ([[0, 1.5], [-3, 0]], names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("0;1,5\n1.200;0\n", "decimal or thousands"),
        ("3\n1 2 3\n4 5", "9 numbers must follow, but 5 do"),
        ("0,1,2\n3,0,4\n", "must be square"),
        ("0,nan\n1,0\n", 'Row 1, column 2 .* is "nan"'),
        (",a,b\nb,0,1\na,1,0\n", "same names"),
    ],
)
def test_a_bad_matrix_gets_its_cause(text, message):
    with pytest.raises(TaskorderError, match=message):
        read_matrix(text.encode(), "m")


@given(st.text('012a ,;\t\n"-.', max_size=24))
def test_any_text_is_a_square_or_a_refusal_that_names_the_file(text):
    try:
        read = read_matrix(text.encode(), "weights.csv")
    except TaskorderError as error:
        assert "weights.csv" in str(error)
    else:
        assert read.weights.shape == (len(read.names),) * 2


def test_a_workbook_is_read_like_csv():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([[None, "a", "b"], ["a", 0, 1.125], ["b", -2]]):
            sheet.write_row(2 + number, 1, row)
    read = read_matrix(content.getvalue(), "m.xlsx")
    assert (read.names, read.weights.tolist()) == (["a", "b"], [[0, 1.125], [-2, 0]])


def matrix_of(text):
    return read_matrix(text.replace(" / ", "\n").encode(), "m.csv")


@pytest.mark.parametrize(
    ("text", "size"),
    [
        (",1,1,0 / 1,,2,0 / 1,0,,2 / 0,2,0,", 4),
        (",5,7,9 / 5,,2,4 / 7,2,,3 / 9,4,3,", 4),
        ("-,5,7 / 5,-,2 / 7,2,-", 3),
        (",1,2 / 1,,3 / 2,4,", 3),
        (",1 / 1,", 2),
        ("0,1,1 / 0,0,0 / 0,1,0", 3),
    ],
)
def test_no_item_is_taken_for_names_or_totals(text, size):
    assert len(matrix_of(text).names) == size


@pytest.mark.parametrize(
    ("text", "names", "skipped"),
    [
        ("1,2,3 / 0,3,5 / 1,0,4 / 2,6,0", "123", None),
        ("1,0,3,5 / 2,1,0,4 / 3,2,6,0", "123", None),
        (",1,2,3 / 1,,3,5 / 2,1,,4 / 3,2,6,", "123", None),
        (",7,4,9 / 7,0,3,5 / 4,1,0,4 / 9,2,6,0", "749", None),
        ("a,b,c / a,0,3,5 / b,1,0,4 / c,2,6,0", "abc", None),
        (",a,b,c / a,0,3,5 / b,1,0,4 / c,2,6,0 / Összesen,3,9,9", "abc", "row"),
        ("0,3,5 / 1,0,4 / 2,6,0 / 3,9,9", "012", "row"),
        (",a,b,c,Sum / a,,3,5,8 / b,1,,4,5 / c,2,6,,8", "abc", "column"),
        (",a,b,c,All / a,0,3,5,8 / b,1,0,4,5 / c,2,6,0,8 / All,3,9,9,21", "abc", "row and column"),
        (",a,b,c,In / a,1,3,5,9 / b,1,1,4,6 / c,2,6,1,9 / Out,4,10,10,", "abc", "row and column"),
    ],
)
def test_numbered_names_and_totals_are_no_weights(text, names, skipped):
    matrix = matrix_of(text)
    assert (matrix.names, matrix.weights.tolist()) == (list(names), [[0, 3, 5], [1, 0, 4], [2, 6, 0]])
    assert [note for note in matrix.notes if "totals" in note] == [f"Skipped as totals: the last {skipped}."] * bool(
        skipped
    )


def test_an_item_that_may_be_a_total_is_named():
    assert '"All" is the sum' in matrix_of(",a,b,All / a,,3,3 / b,1,,1 / All,1,3,").notes[0]


def test_a_further_row_that_is_no_total_is_named():
    with pytest.raises(TaskorderError, match='"c", has no column'):
        matrix_of(",a,b / a,0,3 / b,1,0 / c,2,6")


def test_the_summary_counts_and_names_the_items():
    assert matrix_of("a,b / 0,1 / 2,0").summary == 'Read 2 items: "a", "b".'
