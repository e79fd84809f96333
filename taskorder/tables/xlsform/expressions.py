"""A form's expressions and labels as ODK must be given them: with its names, and only with its functions."""

import re
from collections.abc import Mapping

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.syntax import REFERENCE, Node, literal, parse
from taskorder.forms.logic.values import Picked, value_of

CURLY_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}
"""pyxform straightens these in every cell."""
COMPARISONS = ("selected", "=", "!=")

_OPERATORS = {"or", "and", "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "div", "mod"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ROUNDING = {"floor": ("-", "<"), "ceiling": ("+", ">")}


class Respeller:
    def __init__(self, form: Form, references: Mapping[str, str], values: Mapping[int, Mapping[int, str]]) -> None:
        """`references` go by field name. `values` has the names of the choices, for each field that is a list there."""
        self._form = form
        self._references = references
        self._values = values

    def worded(self, text: str) -> str:
        """pyxform refuses a `${` that begins no reference to a field."""
        parts = REFERENCE.split(_NOT_IN_XML.sub(" ", text))
        parts[::2] = [part.replace("${", "$ {") for part in parts[::2]]
        parts[1::2] = [
            found if (found := self._references.get(name, "")).startswith("$") else f"$ {{{name.replace('$', '$ ')}}}"
            for name in parts[1::2]
        ]
        return "".join(parts)

    def expression(self, own: Field, expression: str, itself: str = ".") -> str:
        """An expression stays as it was written, unless something in it must be spelled anew."""
        if not expression:
            return ""
        tree = parse(expression)
        respelled = self.written(own, tree, itself)
        return expression if respelled == _as_written_here(tree) else respelled

    def written(self, own: Field, node: Node, itself: str = ".") -> str:
        return self._written(self._respelled(own, node), own, itself)

    def value(self, field: Field, value: str) -> str:
        picked = value_of(field, None)
        value_id = picked.id_of(value) if isinstance(picked, Picked) and field.id in self._values else None
        return value if value_id is None else self._values[field.id][value_id]

    def _respelled(self, own: Field, node: Node, compared: Field | None = None) -> Node:
        if node.word == "concat" and node.operands and all(part.kind == "text" for part in node.operands):
            node = Node("text", "".join(part.word for part in node.operands))
        if node.kind == "text" and compared:
            return node._replace(word=self.value(compared, node.word))
        if node.kind != "call":
            return node
        read = [self._field(own, part) for part in node.operands if part.kind in ("own", "field")]
        compares = node.word in (*COMPARISONS, "jr:choice-name")
        operands = tuple(self._respelled(own, part, read[-1] if read and compares else None) for part in node.operands)
        if node.word in _ROUNDING:
            step, test = _ROUNDING[node.word]
            whole = Node("call", "int", operands)
            return Node("call", step, (whole, Node("call", "number", (Node("call", test, (*operands, whole)),))))
        if node.word == "regex" and operands[1].kind == "text":
            escaped = operands[1].word.translate({ord(quote): f"\\u{ord(quote):04x}" for quote in CURLY_QUOTES})
            operands = (operands[0], Node("text", escaped))
        return node._replace(operands=operands)

    def _field(self, own: Field, node: Node) -> Field:
        return own if node.kind == "own" else self._form.field(node.word)

    def _written(self, node: Node, own: Field, itself: str) -> str:
        if node.kind == "text":
            return text_literal(node.word)
        if node.kind != "call":
            return self._references[node.word] if node.kind == "field" else node.word or itself
        parts = [self._written(part, own, itself) for part in node.operands]
        if node.word == "jr:choice-name":
            listed = self._field(own, node.operands[1]) if node.operands[1].kind in ("own", "field") else None
            if not listed or listed.id not in self._values:
                return parts[0]
            parts[1] = f"'{self._references[listed.name]}'"
        return _call(node, parts)


def text_literal(text: str) -> str:
    """Spell a text so that pyxform finds no reference in it."""
    plain = _NOT_IN_XML.sub(" ", text).translate(str.maketrans(CURLY_QUOTES))
    parts = [literal(part) for part in re.split(r"(?<=\$)(?=\{)", plain)]
    return parts[0] if len(parts) == 1 else f"concat({', '.join(parts)})"


def _as_written_here(node: Node) -> str:
    if node.kind == "call":
        return _call(node, list(map(_as_written_here, node.operands)))
    return {"text": literal(node.word), "field": f"${{{node.word}}}", "own": "."}.get(node.kind, node.word)


def _call(node: Node, parts: list[str]) -> str:
    if node.word not in _OPERATORS:
        return f"{node.word}({', '.join(parts)})"
    pairs = zip(node.operands, parts, strict=True)
    return f" {node.word} ".join(
        f"({part})" if own.word in _OPERATORS and own.operands else part for own, part in pairs
    )
