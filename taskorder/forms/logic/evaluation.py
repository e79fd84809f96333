"""Working out an expression, also while some of what it reads is unknown."""

from collections.abc import Callable

from taskorder.forms.logic import patterns
from taskorder.forms.logic.functions import FAILURES, FUNCTIONS
from taskorder.forms.logic.syntax import ExpressionError, Node, nodes_of, parse
from taskorder.forms.logic.values import PATTERN_FAILURES, Unknown, Value, as_truth

Lookup = Callable[[Node], Value | Unknown]
"""It gives the value of a field, of the answer being checked, or of a choice's column."""

_DECIDED_BY = {"or": True, "and": False}


def evaluate(expression: str, lookup: Lookup) -> Value | Unknown:
    return _value(parse(expression), lookup)


def holds(expression: str, lookup: Lookup) -> bool | Unknown:
    return node_holds(parse(expression), lookup)


def node_holds(node: Node, lookup: Lookup) -> bool | Unknown:
    value = _value(node, lookup)
    return value if isinstance(value, Unknown) else as_truth(value)


def verify(expression: str, *, has_columns: bool = False) -> None:
    """Refuse an expression that cannot be worked out. Only a filter of choices `has_columns`."""
    for node in nodes_of(parse(expression)):
        if node.kind == "column" and not has_columns:
            raise ExpressionError(f'"{node.word}" is neither a text in quotes nor a field, as in ${{{node.word}}}')
        if node.kind != "call":
            continue
        function = FUNCTIONS.get(node.word)
        if function is None:
            raise ExpressionError(f"the function {node.word}() is not supported")
        if not function.fewest <= len(node.operands) <= function.most:
            raise ExpressionError(f"{node.word}() does not take {len(node.operands)} arguments")
        if node.word == "regex" and node.operands[1].kind == "text":
            _verify_pattern(node.operands[1].word)


def _verify_pattern(pattern: str) -> None:
    try:
        patterns.compiled(pattern)
    except patterns.PatternError as error:
        raise ExpressionError(str(error)) from error


def _value(node: Node, lookup: Lookup) -> Value | Unknown:
    if node.kind == "text":
        return node.word
    if node.kind == "number":
        return float(node.word)
    if node.kind != "call":
        return lookup(node)
    operands = [_value(operand, lookup) for operand in node.operands]
    known = [operand for operand in operands if not isinstance(operand, Unknown)]
    if len(known) == len(operands):
        try:
            return FUNCTIONS[node.word].apply(*known)
        except FAILURES:
            return Unknown.UNSUPPORTED
    if node.word in _DECIDED_BY and _DECIDED_BY[node.word] in map(as_truth, known):
        return _DECIDED_BY[node.word]
    if node.word == "if" and not isinstance(operands[0], Unknown):
        return operands[1 if as_truth(operands[0]) else 2]
    return next((cause for cause in (Unknown.OPEN, *PATTERN_FAILURES) if cause in operands), Unknown.UNSUPPORTED)
