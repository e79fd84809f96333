"""An XLSForm's lists: names with labels in one language, and filters that narrow one list by another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from taskorder.forms import editions
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.syntax import Node, nodes_of, parse
from taskorder.forms.spelling import value_key
from taskorder.tables.xlsform.sheets import Element


def in_language(text: object, language: str) -> str:
    """Pick one of a text's translations. Where that is missing, another stands in."""
    if isinstance(text, dict):
        return in_language(text.get(language) or next(iter(text.values()), ""), language)
    return str(text or "").strip()


def with_choices(field: Field, list_name: str, choices: Sequence[Element], language: str) -> Field:
    """Make a closed list. The labels in the other languages are other names, which a search finds too."""
    codes: dict[str, Code] = {}
    for choice in choices:
        name = choice["name"]
        label = in_language(choice.get("label"), language)
        translations = choice["label"].values() if isinstance(choice.get("label"), dict) else ()
        others = tuple(dict.fromkeys(each for each in translations if each not in (label, name)))
        codes.setdefault(value_key(name), Code(name, "" if label == name else label, other_names=others))
    field = editions.with_edition(field, Edition(list_name, tuple(codes.values())), closed=True)
    return field.with_choices(code_list=replace(field.choices.code_list, hides_codes=True))


def with_filter(form: Form, field: Field, choices: Sequence[Element]) -> Field:
    """Where a filter says "this column equals that list's answer", the field becomes a dependent list.

    If that is all that it says, the filter itself is not needed.
    """
    root = parse(field.logic.choice_filter)
    read = {node.word for node in nodes_of(root) if node.kind == "column"}
    rows: dict[int, list[dict[str, str]]] = defaultdict(list)
    for choice in choices:
        rows[field.choices.own_id(choice["name"]) or 0].append(
            {title: in_language(choice.get(title), "") for title in read}
        )
    terms = root.operands if root.word == "and" else (root,)
    links = [link for term in terms if (link := _link(form, term)) and link[0].id != field.id]
    if links:
        parent, title = max(links, key=lambda link: link[0].id)
        named = {at: {parent.choices.own_id(row[title]) for row in own} for at, own in rows.items()}
        under = {at: frozenset(each for each in ids if each is not None) for at, ids in named.items()}
        field = field.with_choices(parent=parent.id, under=under)
    if links and len(terms) == 1:
        return field.with_logic(choice_filter="")
    return field.with_logic(choice_rows={at: tuple(own) for at, own in rows.items()})


def _link(form: Form, term: Node) -> tuple[Field, str] | None:
    """Find the list and the column that a term compares."""
    words = {operand.kind: operand.word for operand in term.operands}
    if words.keys() != {"field", "column"}:
        return None
    parent = form.field(words["field"])
    is_equality = term.word == "=" and parent.kind is Kind.SINGLE
    is_membership = term.word == "selected" and parent.is_choice and term.operands[0].kind == "field"
    return (parent, words["column"]) if is_equality or is_membership else None
