from datetime import UTC, datetime

import numpy as np
import pytest

from taskorder.forms.records import Opening
from taskorder.models.inputs import Reader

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
