"""Making conditions and checks from a lead's picks, and putting them into words, so that nobody needs the syntax."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import product

from taskorder.errors import InputError
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.syntax import Node, literal, parse, reference_to


class Relation(StrEnum):
    IS = "is"
    IS_NOT = "is not"
    AT_LEAST = "is at least"
    AT_MOST = "is at most"
    ANSWERED = "has an answer"
    BLANK = "is blank"


_SIGNS = {Relation.IS: "=", Relation.IS_NOT: "!=", Relation.AT_LEAST: ">=", Relation.AT_MOST: "<="}
_WORDS = {sign: str(comparison) for comparison, sign in _SIGNS.items()}
_WORDS |= {"<": "is under", ">": "is over", "selected": "includes", "regex": "matches"}


def comparisons_for(field: Field) -> list[Relation]:
    return [each for each in Relation if field.is_ordered or each not in (Relation.AT_LEAST, Relation.AT_MOST)]


def clause(field: Field, comparison: Relation, values: Sequence[str]) -> str:
    """A list "is" any of the values. A typed field is compared with the first."""
    answer = reference_to(field.name)
    if comparison not in _SIGNS:
        return f"{answer} {'!=' if comparison is Relation.ANSWERED else '='} ''"
    if not any(map(str.strip, values)):
        raise InputError(f'Say what "{field.title}" is compared with.')
    if not field.is_choice:
        return f"{answer} {_SIGNS[comparison]} {_operand(field, values[0])}"
    test = _any_of(answer, values)
    return test if comparison is Relation.IS else f"not({test})"


def within(field: Field, lowest: str, highest: str) -> str:
    bounds = [f". {sign} {_operand(field, text)}" for sign, text in ((">=", lowest), ("<=", highest)) if text.strip()]
    if not bounds:
        raise InputError("Give the lowest answer, the highest, or both.")
    tests = [parse(test) for test in (*bounds, *(check.test for check in field.logic.checks))]
    for low, high in product(_bounds(tests, ">="), _bounds(tests, "<=")):
        if field.sort_key(low)[:2] > field.sort_key(high)[:2]:
            raise InputError(f"No answer is at least {low} and at most {high}. Change one of the two, or its check.")
    return " and ".join(bounds)


def _bounds(tests: Iterable[Node], sign: str) -> Iterator[str]:
    """Yield the numbers and dates that the tests compare the answer with, by this sign."""
    for test in (node for node in tests if node.kind == "call"):
        if test.word == "and":
            yield from _bounds(test.operands, sign)
        elif test.word == sign and test.operands[0].kind == "own":
            match test.operands[1]:
                case Node(kind="number", word=word) | Node(word="date", operands=[Node(kind="text", word=word)]):
                    yield word
                case Node(word="-", operands=[Node(kind="number", word="0"), Node(kind="number", word=word)]):
                    yield f"-{word}"


def matching(pattern: str) -> str:
    if not pattern:
        raise InputError("Give the pattern that an answer must match.")
    return f"regex(., {literal(pattern)})"


def standing_alone(values: Sequence[str]) -> str:
    if not values:
        raise InputError("Pick the values that exclude all others.")
    return f"count-selected(.) = 1 or not({_any_of('.', values)})"


def never_together(values: Sequence[str]) -> str:
    if len(values) < 2:
        raise InputError("Pick at least two values that exclude each other.")
    return " + ".join(f"number(selected(., {literal(value)}))" for value in values) + " <= 1"


def has_clause(condition: str, clause: str) -> bool:
    """Tell whether a clause is the condition, or one of the parts that it joins."""

    def is_among(node: Node) -> bool:
        return node == wanted or (
            node.kind == "call" and node.word in ("and", "or") and any(map(is_among, node.operands))
        )

    wanted = parse(clause)
    return bool(condition) and is_among(parse(condition))


def in_words(form: Form, expression: str, own: Field | None = None) -> str:
    """Fields and values go by their labels. `own` is the field whose check it is."""
    return _said(form, parse(expression), own)


def _any_of(answer: str, values: Sequence[str]) -> str:
    return " or ".join(f"selected({answer}, {literal(value)})" for value in values)


def _operand(field: Field, text: str) -> str:
    if problem := field.problem(text):
        raise InputError(problem)
    standard = field.standard(text)
    if field.kind is Kind.DATE:
        return f"date({literal(standard)})"
    return standard if field.kind is Kind.NUMBER and "e" not in standard else literal(standard)


def _said(form: Form, node: Node, own: Field | None, listed: Field | None = None) -> str:
    """`listed` is the list that a literal is compared with."""
    if node.kind == "field":
        return f"“{form.field(node.word).title}”"
    if node.kind != "call":
        word = listed.choices.captions([node.word])[0] if listed and node.word else node.word
        quotation = f"“{word}”" if word else "blank"
        return {"own": "the answer", "text": quotation}.get(node.kind, word)
    named = (
        form.field(part.word) if part.kind == "field" else own
        for part in node.operands
        if part.kind in ("field", "own")
    )
    listed = (
        next((field for field in named if field and field.is_choice), None)
        if node.word in ("=", "!=", "selected")
        else None
    )
    nested = ("and", "or") if node.word in ("and", "or") else ("+", "-") if node.word in ("*", "div", "-") else ()
    parts = [
        f"({_said(form, part, own)})" if part.operands and part.word in nested else _said(form, part, own, listed)
        for part in node.operands
    ]
    if node.word in ("date", "number"):
        return parts[0]
    if node.word == "count-selected":
        return f"the number of values in {parts[0]}"
    if node.word == "selected" and node.operands[0].kind == "field":
        is_single = form.field(node.operands[0].word).kind is Kind.SINGLE
        return (" is " if is_single else " includes ").join(parts)
    if node.word in _WORDS or node.word in ("and", "or", "+", "-", "*", "div", "mod"):
        return f" {_WORDS.get(node.word, node.word)} ".join(parts)
    return f"{node.word} ({', '.join(parts)})"
