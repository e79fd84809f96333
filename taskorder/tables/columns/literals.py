"""Lists that a program printed into a cell: JSON, Python, NumPy and R."""

import ast
import json
import re
import warnings

from taskorder.tables.cells import LABEL_KEYS, label_text

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST = re.compile(rf"\[\s*(?:u?{_STRING}[\s,]*)*+\]|c?\(\s*(?:{_STRING}[\s,]*)++\)|\{{\s*(?:{_STRING}[\s,]*)++\}}")
_OBJECTS = re.compile(r"""(?:\[\s*)?\{\s*["']""")
_BOOKKEEPING = {"id", "key", "self", "url", "color", "colour"}


def parse_list(cell: str) -> list[str] | None:
    """
    >>> [parse_list(cell) for cell in ('["a", "b"]', "['a' 'b']", 'c("a", "b")', "[]", "[sic]")]
    [['a', 'b'], ['a', 'b'], ['a', 'b'], [], None]
    """
    try:
        if _LIST.fullmatch(cell):
            values = [_unquoted(string) for string in re.findall(_STRING, cell)]
        elif _OBJECTS.match(cell) and (parts := _parts(_loaded(cell))) is not None:
            values = list(map(label_text, parts))
        else:
            return None
        "".join(values).encode()  # an escape may spell half a character
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return values


def _parts(loaded: object) -> list[object] | None:
    """A lone object counts only if it says no more than a label, or a list such as `{"choices": ["a", "b"]}`."""
    if not isinstance(loaded, dict):
        return loaded if isinstance(loaded, list) else None
    said = [(key, part) for key, part in loaded.items() if key not in _BOOKKEEPING]
    match said:
        case [(key, str() as label)] if key in LABEL_KEYS:
            return [label]
        case [(_, list() as parts)] if all(isinstance(part, str) or _parts(part) for part in parts):
            return parts
    return None


def _unquoted(string: str) -> str:
    return str(_loaded(string)) if "\\" in string else string[1:-1]


def _loaded(literal: str) -> object:
    try:
        return json.loads(literal)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # about escapes that Python does not know
            return ast.literal_eval(literal)
