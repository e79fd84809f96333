import gzip
import io
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import dump_svmlight_file

from taskorder import TaskorderError
from taskorder.multilabel.datasets.reading import read_datasets
from taskorder.tables.options import ReadOptions

HEADER = """% A comment
@relation demo
@attribute size numeric
@attribute 'the colour' {red, 'dark, blue', green}
@attribute a {0,1}
@attribute "b c" {0,1}
@data
"""
DENSE = HEADER + "1.5, 'dark, blue', 1, 0\n0,red,1,1 % why\n\n-2,green,0,0\n"
SPARSE = HEADER + "{0 1.5, 1 'dark, blue', 2 1}\n{3 1,2 1}\n{0 -2,1 green}\n"
SVMLIGHT = "0 1:1.5 2:1\n0,1\n 3:1 1:-2 # why\n"
XML = '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="a"><label name="b c"/></label></labels>'
FEATURES, TRUTH = [[1.5, 1, 0], [0, 0, 0], [-2, 0, 1]], [[1, 0], [1, 1], [0, 0]]
SAVED_AS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Reads contents as files whose names say nothing of their format."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.xml").write_text(XML)

    def load(train, test=None, labels=None, **options):
        for name, content in (("train", train), ("test", test or "")):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        datasets = read_datasets(tmp_path / "train", test and tmp_path / "test", labels, ReadOptions(**options))
        return datasets if test else datasets[0]

    return load


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("labels", ["labels.xml", "2"])
@pytest.mark.parametrize("text", [DENSE, SPARSE, SVMLIGHT], ids=["dense", "sparse", "svmlight"])
def test_every_format_gives_the_same_records(load, text, labels, saved_as):
    dataset = load(SAVED_AS[saved_as](text), labels=labels)
    assert (dataset.inputs.toarray().tolist(), dataset.truth.tolist()) == (FEATURES, TRUTH)
    assert dataset.labels == (("0", "1") if (text, labels) == (SVMLIGHT, "2") else ("a", "b c"))


def test_an_encoding_that_was_guessed_is_noted_once(load):
    dataset = load(DENSE.replace("b c", "Größe").encode("cp1252"), labels="2")
    assert dataset.labels == ("a", "Größe")
    assert ["Windows-1252" in note for note in dataset.notes] == [True]


def test_mekas_labels_come_first_and_a_missing_one_is_not_answered(load):
    dataset = load("@relation 'x: -C 1'\n@attribute a {1,0}\n@attribute n real\n@data\n1,2\n0,?\n?,3\n")
    assert (dataset.truth[:2].tolist(), dataset.answered.tolist()) == ([[True], [False]], [True, True, False])
    assert "Missing values" in dataset.notes[0]


@reusing_files
@given(arrays(int, (5, 4), elements=st.integers(-3, 3)), arrays(bool, (5, 2)), st.booleans())
def test_what_scikit_learn_writes_is_read_back(load, features, truth, zero_based):
    features = np.column_stack([np.full(5, 0.25), features])
    dump_svmlight_file(features, truth, file := io.BytesIO(), zero_based=zero_based, multilabel=True)
    dataset = load(file.getvalue(), labels="labels.xml")
    assert np.array_equal(dataset.inputs.toarray(), features[:, features.any(axis=0)])
    assert np.array_equal(dataset.truth, truth)


@reusing_files
@given(st.sampled_from([DENSE, SPARSE, SVMLIGHT]), st.integers(0, 60), st.text("{}',:?%# \n\\-e019", max_size=4))
def test_a_damaged_file_is_read_soundly_or_refused(load, text, back, damage):
    try:
        dataset = load(text[: -back - 1] + damage + text[len(text) - back :], labels="labels.xml")
    except TaskorderError:
        return
    assert np.isfinite(dataset.inputs.data).all()
    assert dataset.truth.shape == (dataset.inputs.shape[0], 2)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (DENSE + "1,red,0\n", 12, "3 values for 4 attributes"),
        (DENSE + "big,red,0,0\n", 12, '"big" is not a usable number'),
        (DENSE + "1,pink,0,0\n", 12, 'cannot be "pink"'),
        (DENSE + "1,'red,0,0\n", 12, "quote is not closed"),
        (SPARSE + "{4 1}\n", 11, "from 0 to 3"),
        (SPARSE + "{0 1,0 2}\n", 11, "comes twice"),
        (SPARSE + "{0 1\n", 11, "does not end"),
        (DENSE.replace("size numeric", "size"), 3, "no attribute"),
        (DENSE.replace("size", "a"), 5, "declared twice"),
        (SVMLIGHT + "x 1:1\n", 4, "not the number of a label"),
        (SVMLIGHT + "2 1:1\n", 4, "label 2 has no name"),
        (SVMLIGHT + "0 1:nan\n", 4, "not a usable number"),
        (SVMLIGHT + "0 1:1 2\n", 4, "not a feature and its value"),
        (SVMLIGHT + "0 1:1 1:2\n", 4, "comes twice"),
        ("9 3 2\n" + SVMLIGHT, 1, "promises 9 records"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_malformed_line_is_named(load, text, line, cause):
    with pytest.raises(TaskorderError, match=f"Line {line} of train .*{re.escape(cause)}"):
        load(text, labels="labels.xml")


@pytest.mark.parametrize(
    ("train", "test", "labels", "message"),
    [
        (DENSE, None, None, "--labels FILE.xml"),
        (DENSE, None, "3", '"the colour" in train cannot be a label'),
        (DENSE, None, "9", "has 4 attributes"),
        (DENSE, None, "train", "not well-formed XML"),
        (DENSE, None, "tags", "takes a Mulan XML file or a count"),
        (HEADER, None, "2", "has no records"),
        (DENSE.replace("b c", "d"), None, "labels.xml", 'no attribute "b c"'),
        (DENSE, DENSE.replace("size", "mass"), "2", 'differ from "size" on'),
        (DENSE, SVMLIGHT, "2", "Give both in one format"),
        (SVMLIGHT, None, "1", "have 2 labels, not 1"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mismatch_names_the_fix(load, train, test, labels, message):
    with pytest.raises(TaskorderError, match=message):
        load(train, test, labels)


def test_svmlight_files_share_their_features_and_labels(load):
    train, test = load("3 10:1\n", "7 999999999:2\n")
    assert (train.inputs.toarray().tolist(), test.inputs.toarray().tolist()) == ([[1, 0]], [[0, 2]])
    assert (train.labels, train.truth.tolist(), test.truth.tolist()) == (("3", "7"), [[1, 0]], [[0, 1]])


def test_tables_are_matched_by_name_and_ordered_by_date(load):
    train, test = load(
        "day,title,body,tags\n2024-03-01,one,two,x|y\n2024-01-01,three,four,\n",
        "tags,body,title\nz|X,six,five\n",
        "tags",
        text=("title", "body"),
    )
    assert (train.labels, train.oldest_first.tolist()) == (("x", "y", "z"), [1, 0])
    assert (train.truth.tolist(), test.truth.tolist()) == ([[1, 1, 0], [0, 0, 0]], [[1, 0, 1]])
    assert test.inputs.tolist() == ["five\nsix"]


def test_columns_of_0_and_1_are_one_label_each(load):
    dataset = load("body,a,b\nsome words,1,0\nmore words,0,0\nlast words,1,1\n", labels="a,b", text=("body",))
    assert (dataset.labels, dataset.truth.tolist()) == (("a", "b"), [[1, 0], [0, 0], [1, 1]])


def test_bibtex_is_the_same_in_both_formats(reference_data):
    folder = reference_data / "multilabel"
    arff, svmlight = (
        read_datasets(folder / f"bibtex-test.{ending}.gz", None, str(folder / "bibtex.xml"), ReadOptions())[0]
        for ending in ("arff", "svm")
    )
    assert (arff.inputs.shape, arff.truth.shape) == ((2515, 1836), (2515, 159))
    assert (arff.inputs != svmlight.inputs).nnz == 0
    assert np.array_equal(arff.truth, svmlight.truth)
