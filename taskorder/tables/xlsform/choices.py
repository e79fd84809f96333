"""An XLSForm's lists: names with labels in one language, and filters that narrow one list by another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from taskorder.forms import editions
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.evaluation import node_holds
from taskorder.forms.logic.scope import LABEL, shared_label
from taskorder.forms.logic.syntax import Node, nodes_of, parse, terms_of
from taskorder.forms.spelling import value_key
from taskorder.tables.xlsform.sheets import PARENT_COLUMN, Element


class _Link(NamedTuple):
    """A part of a filter that makes a list depend on another."""

    parent: Field
    titles: list[str]
    """The columns that name the parent's values."""
    exemptions: list[Node]
    """A row for which one of these holds goes with any of them."""


def in_language(text: object, language: str) -> str:
    """Pick one of a text's translations. Where that is missing, another stands in."""
    if isinstance(text, dict):
        return in_language(text.get(language) or next(iter(text.values()), ""), language)
    return str(text or "").strip()


def with_choices(field: Field, list_name: str, choices: Sequence[Element], language: str, *, closed: bool) -> Field:
    """Make a list. The labels in the other languages are other names, which a search finds too."""
    by_name = defaultdict(list)
    for choice in choices:
        by_name[value_key(choice["name"])].append(choice)
    codes = []
    for rows in by_name.values():
        name = rows[0]["name"].strip()
        label = shared_label(in_language(row.get(LABEL), language) for row in rows)
        written = (row.get(LABEL, "") for row in rows)
        spellings = (text for own in written for text in (own.values() if isinstance(own, dict) else [own]))
        others = tuple(dict.fromkeys(text for text in spellings if text not in ("", label, name)))
        codes.append(Code(name, "" if label == name else label, other_names=others))
    field = editions.with_edition(field, Edition(list_name, tuple(codes)), closed=closed)
    return field.with_choices(code_list=replace(field.choices.code_list, hides_codes=True))


def with_filter(form: Form, field: Field, choices: Sequence[Element], language: str) -> Field:
    """Where a filter says "this column equals that list's answer", the field becomes a dependent list.

    If that is all that it says, the filter itself is needed only to tell which label a repeated name has.
    """
    root = parse(field.logic.choice_filter)
    read = {node.word for node in nodes_of(root) if node.kind == "column"}
    has_twins = len({(choice["name"], str(choice.get(LABEL))) for choice in choices}) > len(field.choices.values)
    titles = sorted(read | {LABEL} if has_twins else read)
    rows: dict[int, list[dict[str, str]]] = defaultdict(list)
    for choice in choices:
        row = {title: in_language(choice.get(title), language) for title in titles}
        rows[field.choices.own_id(choice["name"]) or 0].append(row)
    terms = terms_of(root, "and")
    links = [link for term in terms if (link := _link(form, term)) and link.parent.id != field.id]
    if links:
        link = max(links, key=lambda link: (PARENT_COLUMN in link.titles, link.parent.id))
        bound = {at: own for at, own in rows.items() if not any(_is_exempt(link, row) for row in own)}
        field = field.with_choices(parent=link.parent.id, under={at: _parents(link, own) for at, own in bound.items()})
    if links and len(terms) == 1 and not has_twins:
        return field.with_logic(choice_filter="")
    return field.with_logic(choice_rows={at: tuple(own) for at, own in rows.items()})


def _parents(link: _Link, rows: Sequence[Mapping[str, str]]) -> frozenset[int]:
    named = (link.parent.choices.own_id(row[title]) for row in rows for title in link.titles)
    return frozenset(value_id for value_id in named if value_id is not None)


def _is_exempt(link: _Link, row: Mapping[str, str]) -> bool:
    return any(node_holds(test, lambda column: row[column.word]) is True for test in link.exemptions)


def _link(form: Form, term: Node) -> _Link | None:
    """Read a term whose alternatives compare columns with one list, ask whether that is blank, or read no field."""
    names = {node.word for node in nodes_of(term) if node.kind in ("field", "own")}
    if len(names) != 1 or not form.has_field(name := names.pop()) or not form.field(name).is_choice:
        return None
    link = _Link(form.field(name), [], [])
    answer = Node("field", name)
    for option in terms_of(term, "or"):
        columns = [operand.word for operand in option.operands if operand.kind == "column"]
        is_equality = option.word == "=" and link.parent.kind is Kind.SINGLE and answer in option.operands
        if answer not in nodes_of(option):
            link.exemptions.append(option)
        elif columns and (is_equality or (option.word == "selected" and option.operands[0] == answer)):
            link.titles.extend(columns)
        elif option != Node("call", "=", (answer, Node("text"))):
            return None
    return link if link.titles else None
