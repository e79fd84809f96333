"""From an XLSForm's questions to a form's fields. What is not supported is noted by its row, and the rest works."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from taskorder.errors import InputError, not_found
from taskorder.forms import dates, edits
from taskorder.forms.field import AnswerCheck, Field, Logic, Need
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.evaluation import verify
from taskorder.forms.logic.syntax import ExpressionError, joined, literal, references
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.choices import in_language, with_choices, with_filter
from taskorder.tables.xlsform.sheets import Element, Rows

_KINDS = {
    "select one": Kind.SINGLE,
    "select all that apply": Kind.MULTI,
    "acknowledge": Kind.SINGLE,
    **dict.fromkeys(("text", "string", "barcode", "time"), Kind.TEXT),
    **dict.fromkeys(("integer", "int", "decimal", "range"), Kind.NUMBER),
    **dict.fromkeys(("date", "dateTime", "datetime", "date time"), Kind.DATE),
}
_NEVER_ASKED = {"note", "calculate", "hidden", "start", "end", "today", "deviceid", "username", "email", "phonenumber"}
_YES = {"yes", "true", "true()"}
_NO = {"", "no", "false", "false()"}
_PATH = re.compile(r"""('[^']*'|"[^"]*")|(?:current\(\)/)?(?:(?:\.\./)+|(?<![\w.)\]])/)(?:[\w.-]+/)*([^\W\d][\w.-]*)""")
_LIST_IN_QUOTES = re.compile(r"""(['"])\s*(\$\{[^}]+\})\s*\1(?=\s*\))""")
_IS_WORKED_OUT = re.compile(r"\$\{|[\w-]\(.*\)")
_WHOLE = AnswerCheck(". = int(.)", "Give a whole number.")


@dataclass(frozen=True)
class ImportedForm:
    form: Form
    notes: tuple[str, ...]
    languages: tuple[str, ...]
    rows: dict[int, int]
    """By field id, its row of the survey sheet, from 1. A field that pyxform made up has none."""


@dataclass(frozen=True)
class _Question:
    element: Element
    name: str
    row: int | None
    groups: tuple["_Question", ...]

    @property
    def place(self) -> str:
        return f'Row {self.row}, "{self.name}"' if self.row else f'"{self.name}"'

    def bound(self, key: str) -> str:
        return str(self.element.get("bind", {}).get(key, "")).strip()


def import_form(sheets: dict[str, Rows], file_name: str, form_name: str, language: str | None) -> ImportedForm:
    survey = cells.survey_of(sheets, file_name)
    questions = list(_questions(survey, cells.row_numbers(sheets), (), Counter()))
    labels = (each.element.get("label") for each in questions)
    languages = tuple(dict.fromkeys(name for label in labels if isinstance(label, dict) for name in label))
    importer = _Importer(questions, _chosen(language, languages, survey["default_language"]))
    form = Form(form_name, importer.fields(), xlsform=XlsformSource(sheets, importer.language))
    for field, question in zip(form.fields, importer.asked, strict=True):
        if field.logic.choice_filter:
            form = form.with_field(with_filter(form, field, question.element["choices"]))
    form.require_something_to_suggest()
    edits.check(replace(form, name="form"))
    rows = {at: question.row for at, question in enumerate(importer.asked) if question.row}
    return ImportedForm(form, tuple(dict.fromkeys(importer.notes)), languages, rows)


def _questions(
    parent: Element, rows: dict[str, list[int]], groups: tuple[_Question, ...], uses: Counter[str]
) -> Iterator[_Question]:
    """Yield every element in the file's order. A name that is taken gets its group's in front."""
    for element in parent.get("children", ()):
        name = element["name"]
        if name == "meta" and not groups:
            continue
        row = rows[name].pop(0) if rows.get(name) else None
        uses[name] += "children" not in element
        unique = "/".join([*(each.name for each in groups), name]) if uses[name] > 1 else name
        yield (question := _Question(element, unique, row, groups))
        yield from _questions(element, rows, (*groups, question), uses)


def _chosen(wished: str | None, languages: tuple[str, ...], usual: str) -> str:
    """A language goes by its whole title, such as "Arabic (ar)", or by its name or its code."""
    if not wished:
        return usual if usual in languages else next(iter(languages), "")
    for language in languages:
        if wished.strip().casefold() in (each.strip().casefold() for each in (language, *re.split("[()]", language))):
            return language
    raise not_found("language", wished, languages)


class _Importer:
    def __init__(self, questions: list[_Question], language: str) -> None:
        self.language = language
        self.notes: list[str] = []
        outside_repeats = (each for each in questions if all(group.element["type"] == "group" for group in each.groups))
        self.asked = [each for each in outside_repeats if each.element["type"] != "group"]
        self._names = {each.name for each in self.asked}
        self._headings: dict[int, str] = {}

    def fields(self) -> tuple[Field, ...]:
        fields = [self._field(field_id, question) for field_id, question in enumerate(self.asked)]
        first_list = next((field.id for field in fields if field.is_choice), 0)
        # Within a group, what is typed keeps its place. Elsewhere it is asked first, as evidence for the lists.
        in_place = {each.id for each in fields[first_list:] if each.is_typed and each.logic.section}
        return tuple(replace(each, asked_last=True) if each.id in in_place else each for each in fields)

    def _field(self, field_id: int, question: _Question) -> Field:
        element = question.element
        kind = self._kind(question)
        instead = "It is always asked"
        conditions = [self._usable(each, each.bound("relevant"), "condition", instead) for each in question.groups]
        conditions.append(self._usable(question, question.bound("relevant"), "condition", instead))
        field = Field(
            field_id,
            question.name,
            kind,
            label=self._text(element.get("label")),
            help=self._text(element.get("hint")),
            logic=Logic(condition=joined("and", conditions), section=tuple(map(self._heading, question.groups))),
        )
        if "media" in element:
            self.notes.append(f"{question.place}: its picture, sound or video is not shown.")
        if element["type"] == "note":
            return replace(field, asked_last=True).with_logic(is_note=True)
        if kind is Kind.IGNORED:
            calculation = self._usable(
                question, question.bound("calculate"), "calculation", "What rests on it is asked"
            )
            return field.with_logic(calculation=calculation or self._default(question))
        field = replace(field, need=self._need(question))
        field = field.with_logic(checks=self._checks(question), default=self._default(question))
        if not field.is_choice:
            return field.with_calendar(date_format=dates.ISO_DATES if kind is Kind.DATE else None)
        if element["type"] == "acknowledge":
            return field.with_choices(values=("OK",), closed=True)
        if "choices" not in element:
            self.notes.append(f"{question.place}: its list is kept elsewhere, so it starts empty and people add to it.")
            return field
        choice_filter = self._usable(question, element.get("choice_filter", ""), "filter", "Every choice is offered")
        field = with_choices(field, element["list_name"], element["choices"], self.language)
        if len(field.choices.values) < len({choice["name"] for choice in element["choices"]}):
            self.notes.append(f"{question.place}: choices whose names differ only in letter case count as one.")
        return field.with_logic(choice_filter=choice_filter)

    def _kind(self, question: _Question) -> Kind:
        question_type = question.element["type"]
        if question_type not in _KINDS and question_type not in _NEVER_ASKED:
            what = "a repeat, with the questions in it," if "children" in question.element else f"type {question_type}"
            self.notes.append(f"{question.place}: {what} is not supported, so it is not asked.")
        is_calculated = question.bound("calculate") and "trigger" not in question.element
        if is_calculated or question.bound("readonly").lower() in _YES:
            return Kind.IGNORED
        if "trigger" in question.element:
            self.notes.append(f"{question.place}: its trigger is not supported.")
        return _KINDS.get(question_type, Kind.IGNORED)

    def _need(self, question: _Question) -> Need:
        required = question.bound("required").lower()
        if required not in _YES | _NO:
            self.notes.append(f"{question.place}: a condition under required is not supported, so it is optional.")
        return Need.REQUIRED if required in _YES else Need.OPTIONAL

    def _checks(self, question: _Question) -> tuple[AnswerCheck, ...]:
        element = question.element
        checks = [_WHOLE] if element["type"] in ("integer", "int") else []
        if element["type"] == "range":
            low, high = sorted((element["parameters"]["start"], element["parameters"]["end"]), key=float)
            checks.append(AnswerCheck(f". >= {low} and . <= {high}", f"Give a number from {low} to {high}."))
        if test := self._usable(question, question.bound("constraint"), "constraint", "It is not checked"):
            checks.append(AnswerCheck(test, self._text(element["bind"].get("jr:constraintMsg"))))
        return tuple(checks)

    def _default(self, question: _Question) -> str:
        default = self._text(question.element.get("default"))
        if _IS_WORKED_OUT.search(default):
            return self._usable(question, default, "default", "It starts blank")
        return default and literal(default)

    def _usable(self, question: _Question, written: str, role: str, instead: str) -> str:
        """Return an expression with each path as a reference. One that cannot be worked out is noted and dropped."""
        expression = written.replace("current()/.)", ".)")
        expression = _PATH.sub(lambda match: match[1] or f"${{{match[2]}}}", expression)
        expression = _LIST_IN_QUOTES.sub(r"\2", expression) if "jr:choice-name" in expression else expression
        if expression.lower() in _YES | _NO:
            return "false()" if expression and expression.lower() in _NO and role == "condition" else ""
        try:
            verify(expression, has_columns=role == "filter")
            if strange := [name for name in references(expression) if name not in self._names]:
                raise ExpressionError(f'it reads "{strange[0]}", which is not asked here')
        except ExpressionError as error:
            self.notes.append(f"{question.place}: its {role} is not used, as {error}. {instead}.")
            return ""
        except InputError as error:
            raise InputError(f"{question.place}: {error}") from error
        return expression

    def _heading(self, group: _Question) -> str:
        """Groups with the same label are still two sections."""
        if id(group) not in self._headings:
            label = self._text(group.element.get("label")) or group.name
            self._headings[id(group)] = f"{label} ({group.name})" if label in self._headings.values() else label
        return self._headings[id(group)]

    def _text(self, text: Mapping[str, str] | str | None) -> str:
        return in_language(text, self.language)
