"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

Such a cell gets a leading apostrophe, and reading takes it off again. So does a cell that already looks
guarded, which makes the round trip exact.

>>> [guard(cell) for cell in ["=A1+K2 relay", "'=1", "'tis", "pump", "--", "-1.5"]]
["'=A1+K2 relay", "''=1", "'tis", 'pump', '--', '-1.5']
"""

import re

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@]|#(?:N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|DIV/0!))", re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_SIGNS_ALONE = re.compile(r"[-+@ ][-+@ /<>*.?!]*")
_NEGATIVE_NUMBER = re.compile(r"-[$€£¥]?\d+(?:[., ]\d+)*(?:[eE][-+]?\d+)?(?: ?[%$€£¥])?")


def guard(cell: str) -> str:
    """Signs alone and negative numbers have nothing to run, and stay as they are."""
    could_run = _FORMULA.match(cell) and not (_SIGNS_ALONE.fullmatch(cell) or _NEGATIVE_NUMBER.fullmatch(cell))
    return f"'{cell}" if could_run else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def unguard_all(columns: list[list[str]]) -> None:
    for column in columns:
        if "\n'" in "\n".join(["", *column]):  # far quicker than asking each cell
            column[:] = map(unguard, column)


def shown_text(cell: str) -> str:
    """Some tools write a code as a formula, so that a spreadsheet keeps its zeros.

    >>> shown_text('="007"')
    '007'
    """
    return match[1] if (match := _TEXT_FORMULA.fullmatch(cell)) else cell
