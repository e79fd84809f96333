"""Titles that say their column holds dates. Only a title tells a spreadsheet's day numbers from amounts."""

import re
from collections.abc import Iterable
from datetime import datetime

_WORDS = (
    "date|fecha|d[aá]tums?|tarihi?|tarikh|tanggal|tarehe|petsa|ngày|päivä|pvm|dagsetning|dyddiad|дата|датум|ημερομηνία"
)
_ENDINGS = "datum|dátuma?|päivämäärä|kuupäev|[a-zæøå]{4}dato|(?:日付|日期|日時|年月日|[^\0-\u2e7f]日|날짜|일자|일시)"
_ANYWHERE = "تاريخ|تاریخ|תאריך|दिनांक|तारीख|วันที่"
_TITLE = re.compile(  # Due date and StartDate, but not Updates or Cost to date
    rf"(?i:(?:(?<![^\W\d_])(?<!to[ _-])(?:{_WORDS})|{_ENDINGS})(?![^\W\d_])|{_ANYWHERE}"
    r"|^(?:day|timestamp|created|opened|closed)$)|(?<=[a-z])(?<!To)Date(?![a-z])"
)
_DOUBTFUL_TITLE = re.compile(r"(?i:dat[ao]|dt|d[ií]a|dag|jour|giorno)(?![a-z])")  # a date, or else data
_LATEST_YEAR = 2045


def names_a_date(title: str) -> bool:
    """
    >>> [names_a_date(title) for title in ("Buchungsdatum", "Дата оплаты", "受付日", "Mandate", "Data")]
    [True, True, True, False, False]
    """
    return _TITLE.search(title) is not None


def names_these_days(title: str, days: Iterable[datetime]) -> bool:
    """Tell whether a title stands for dates. A word that also means something else needs days that are not far off."""
    return names_a_date(title) or (bool(_DOUBTFUL_TITLE.match(title)) and all(day.year <= _LATEST_YEAR for day in days))
