"""The expressions of XLSForm, parsed into trees. They are only ever interpreted, never run as code."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from taskorder.errors import InputError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_LENGTH = 10_000
MAX_DEPTH = 100

REFERENCE = re.compile(r"\$\{((?:[^}]|\}\})+)\}")
"""A field by its name, in which a closing brace is doubled."""
_TEXT = r"""'[^']*'|"[^"]*\""""
_TEXT_OR_REFERENCE = re.compile(f"{_TEXT}|{REFERENCE.pattern}")
_GRAMMAR = rf"""
?any: all ("or" all)*
?all: equality ("and" equality)*
?equality: relation | equality EQUALS relation -> operation
?relation: sum | relation COMPARES sum -> operation
?sum: product | sum (PLUS | MINUS) product -> operation
?product: signed | product TIMES signed -> operation
?signed: atom | MINUS signed -> negative
?atom: NUMBER -> number | TEXT -> text | FIELD -> field | "." -> own | NAME -> column
     | NAME "(" (any ("," any)*)? ")" -> call | "(" any ")"
EQUALS: "!=" | "="
COMPARES: "<=" | ">=" | "<" | ">"
PLUS: "+"
MINUS: "-"
TIMES: "*" | "div" | "mod"
NUMBER: /[0-9]+\.?[0-9]*|\.[0-9]+/
TEXT: /{_TEXT}/
FIELD: /{REFERENCE.pattern}/
NAME: /[^\W\d][\w.:-]*/
%ignore /\s+/
"""


class ExpressionError(InputError):
    """An expression is malformed, or uses what is not supported."""


class Node(NamedTuple):
    kind: str
    """One of number, text, field, own, column and call. An operator is a call too."""
    word: str = ""
    operands: tuple["Node", ...] = ()


def references(expression: str) -> list[str]:
    """List the names of the fields that an expression reads.

    >>> references("${age} > 17 and ${town} != '${not a field}'")
    ['age', 'town']
    """
    return [name.replace("}}", "}") for name in _TEXT_OR_REFERENCE.findall(expression) if name]


def reference_to(name: str) -> str:
    return "${" + name.replace("}", "}}") + "}"


def literal(text: str) -> str:
    """Spell a text in an expression. XPath has no escapes, so one with both kinds of quote is put together."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def joined(operator: str, expressions: list[str]) -> str:
    """Join expressions with "and" or "or". Blank ones are left out."""
    parts = list(filter(None, expressions))
    return parts[0] if len(parts) == 1 else f" {operator} ".join(f"({part})" for part in parts)


@lru_cache(maxsize=4096)
def parse(expression: str) -> Node:
    from lark import UnexpectedInput  # slow to load, and most forms have no expressions

    if len(expression) > MAX_LENGTH:
        raise InputError(f"An expression has more than {MAX_LENGTH:,} characters. Split it into calculations.")
    try:
        return _node(_parser().parse(expression), depth=0)
    except UnexpectedInput as error:
        rest = expression[error.pos_in_stream or 0 :][:30]
        raise ExpressionError(f'it cannot be read from "{rest}" on') from error


def nodes_of(root: Node) -> list[Node]:
    found = [root]
    for node in found:
        found += node.operands
    return found


def terms_of(node: Node, operator: str) -> list[Node]:
    """List what "and" or "or" joins, whatever brackets there are."""
    if node.kind != "call" or node.word != operator:
        return [node]
    return [term for operand in node.operands for term in terms_of(operand, operator)]


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="any", parser="lalr")


def _node(tree: "Tree[Token]", depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise InputError(f"An expression is nested more than {MAX_DEPTH} deep. Split it into calculations.")
    word = "".join(child for child in tree.children if isinstance(child, str))
    operands = tuple(_node(child, depth + 1) for child in tree.children if not isinstance(child, str))
    match tree.data:
        case "any" | "all":
            return Node("call", "or" if tree.data == "any" else "and", operands)
        case "negative":
            return Node("call", "-", (Node("number", "0"), *operands))
        case "call" if word == "once" and len(operands) == 1:
            return Node("call", "coalesce", (Node("own"), *operands))
        case "call" if word in ("string-length", "normalize-space") and not operands:
            return Node("call", word, (Node("own"),))
        case "operation" | "call":
            return Node("call", word, operands)
        case "text":
            return Node("text", word[1:-1])
        case "field":
            return Node("field", references(word)[0])
    return Node(str(tree.data), word)
