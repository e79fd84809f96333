"""Lists that a program printed into a cell: JSON, Python, NumPy and R."""

import ast
import json
import re
import warnings

from taskorder.tables.cells import label_text

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST = re.compile(rf"\[\s*(?:u?{_STRING}[\s,]*)*+\]|c?\(\s*(?:{_STRING}[\s,]*)++\)|\{{\s*(?:{_STRING}[\s,]*)++\}}")


def parse_list(cell: str) -> list[str] | None:
    """
    >>> [parse_list(cell) for cell in ('["a", "b"]', "['a' 'b']", 'c("a", "b")', "[]", "[sic]")]
    [['a', 'b'], ['a', 'b'], ['a', 'b'], [], None]
    """
    try:
        if _LIST.fullmatch(cell):
            values = [_unquoted(string) for string in re.findall(_STRING, cell)]
        elif cell.startswith('[{"'):
            values = list(map(label_text, json.loads(cell)))
        else:
            return None
        "".join(values).encode()  # an escape may spell half a character
    except (ValueError, SyntaxError, RecursionError):
        return None
    return values


def _unquoted(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    try:
        return str(json.loads(string))
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # about escapes that Python does not know
            return str(ast.literal_eval(string))
