"""Fields as rows of an XLSForm. Its names are stricter than a form's, so some must be spelled anew."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from itertools import count
from typing import TypeAlias

from pyxform.utils import default_is_dynamic

from taskorder.forms.field import AnswerCheck, Field, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import LABEL, shared_label
from taskorder.forms.logic.syntax import joined, nodes_of, parse, reference_to
from taskorder.forms.spelling import value_key
from taskorder.tables.xlsform import sheets
from taskorder.tables.xlsform.expressions import COMPARISONS, CURLY_QUOTES, Respeller, text_literal
from taskorder.tables.xlsform.question_types import WHOLE
from taskorder.tables.xlsform.sheets import PARENT_COLUMN

Row: TypeAlias = dict[str, str]

_TYPES = {Kind.NUMBER: "decimal", Kind.DATE: "date", Kind.DOCUMENT: "file"}
_RESERVED = {"meta", "data", "name", "instanceid", "entity"}
_UNFIT_FOR_A_VALUE = re.compile(rf"[\s\x00-\x1f{''.join(CURLY_QUOTES)}]+|\$\{{")
_NO_PARENT = "_none_"


def is_select(field: Field) -> bool:
    """XLSForm has no empty lists."""
    return field.is_choice and field.is_asked and bool(field.choices.on_offer) and not field.logic.calculation


class RowMaker:
    def __init__(self, form: Form, references: Mapping[str, str] | None = None, taken: Collection[str] = ()) -> None:
        """An imported form has `references` to the fields that it came with, and names that are `taken`."""
        self._form = form
        self._taken = _RESERVED | set(map(value_key, taken))
        new = (field.name for field in form.fields if field.name not in (references or ()))
        self._names = {name: self.free_name(name) for name in sorted(new, key=lambda name: _plain_name(name) != name)}
        self._references = {name: reference_to(own) for name, own in self._names.items()} | dict(references or {})
        self.values = {field.id: _value_names(field) for field in form.fields if is_select(field)}
        self.respeller = Respeller(form, self._references, self.values)

    def free_name(self, wished: str) -> str:
        return _free(_plain_name(wished), self._taken)

    def group(self, heading: str) -> Row:
        return {"type": "begin_group", "name": self.free_name(heading), "label": self.respeller.worded(heading)}

    def question(self, field: Field, implied: Collection[AnswerCheck] = (WHOLE,)) -> Row:
        """The checks that are `implied` by the question's type stay out of its constraint."""
        logic, worded = field.logic, self.respeller.worded
        question_type = self._type(field)
        is_shown = question_type == "note" or (field.is_asked and not logic.calculation)
        is_checked = is_shown or (logic.calculation and field.presence is not Presence.RETIRED)
        checks = [
            check
            for check in (logic.checks if is_checked else ())
            if check not in implied or (check == WHOLE and question_type != "integer")
        ]
        marks = {
            sheets.OPEN: is_select(field) and not field.choices.closed,
            sheets.ID: field.kind is Kind.ID and is_shown,
            Need.REQUIRED_IF_APPLICABLE: field.need is Need.REQUIRED_IF_APPLICABLE and is_shown,
        }
        return {
            "type": question_type,
            "name": self._names.get(field.name, field.name),
            "label": (worded(field.title).strip() or "-") if is_shown else "",
            "hint": worded(field.help) if is_shown else "",
            "required": "yes" if field.need is Need.REQUIRED and is_shown else "",
            "relevant": joined("and", [self.respeller.expression(field, logic.condition), self._has_choices(field)]),
            "constraint": joined("and", [self.respeller.expression(field, check.test) for check in checks]),
            "constraint_message": worded(" ".join(dict.fromkeys(check.message for check in checks if check.message))),
            "default": self._default(field, question_type) if is_shown else "",
            "calculation": self.respeller.expression(field, logic.calculation),
            "choice_filter": joined("and", [self._filter(field), self._link(field)]) if is_select(field) else "",
            sheets.OWN_COLUMN: ", ".join(mark for mark, holds in marks.items() if holds),
        }

    def choices(self, field: Field) -> dict[int, list[Row]]:
        """Return the rows of each value that is on offer, but for the name of their list."""
        found = {}
        compared = self._compared_lists(field)
        for value_id in field.choices.on_offer if is_select(field) else ():
            rows = field.logic.choice_rows.get(value_id, ({},))
            label = field.choices.label_of(value_id)
            has_own_labels = label == shared_label(row.get(LABEL, "") for row in rows)
            found[value_id] = [
                row
                | {
                    title: self.respeller.value(listed, row[title])
                    for title, listed in compared.items()
                    if title in row
                }
                | {"name": self.values[field.id][value_id]}
                | {LABEL: self.respeller.worded(row[LABEL] if has_own_labels else label)}
                | self.parent_columns(field, value_id)
                for row in rows
            ]
        return found

    def parent_columns(self, field: Field, value_id: int) -> Row:
        """Name the parent's values that a value goes with, one to a column. One that fits them all names none."""
        parent = self._parent(field)
        if parent is None or value_id not in field.choices.under:
            return {}
        above = (at for at in sorted(field.choices.under[value_id]) if at not in parent.choices.withheld)
        names = [self.values[parent.id][at] for at in above] or [_NO_PARENT]
        return {_parent_column(position): name for position, name in enumerate(names)}

    def _compared_lists(self, field: Field) -> dict[str, Field]:
        """Find the columns that a filter compares with a list's answer. They name its values, which may change."""
        nodes = nodes_of(parse(field.logic.choice_filter)) if field.logic.choice_filter else []
        pairs = ({part.kind: part.word for part in node.operands} for node in nodes if node.word in COMPARISONS)
        return {pair["column"]: self._form.field(pair["field"]) for pair in pairs if pair.keys() == {"column", "field"}}

    def _type(self, field: Field) -> str:
        logic = field.logic
        if logic.is_note and field.presence is Presence.ASKED:
            return "note"
        if logic.calculation:
            return "calculate"
        if logic.clock and field.presence is not Presence.RETIRED:
            return logic.clock
        if not field.is_asked:
            return "hidden"
        if is_select(field):
            return "select_one" if field.kind is Kind.SINGLE else "select_multiple"
        if field.kind is Kind.NUMBER and WHOLE in logic.checks:
            return "integer"
        has_time = field.kind is Kind.DATE and re.search("%[HI]", field.calendar.date_format or "")
        return "dateTime" if has_time else _TYPES.get(field.kind, "text")

    def _default(self, field: Field, question_type: str) -> str:
        default = field.logic.default
        if not default or (node := parse(default)).kind == "call" or node.kind == "field":
            written = self.respeller.expression(field, default)
            return written if not written or default_is_dynamic(written, question_type) else f"string({written})"
        text = field.standard(node.word)
        if is_select(field):
            picks = text.split() if field.kind is Kind.MULTI else [text]
            offered = (self.values[field.id][value_id] for value_id in field.choices.on_offer)
            names = {self.respeller.value(field, pick) for pick in picks}
            text = " ".join(name for name in offered if name in names)
        is_misread = "${" in text or default_is_dynamic(text, question_type)
        return f"string({text_literal(text)})" if is_misread else text

    def _filter(self, field: Field) -> str:
        """A value that was added since has no columns for the filter to read, and is always offered."""
        if not field.logic.choice_filter:
            return ""
        added = (value_id for value_id in field.choices.on_offer if value_id not in field.logic.choice_rows)
        tests = (f"name = {text_literal(self.values[field.id][value_id])}" for value_id in added)
        return joined("or", [self.respeller.expression(field, field.logic.choice_filter, "current()/."), *tests])

    def _parent(self, field: Field) -> Field | None:
        parent = None if field.choices.parent is None else self._form.fields[field.choices.parent]
        return parent if parent and is_select(parent) and is_select(field) else None

    def _link(self, field: Field) -> str:
        widths = [len(self.parent_columns(field, value_id)) for value_id in field.choices.on_offer]
        if not (parent := self._parent(field)) or not any(widths):
            return ""
        answer = self._references[parent.name]
        tests = [f"selected({answer}, {_parent_column(position)})" for position in range(max(widths))]
        tests += [] if all(widths) else [f"{PARENT_COLUMN} = ''"]
        return " or ".join([*tests, f"{answer} = ''"])

    def _has_choices(self, field: Field) -> str:
        """A dependent list is passed over where it has nothing to offer. ODK would stop there."""
        if not (parent := self._parent(field)):
            return ""
        barren = [at for at in parent.choices.on_offer if field.choices.has_nothing_under([at])]
        if not barren:
            return ""
        answer = self._references[parent.name]
        names = [self.values[parent.id][value_id] for value_id in barren]
        if parent.kind is Kind.SINGLE and " " not in "".join(names):
            return f"not(selected({text_literal(' '.join(names))}, {answer}))"
        picked = (f"number(selected({answer}, {text_literal(name)}))" for name in names)
        return f"{answer} = '' or count-selected({answer}) > {_sum(list(picked))}"


def _sum(terms: list[str]) -> str:
    """Add terms up by halves, as a long chain would be nested too deep to read again."""
    half = len(terms) // 2
    return f"({_sum(terms[:half])} + {_sum(terms[half:])})" if half else terms[0]


def _parent_column(position: int) -> str:
    return f"{PARENT_COLUMN}_{position + 1}" if position else PARENT_COLUMN


def _plain_name(wished: str) -> str:
    """
    >>> [_plain_name(title) for title in ("Área m²", "1st part", "العمر")]
    ['Area_m2', '_1st_part', 'question']
    """
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", wished) if not unicodedata.combining(letter))
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", letters)
    if not re.search("[A-Za-z0-9]", stem):
        return "question"
    return stem if stem[0].isalpha() or stem[0] == "_" else f"_{stem}"


def _value_names(field: Field) -> dict[int, str]:
    """Several values are joined by spaces, so new names can have none. A name that will do is kept."""
    choices = field.choices
    imported = set(choices.code_list.listed) if choices.code_list.hides_codes and field.kind is Kind.SINGLE else ()
    names = {at: name for at, name in choices.names.items() if at in imported or not _UNFIT_FOR_A_VALUE.search(name)}
    taken = set(map(value_key, names.values()))
    unfit = ((at, name) for at, name in choices.names.items() if at not in names)
    return names | {at: _free(_UNFIT_FOR_A_VALUE.sub("_", name), taken) for at, name in unfit}


def _free(stem: str, taken: set[str]) -> str:
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    name = next(name for name in names if value_key(name) not in taken)
    taken.add(value_key(name))
    return name
