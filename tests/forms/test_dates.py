from datetime import UTC, datetime

import pytest

from taskorder.forms import edits
from taskorder.forms.dates import ISO_DATES, Calendar
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records

STORED = ["14.04.2026", "n/a", " 03.04.2026", None, "", "13.04.2026", "15.04.2026"]


@pytest.mark.parametrize(
    ("date_format", "cell", "hour"),
    [
        (ISO_DATES, "2026-04-03 07:00:00 UTC", 7),
        (ISO_DATES, " 2026-04-03T09:00+02:00", 7),
        ("%d.%m.%Y %H:%M", "3.4.2026", 0),
        ("%d.%m.%Y", "2026-04-03", 0),
        ("%d %d", "2026-04-03", 0),
    ],
)
def test_whatever_a_date_field_takes_has_a_time(date_format, cell, hour):
    field = Field(0, "when", Kind.DATE, calendar=Calendar(date_format=date_format))
    assert field.calendar.moment(cell) == datetime(2026, 4, 3, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cells", "date_format"), [(STORED, "%d.%m.%Y"), (["03.04.2026"], None), (["soon", "03.04.2026"], None)]
)
def test_text_that_becomes_a_date_takes_a_format_that_its_cells_make_certain(cells, date_format):
    assert edits.with_kind(Field(0, "when", Kind.TEXT), Kind.DATE, cells).calendar.date_format == date_format


def test_a_date_field_that_was_stored_without_a_format_orders_the_records():
    records = Records.from_rows(Form("t", (Field(0, "when", Kind.DATE),)), [[cell] for cell in STORED])
    assert records.oldest_first().tolist() == [1, 3, 4, 2, 5, 0, 6]
