import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest
from babel.dates import format_date

from taskorder.forms import dates
from taskorder.forms.dates import Calendar
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.month_names import LANGUAGES
from taskorder.tables.matching import fitted, read_for
from taskorder.tables.options import ReadOptions
from tests.tables.saving import as_csv, reading

DAYS = [date(2025, 1, 1) + timedelta(days=17 * n) for n in range(24)]


def table(cells):
    return [["when", "site"], *([cell, "a"] for cell in cells)]


def days_read(cells, **options):
    return [moment and moment.date().isoformat() for moment in reading(table(cells), **options).records.moments]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_long_date_is_read_in_each_language(language):
    assert days_read(format_date(day, "long", language) for day in DAYS) == list(map(str, DAYS))


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["1er août 2026", "3 FEVRIER 2026"], ["2026-08-01", "2026-02-03"]),
        (["05-janv-26", "17-déc.-26"], ["2026-01-05", "2026-12-17"]),
        (["Montag, 2. März 2026 um 07:30", "Freitag, 2. Okt. 2026 um 17:00"], ["2026-03-02", "2026-10-02"]),
        (["mar, 3 mar 2026", "lun, 5 ene 2026"], ["2026-03-03", "2026-01-05"]),
        (["4 Sept 2026", "15 Oct 2026"], ["2026-09-04", "2026-10-15"]),
        (["March 3rd, 2026", "August 21st, 2026"], ["2026-03-03", "2026-08-21"]),
        (["Sept. 4, 2026", "March 3, 2026", "Jan. 5, 2026"], ["2026-09-04", "2026-03-03", "2026-01-05"]),
        (["the 3rd of May 2026", "4 May 2026"], [None, None]),
        (["13/01/2026 07:30", "14/01/2026"], ["2026-01-13", "2026-01-14"]),
        (["2026-01-13", "2026-02", "2025", "2026-03-04"], ["2026-01-13", "2026-02-01", "2025-01-01", "2026-03-04"]),
        (["13/01/2026", "02/2026", "14/01/2026"], ["2026-01-13", "2026-02-01", "2026-01-14"]),
        (["3 février 2026", "août 2026", "4 mars 2026"], ["2026-02-03", "2026-08-01", "2026-03-04"]),
        (["2024-02", "2024-03", "2026-01-05", "2025"], ["2024-02-01", "2024-03-01", "2026-01-05", "2025-01-01"]),
        (["03/02/2026 as of 03/01/2026", "03/13/2026"], ["2026-03-02", "2026-03-13"]),
        (["13.03.2026 (Valuta 12.03.2026)", "14.03.2026 per 12.03.2026"], ["2026-03-13", "2026-03-14"]),
        (["Mar 2, 2026 as of Mar 1, 2026", "Mar 3, 2026"], ["2026-03-02", "2026-03-03"]),
        (["3/13/2026 1:05 PM as of 3/1/2026", "3/14/2026 9:00 AM"], ["2026-03-13", "2026-03-14"]),
        (["2026-03-02 pump leaks", "2026-03-03 fan hums"], [None, None]),
        (["3 listopada 2026", "4 listopada 2026"], [None, None]),  # November in Polish, October in Croatian
        (["12 Main Street 2026", "14 March Road 2026"], [None, None]),
    ],
)
def test_spellings(cells, days):
    assert days_read(cells) == days


def test_months_alone_are_no_dates_by_guess():
    assert days_read(["2026-01", "2026-02"]) == [None, None]


def test_months_alone_are_dates_when_named():
    assert days_read(["Jan 2026", "2026-02"], date="when") == ["2026-01-01", "2026-02-01"]


def test_a_further_file_gives_no_day_to_a_partial_date():
    form = reading(table(["2026-01-13", "2026-01-14"])).records.form
    further = read_for(form, as_csv(table(["2026-02", "2026-03-04"])), "more.csv", ReadOptions(), blanks_are_open=False)
    assert list(fitted(further, form).columns[0]) == ["2026-02", "2026-03-04"]


def test_a_year_is_refused_where_no_date_is_partial():
    field = Field(0, "when", Kind.DATE, calendar=Calendar(date_format="%d %B %Y [fr]"))
    assert "such as 31 décembre 2026 or 2026-12-31" in field.problem("2026")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_example_of_a_format_reads_back(language):
    date_format = f"%d %B %Y [{language}] [partial]"
    assert dates.moment_of(dates.spell(dates.EXAMPLE, date_format), date_format) == datetime(2026, 12, 31, tzinfo=UTC)


def test_an_ordinary_file_loads_no_language_or_html_parser(repairs_file):
    script = "import sys, taskorder; taskorder.read_records(sys.argv[1]); print({'babel', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, repairs_file], text=True).strip() == "set()"


def test_months_alone_are_dates_under_a_dates_name():
    assert reading([["Datum"], ["2026-01"], ["2026-02"]]).records.form.fields[0].kind is Kind.DATE


def test_a_further_file_in_another_format_keeps_the_second_date():
    form = reading(table(["13/01/2026", "14/01/2026"])).records.form
    content = as_csv(table(["03/02/2026 as of 03/01/2026", "03/13/2026"]))
    further = read_for(form, content, "more.csv", ReadOptions(), blanks_are_open=False)
    assert fitted(further, form).columns[0][0] == "2026-03-02 as of 03/01/2026"
