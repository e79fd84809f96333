"""Expressions to compare with JavaRosa: each function over operands of every type, and calculations of every type."""

import random

from tests.support import xlsforms

QUESTIONS = [
    {"type": kind, "name": name, "label": name}
    for name, kind in {
        "whole": "integer",
        "zero": "integer",
        "part": "decimal",
        "blank": "integer",
        "word": "text",
        "digits": "text",
        "one": "select_one letters",
        "many": "select_multiple letters",
        "none": "select_multiple letters",
        "day": "date",
        "early": "dateTime",
        "late": "dateTime",
        "hour": "time",
    }.items()
]
CHOICES = [{"list_name": "letters", "name": name, "label": f"Label {name}"} for name in ("a", "b", "0", "2")]
ANSWERS = {
    "whole": "7",
    "zero": "0",
    "part": "1.255",
    "word": "Ab c",
    "digits": "007",
    "one": "0",
    "many": "a 2",
    "day": "2026-03-01",
    "early": "2026-03-01T09:00:00",
    "late": "2026-03-01T10:30:00",
    "hour": "18:00:00",
}

_NUMBERS = ["${whole}", "${zero}", "${part}", "${blank}", "${digits}", "${one}", "0", "2", "-2.5", "0.1", "'3'", "''"]
_TEXTS = [
    "${word}",
    "${digits}",
    "${one}",
    "${many}",
    "${blank}",
    "${whole}",
    "${part}",
    "'b'",
    "''",
    "'0'",
    "' a  b '",
]
_DATES = ["${day}", "${early}", "${late}", "date('2026-02-28')", "${blank}"]
_LISTS = ["${one}", "${many}", "${none}", "'a b'"]
_ANY = [*_NUMBERS, *_TEXTS, "true()", "false()", "${day}"]
_OPERANDS = {"N": _NUMBERS, "T": _TEXTS, "D": _DATES, "L": _LISTS, "A": _ANY, "V": ["'a'", "'0'", "'A'", "' 2'", "''"]}
_SHAPES = [
    *(f"N {sign} N" for sign in ("+", "-", "*", "div", "mod", "<", "<=", "=")),
    *(f"A {sign} A" for sign in ("=", "!=", ">", "and", "or")),
    *(f"D {sign} D" for sign in ("-", "<", ">=", "=")),
    *(f"{name}(A)" for name in ("not", "boolean", "number", "string", "boolean-from-string", "string-length")),
    *(f"{name}(N)" for name in ("int", "round", "abs", "sqrt", "exp", "exp10", "log", "log10", "sin", "cos", "atan")),
    *(f"{name}(N, N)" for name in ("round", "pow", "min", "max", "atan2")),
    *(f"{name}(T, T)" for name in ("contains", "starts-with", "ends-with", "substring-before", "substring-after")),
    *(f"{name}(D)" for name in ("date", "int", "number", "string", "decimal-date-time", "date-time", "decimal-time")),
    *("if(A, A, A)", "coalesce(A, A)", "concat(A, A)", "join(T, A, A)", "normalize-space(T)", "translate(T, T, T)"),
    *("substr(T, N)", "substr(T, N, N)", "selected(L, V)", "L = V", "count-selected(L)", "selected-at(L, N)"),
    *("date(D + N)", "concat(N div N, '')", "checklist(N, N, A, A)", "weighted-checklist(N, N, A, N)", "once(A)"),
    *("format-date-time(D, '%Y %y %m %n %b %d %e %a %H %h %M %S %3')", "jr:choice-name(V, '${one}')"),
]
_KNOWN_TO_BE_HARD = [
    *("round(1.255, 2)", "round(-2.5)", "round(1250, -2)", "round(-1260, -2)", "not(0)", "0.1 + 0.2 = 0.3"),
    *("0.1 + 0.2", "1 div 3", "123456789 * 1000", "concat(1 div 100000, '')", "number('1,5')", "number('1e3')"),
    *("regex('٣', '\\d')", "regex('3', '[\\d]')", "regex('é', '\\w')", "regex('é', '[^\\W]')", "regex('é', '\\p{L}')"),
    *("regex('é', '\\p{Alpha}')", "regex('ab', 'a')", "regex('a.', '\\Qa.\\E')", "regex('b', '[a-c&&[^b]]')"),
    *("regex('\\d', '\\\\d')", "regex(']', '[]\\d]')", "regex('-', '[\\w-.]')", "number('٣')", "1 < 2 = true()"),
    *("decimal-time(${hour})", "${hour} > '17:00'", "decimal-time('06:00:00.000Z')", "${day} > '2026-02-01'"),
    *("${day} = '2026-03-01'", "jr:choice-name('a', '${none}')", "sum(${whole})", "- - 2"),
    *("count-non-empty(${blank})", "date-time(20513.75)", "decimal-date-time('2026-03-01T09:00:00+03:00')"),
    *("floor(1.5)", "ceiling(1.5)", "max(-1, -2)", "${late} - ${early} > 0.06", "concat()", "1e3"),
]
_RESULTS = ["7 div 2", "-7 div 2", "1 = 1", "1 = 2", "0", "${blank} + 1", "'3'"]
_TYPED = {
    **dict.fromkeys(("decimal", "text", "note", "dateTime"), (*_RESULTS, "''", "${day}", "${late}")),
    "integer": (*_RESULTS, "''"),
    "boolean": (*_RESULTS[:5], "'3'"),
    "date": ("${day}", "${late}", "''", "date(${day} + 1)"),
}


def cases():
    """List pairs of a calculation's type and its expression."""
    chance = random.Random(1)

    def filled(shape):
        parts = shape.replace("(", "( ").replace(",", " ,").replace(")", " )").split(" ")
        words = (chance.choice(_OPERANDS[part]) if part in _OPERANDS else part for part in parts)
        return " ".join(words).replace("( ", "(").replace(" ,", ",").replace(" )", ")")

    drawn = [filled(shape) for shape in _SHAPES for _ in range(14)]
    plain = [("calculate", expression) for expression in dict.fromkeys([*_KNOWN_TO_BE_HARD, *drawn])]
    return plain + [(kind, expression) for kind, typed in _TYPED.items() for expression in typed]


def form_of(calculations):
    """Return an XLSForm's bytes. The calculation at each position is `c0` and so on, and `r0` reads it again."""
    rows = list(QUESTIONS)
    for at, (kind, expression) in enumerate(calculations):
        typed = {"type": "calculate", "bind::type": kind} if kind == "boolean" else {"type": kind}
        rows.append(typed | {"name": f"c{at}", "calculation": expression})
        reading = f"concat(${{c{at}}}, '|', boolean(${{c{at}}}), '|', ${{c{at}}} = 1)"
        rows.append({"type": "calculate", "name": f"r{at}", "calculation": reading})
    return xlsforms.as_bytes(survey=rows, choices=CHOICES)
