from datetime import UTC, datetime

import numpy as np
import pytest
from scipy.sparse import csr_array

from taskorder.forms.records import Opening
from taskorder.models.inputs import Reader
from taskorder.models.layout import Layout
from taskorder.models.text.relevance import relevance_of
from tests.support import samples

MONTHS, SEASONS, LATE, EARLY = slice(0, 12), slice(12, 16), slice(16, 21), slice(21, 24)


@pytest.fixture
def date_marks(read):
    def marks(years, moment):
        dates = [f"{year}-{month:02}-15" for year in years for month in range(1, 13)]
        rows = [{"date": date, "kind": "ab"[at % 2]} for at, date in enumerate(dates)]
        reader = Reader.learn(read(rows, choices=["kind"]))
        return reader.read([Opening("", moment)]).terms.toarray()[0] > 0

    return marks


def test_december_is_in_the_season_of_january(date_marks):
    december, january, june = (date_marks([2020, 2021], datetime(2021, month, 1, tzinfo=UTC)) for month in (12, 1, 6))
    assert december[MONTHS].argmax() != january[MONTHS].argmax()
    assert december[SEASONS].argmax() == january[SEASONS].argmax() != june[SEASONS].argmax()


def test_under_a_year_of_records_shows_no_seasons(date_marks):
    assert not date_marks([2020], datetime(2020, 6, 1, tzinfo=UTC))[: SEASONS.stop].any()


def test_an_old_record_is_marked_early(date_marks):
    marks = date_marks([2020, 2021], datetime(2020, 2, 1, tzinfo=UTC))
    assert marks[EARLY].all()
    assert not marks[LATE].any()


def test_a_record_without_a_date_is_new_and_of_no_season(date_marks):
    assert np.flatnonzero(date_marks([2020, 2021], None)).tolist() == list(range(24))[LATE]


def test_inputs_that_are_reweighed_in_place_are_what_the_new_reader_reads(read):
    records = read(samples.repairs(200), text=["report"])
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    before = inputs.terms.toarray()
    weighted = reader.by_relevance(inputs, Layout.of(records.form).encode(records), np.arange(150))
    assert inputs.terms.toarray() == pytest.approx(weighted.read(records.openings()).terms.toarray(), abs=1e-5)
    assert inputs.terms.toarray() != pytest.approx(before, abs=0.01)


def test_a_term_that_tells_an_answer_weighs_more_than_one_as_common_that_does_not():
    rows = np.arange(200)
    terms = csr_array(np.column_stack([rows % 2, rows // 2 % 2]).astype(np.float32))
    telling, idle = relevance_of(terms, csr_array(np.eye(2, dtype=np.float32)[rows % 2]))
    assert telling > 1.5 * idle
