import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from taskorder.forms.dates import ISO_DATES, Calendar
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from tests.tables.saving import reading

LATEST_FIRST = [datetime.fromisoformat("2026-06-30 15:04:05") - timedelta(days=9 * n, hours=n) for n in range(30)]


def column(cells, title="when", **options):
    return reading([[title, "site"], *([cell, "a"] for cell in cells)], **options)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f+02:00", "%Y/%m/%d", "%Y%m%d", "%Y年%m月%d日"),
        *("%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d %H:%M:%S.%f UTC", "%Y-%m-%d %H:%M:%S CET"),
        *("%d/%m/%Y", "%d-%m-%y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%m/%d/%Y, %I:%M:%S %p", "%d/%b/%y %I:%M %p", "%d%b%Y"),
        *("%Y/%m/%d %I:%M:%S %p GMT+1", "%d.%m.%Y, %H:%M Uhr", "%d/%m/%Y %H.%M", "%Y. %m. %d.", "%a %m/%d/%y"),
        *("%d %b, %Y", "%b-%d-%Y", "%d%b%Y:%H:%M:%S", "%d-%b-%y %I.%M.%S.%f %p"),
        *("%d-%b-%Y", "%d %B %Y", "%B %d, %Y", "%A, %B %d, %Y", "%a, %d %b %Y %H:%M:%S +0100"),
    ],
)
def test_dates_stay_as_written_and_order_the_records(spelling):
    cells = [moment.strftime(spelling) for moment in LATEST_FIRST]
    records = column(cells).records
    assert (list(records.columns[0]), records.notes) == (cells, ())
    assert records.oldest_first().tolist() == list(range(30))[::-1]


@pytest.mark.parametrize(("order", "date_format"), [(None, None), ("dmy", "%d/%m/%Y"), ("mdy", "%m/%d/%Y")])
def test_the_date_order_decides_ambiguous_dates(order, date_format):
    read = column(["03/04/2026", "04/03/2026"], date_order=order)
    assert (read.records.form.fields[0].calendar.date_format, read.ambiguous_dates) == (date_format, ("when",))
    assert ["03/04/2026" in note and "--date-order" in note for note in read.records.notes] == [True] * (not order)


@pytest.mark.parametrize(("order", "date_format"), [(None, None), ("dmy", "%d-%m-%y"), ("ymd", "%y-%m-%d")])
def test_short_years_that_may_come_first_are_not_silently_taken_for_days(order, date_format):
    records = column([moment.strftime("%y-%m-%d") for moment in LATEST_FIRST], date_order=order).records
    assert records.form.fields[0].calendar.date_format == date_format
    assert ["--date-order dmy or ymd" in note for note in records.notes] == [True] * (not order)


def test_one_clear_date_among_thousands_settles_the_order():
    cells = [f"{day}/{month}/{year}" for year in range(2000, 2020) for month in range(1, 13) for day in range(1, 13)]
    read = column([*cells, "13/1/2001"], date_order="mdy")
    assert (read.records.form.fields[0].calendar.date_format, read.ambiguous_dates) == ("%d/%m/%Y", ())


def test_mixed_spellings_are_dates_with_a_note():
    records = column(["2026-01-13", "14/01/2026", "Jan 15, 2026", "March 3rd, 2026", "4 Sept 2026"]).records
    assert (records.form.fields[0].kind, "no one format" in records.notes[0]) == (Kind.DATE, True)


@pytest.mark.parametrize(("kind", "spelling"), [("date", "{}/01/2026"), ("number", "{},50 kr")])
def test_placeholders_do_not_hide_a_kind(kind, spelling):
    records = column([*map(spelling.format, range(10, 25)), "n/a", "TBD", "-"]).records
    assert (records.form.fields[0].kind, '"n/a", "TBD", "-"' in records.notes[0]) == (kind, True)


def test_numbered_clauses_are_a_list():
    clauses = [f"{chapter}.{clause}" for chapter in range(1, 4) for clause in range(1, 13)]
    assert sorted(column(clauses * 3).records.form.fields[0].choices.values) == sorted(clauses)


def test_day_numbers_become_dates_only_where_dates_are_expected():
    serials, dates = ["46115", "46116.5"], ["2026-04-03", "2026-04-04 12:00:00"]
    records = column(serials, "Due date").records
    assert (list(records.columns[0]), "46115 is 2026-04-03" in records.notes[0]) == (dates, True)
    assert list(column(serials, kinds=(("when", Kind.DATE),)).records.columns[0]) == dates
    assert list(column(["46115", "13.04.2026"], "StartDate").records.columns[0]) == ["03.04.2026", "13.04.2026"]
    for title in ("salary", "Updates", "Cost to date", "Steps per day"):
        assert list(column(serials, title).records.columns[0]) == serials


@pytest.mark.parametrize(
    "spelling", ["{}.5", "{},5", "1,{:03}.50", "1.{:03},50 €", "1 {:03}", "-${}", "({}.00)", "{} %"]
)
def test_numbers_stay_as_written(spelling):
    cells = [spelling.format(n * 7) for n in range(1, 40)]
    records = column(cells).records
    assert (records.form.fields[0].kind, list(records.columns[0])) == (Kind.NUMBER, cells)


@pytest.mark.parametrize(
    ("kind", "date_format", "good", "bad", "example"),
    [
        (Kind.NUMBER, None, ["12", " -3.5 ", "1.234,5", "08"], ["twelve", "1.2.3", "nan", "-"], "12 or 3.5"),
        (Kind.DATE, ISO_DATES, ["2026-04-03", "2026-04-03 07:30"], ["2026-02-30", "03/04/2026"], "2026-12-31,"),
        (Kind.DATE, "%d/%m/%Y", ["13/4/2026", "2026-04-13"], ["04/13/2026", "soon"], "31/12/2026 or 2026-12-31"),
        (Kind.DATE, "%d.%m.%Y %H:%M", ["13.4.2026", "13.4.2026 7:30"], ["13.4.2026 25:00"], "31.12.2026 or"),
        (Kind.DATE, None, ["13/4/2026", "4/13/2026"], ["13/13/2026", "12"], "2026-12-31,"),
        (Kind.TEXT, None, ["anything"], [], ""),
    ],
)
def test_typed_text_is_checked(kind, date_format, good, bad, example):
    field = Field(0, "x", kind, calendar=Calendar(date_format=date_format))
    for text in ("", " ", *good):
        assert field.problem(text) is None
    for text in bad:
        assert f"such as {example}" in field.problem(text)


def test_checking_and_options_load_nothing_heavy():
    modules = "taskorder.forms.field, taskorder.tables.options"
    script = f"import sys, {modules}; print({{'numpy', 'pandas'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "title", ["DATA", "Data de emissão", "Buchungsdatum", "Дата", "Tarih", "日付", "受付日", "날짜"]
)
def test_day_numbers_are_dates_under_a_dates_name_in_any_language(title):
    assert column(["46115", "46116", "46120", "n/a"], title).records.columns[0][0] == "2026-04-03"


def test_numbers_under_the_english_word_data_stay_numbers():
    assert column(["46115", "68020"], "Data").records.columns[0][0] != "2026-04-03"
