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
