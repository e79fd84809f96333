"""Fields as rows of an XLSForm. Its names are stricter than a form's, so some must be spelled anew."""

import re
from itertools import count
from typing import TypeAlias

from taskorder.forms.field import Field, Need, Presence
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.syntax import REFERENCE, Node, joined, literal, parse, reference_to
from taskorder.tables.xlsform import sheets

Row: TypeAlias = dict[str, str]

_TYPES = {
    Kind.TEXT: "text",
    Kind.ID: "text",
    Kind.NUMBER: "decimal",
    Kind.DATE: "date",
    Kind.DOCUMENT: "file",
    Kind.IGNORED: "hidden",
}
_OPERATORS = {"or", "and", "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "div", "mod"}
_RESERVED = {"meta", "data", "name", "instanceid", "entity"}
_PARENT_COLUMN = "parent_value"


class RowMaker:
    def __init__(self, form: Form, source: XlsformSource | None = None) -> None:
        self._form = form
        self._suffix = f"::{source.language}" if source and source.language not in ("", "default") else ""
        original = sheets.row_numbers(source.sheets) if source else {}
        self._taken = _RESERVED | set(map(str.lower, original))
        self._names = {
            each.name: each.name if each.name in original else self.free_name(each.name) for each in form.fields
        }
        self._values = {field.id: _value_names(field) for field in form.fields if field.is_choice}
        self.has_repeated_choices = any(
            len(rows) > 1 for each in form.fields for rows in each.logic.choice_rows.values()
        )

    def free_name(self, wished: str) -> str:
        stem = re.sub(r"[^\w.-]+", "_", wished)
        stem = stem if stem[:1].isalpha() or stem[:1] == "_" else f"_{stem}"
        return _free(stem, self._taken)

    def group(self, heading: str) -> Row:
        return {"type": "begin_group", "name": self.free_name(heading), f"label{self._suffix}": self._worded(heading)}

    def question(self, field: Field) -> Row:
        name = self._names[field.name]
        default = parse(field.logic.default) if field.logic.default else Node("text")
        is_static = default.kind == "text"
        return {
            "type": self._type(field),
            "name": name,
            f"label{self._suffix}": self._worded(field.title)
            if field.kind is not Kind.IGNORED or field.logic.is_note
            else "",
            **self._editable(field),
            "default": self._value(field, default.word) if is_static else self._expression(field, field.logic.default),
            "calculation": self._expression(field, field.logic.calculation),
            "choice_filter": self._filter(field),
        }

    def changes(self, original: Field, field: Field) -> Row:
        """Return the cells that a lead's changes to an imported field affect."""
        before, after = (self._editable(each) | {f"label{self._suffix}": each.label} for each in (original, field))
        return {title: cell for title, cell in after.items() if cell != before[title]}

    def choices(self, field: Field) -> list[Row]:
        rows = []
        for value_id in field.choices.on_offer:
            row = {"list_name": self._names[field.name], "name": self._values[field.id][value_id]}
            row[f"label{self._suffix}"] = self._worded(field.choices.label_of(value_id))
            if field.choices.parent is not None and not field.logic.choice_filter and value_id in field.choices.under:
                names = self._values[field.choices.parent]
                parents = (names[above] for above in sorted(field.choices.under[value_id]) if above in names)
                row[_PARENT_COLUMN] = " ".join(parents) or "-"
            rows += [columns | row for columns in field.logic.choice_rows.get(value_id, ({},))]
        return rows

    def _type(self, field: Field) -> str:
        if field.logic.is_note or field.logic.calculation:
            return "note" if field.logic.is_note else "calculate"
        if field.presence is not Presence.ASKED:
            return "hidden"
        if not field.is_choice or not field.choices.on_offer:  # XLSForm has no empty lists
            return _TYPES.get(field.kind, "text")
        return f"{'select_one' if field.kind is Kind.SINGLE else 'select_multiple'} {self._names[field.name]}"

    def _editable(self, field: Field) -> Row:
        messages = dict.fromkeys(filter(None, (each.message for each in field.logic.checks)))
        return {
            f"hint{self._suffix}": self._worded(field.help),
            "required": "yes" if field.need is Need.REQUIRED and field.is_asked else "",
            "relevant": self._expression(field, field.logic.condition),
            "constraint": joined("and", [self._expression(field, each.test) for each in field.logic.checks]),
            f"constraint_message{self._suffix}": self._worded(" ".join(messages)),
        }

    def _filter(self, field: Field) -> str:
        if field.logic.choice_filter or field.choices.parent is None or not field.choices.under:
            return self._expression(field, field.logic.choice_filter)
        parent = self._form.fields[field.choices.parent]
        answer = reference_to(self._names[parent.name])
        if all(len(field.choices.under.get(each, ())) == 1 for each in field.choices.on_offer):
            return f"selected({answer}, {_PARENT_COLUMN})"
        tests = (
            f"(selected({answer}, {name}) and selected({_PARENT_COLUMN}, {name}))"
            for name in map(literal, self._values[parent.id].values())
        )
        fits = f"selected({_PARENT_COLUMN}, {answer})" if parent.kind is Kind.SINGLE else " or ".join(tests)
        return f"{_PARENT_COLUMN} = '' or {fits}"

    def _worded(self, text: str) -> str:
        """pyxform refuses a `${` that begins no reference to a field."""
        parts = REFERENCE.split(text)
        parts[::2] = [part.replace("${", "$ {") for part in parts[::2]]
        parts[1::2] = [
            reference_to(self._names[name]) if name in self._names else f"$ {{{name}}}" for name in parts[1::2]
        ]
        return "".join(parts)

    def _expression(self, own: Field, expression: str) -> str:
        """An expression stays as it was written, unless a name or a value in it is spelled anew."""
        if not expression:
            return ""
        tree = parse(expression)
        respelled = self._respelled(own, tree)
        return expression if respelled == tree else _written(respelled)

    def _respelled(self, own: Field, node: Node, compared: Field | None = None) -> Node:
        if node.kind == "field":
            return node._replace(word=self._names[node.word])
        if node.kind == "text" and compared:
            return node._replace(word=self._value(compared, node.word))
        read = (
            own if each.kind == "own" else self._form.field(each.word)
            for each in node.operands
            if each.kind in ("own", "field")
        )
        compared = next(read, None) if node.word in ("selected", "=", "!=") else None
        return node._replace(operands=tuple(self._respelled(own, each, compared) for each in node.operands))

    def _value(self, field: Field, value: str) -> str:
        value_id = field.choices.value_id(value) if field.is_choice else None
        return value if value_id is None else self._values[field.id][value_id]


def _value_names(field: Field) -> dict[int, str]:
    """Several values are joined by spaces, so their names can have none."""
    taken: set[str] = set()
    return {at: _free("_".join(name.replace("${", "_").split()), taken) for at, name in field.choices.names.items()}


def _free(stem: str, taken: set[str]) -> str:
    name = next(each for at in count(1) if (each := stem if at == 1 else f"{stem}_{at}").lower() not in taken)
    taken.add(name.lower())
    return name


def _written(node: Node) -> str:
    if node.kind == "call" and node.word in _OPERATORS:
        operands = (
            f"({_written(each)})" if each.word in _OPERATORS and each.operands else _written(each)
            for each in node.operands
        )
        return f" {node.word} ".join(operands)
    if node.kind == "call":
        return f"{node.word}({', '.join(map(_written, node.operands))})"
    return {"text": literal(node.word), "field": reference_to(node.word), "own": "."}.get(node.kind, node.word)
