"""Quotes inside cells that an exporting tool forgot to double."""

import re


def repair_quotes(text: str, delimiter: str, notes: list[str]) -> str:
    """Valid CSV for each such cell whose end is beyond doubt. A quote that is never closed stays an error.

    >>> repair_quotes('1,"an "X", then a box",2', ",", [])
    '1,"an ""X"", then a box",2'
    """
    ends = rf"{re.escape(delimiter)}\r\n"
    inner = rf'[^"{ends}]'
    sound = r'"(?:[^"]++|"")*+"'
    paired = rf'"[^"]*+(?:(?<![{ends}])"(?![\s{ends}])[^"\r\n]*+(?<![{ends}])"[^"]*+){{1,50}}?"'
    inches = rf'"{inner}*+"{inner}++"'
    unquoted = rf'"[^"\r\n]*+"{inner}++'
    cell = re.compile(rf"(?<![^{ends}])(?:{sound}|(?P<quoted>{paired}|{inches})|(?P<bare>{unquoted}))(?![^{ends}])")
    places = []

    def doubled(match: re.Match[str]) -> str:
        if not match.lastgroup:
            return match[0]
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
