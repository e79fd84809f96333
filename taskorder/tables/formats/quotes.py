"""Quotes inside cells that an exporting tool forgot to double, and spaces after a closing quote."""

import re

_UNCLOSED = re.compile(r'(?<![^\t\n])"(?:[^"\t\n]|"")*+(?![^\t\n])')


def are_plain_characters(tabbed: str) -> bool:
    """Whether tab-separated text uses no quoting: a cell opens a quote and leaves it open, yet each line is a row."""
    if '"' not in tabbed or not _UNCLOSED.search(tabbed):
        return False
    return len({line.count("\t") for line in tabbed.split("\n") if line.strip("\r")}) == 1


def repair_quotes(text: str, delimiter: str, notes: list[str]) -> str:
    """Valid CSV for each such cell whose end is beyond doubt. A quote that is never closed stays an error.

    >>> repair_quotes('1,"an "X", then a box",2', ",", [])
    '1,"an ""X"", then a box",2'
    """
    ends = rf"{re.escape(delimiter)}\r\n"
    inner = rf'[^"{ends}]'
    sound = r'"(?:[^"]++|"")*+"'
    paired = rf'"[^"]*+(?:(?<![{ends}])"(?![\s{ends}])[^"\r\n]*+(?<![{ends}])"[^"]*+){{1,50}}?"'
    escaped = r'"(?:[^"\\]++|\\.)*+"'
    inches = rf'"{inner}*+"{inner}++"'
    unquoted = rf'"[^"\r\n]*+"{inner}++'
    padded = rf"(?P<padded>{sound})[^\S{ends}]++"
    broken = rf"(?P<quoted>{escaped}|{paired}|{inches})|(?P<bare>{unquoted})"
    cell = re.compile(rf"(?<![^{ends}])(?:{sound}|{padded}|{broken})(?![^{ends}])")
    places = []

    def doubled(match: re.Match[str]) -> str:
        if match.lastgroup in (None, "padded"):
            return match["padded"] or match[0]
        places.append(match.start())
        content = match["bare"] or match["quoted"][1:-1].replace('\\"', '"')
        return '"' + content.replace('"', '""') + '"'

    repaired = cell.sub(doubled, text)
    if places:
        line = text.count("\n", 0, places[0]) + 1
        cells = "One cell has" if len(places) == 1 else f"{len(places):,} cells have"
        notes.append(
            f"{cells} quotes that are not doubled, first on line {line:,}. They were read as part of the text."
        )
    return repaired
