"""From an XLSForm's questions to a form's fields. What is not supported is noted by its row, and the rest works."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from taskorder.errors import InputError, not_found
from taskorder.forms import dates, edits
from taskorder.forms.field import AnswerCheck, Clock, Field, Logic, Need
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.evaluation import verify
from taskorder.forms.logic.sequence import sequence_of
from taskorder.forms.logic.syntax import ExpressionError, joined, literal, reference_to, references
from taskorder.tables.xlsform import list_files, question_types
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.choices import in_language, with_choices, with_filter
from taskorder.tables.xlsform.outline import Question, questions_of, with_references
from taskorder.tables.xlsform.sheets import Element, Rows

EDITION = 2

_YES = {"yes", "true", "true()"}
_NO = {"", "no", "false", "false()"}
_CLOCKS = {"once(today())": Clock.TODAY, "once(now())": Clock.START}
_NOTES_IN_A_REFUSAL = 3
_TABLE_HEADING = "reserved_name_for_field_list_labels_"
"""How the name begins of a question that pyxform adds only to show a table's labels."""


@dataclass(frozen=True)
class ImportedForm:
    form: Form
    notes: tuple[str, ...]
    languages: tuple[str, ...]
    questions: tuple[Question, ...]
    """By field id."""
    conditions: Mapping[Question, str]
    """Each question's and each group's own."""


def import_form(sheets: dict[str, Rows], file_name: str, form_name: str, language: str | None) -> ImportedForm:
    survey = cells.survey_of(sheets, file_name)
    numbers = cells.row_numbers(sheets)
    questions = questions_of(survey, numbers)
    labels = (question.element.get("label") for question in questions)
    languages = tuple(dict.fromkeys(name for label in labels if isinstance(label, dict) for name in label))
    importer = _Importer(questions, sheets, _chosen(language, languages, survey["default_language"]))
    form = Form(form_name, importer.fields(), xlsform=XlsformSource(sheets, importer.language, EDITION))
    for field in form.fields:
        if field.logic.choice_filter:
            form = form.with_field(with_filter(form, field, importer.choices[field.id], importer.language))
    form = _with_sections_that_work(form, importer.notes)
    types = cells.column(sheets[cells.survey_title(sheets)], "type")
    audits = (f"Row {number}: no audit log is kept." for number, kind in enumerate(types, 1) if kind == "audit")
    notes = tuple(dict.fromkeys([*importer.notes, *audits]))
    try:
        form.require_something_to_suggest()
    except InputError as error:
        lack = f"{file_name} has nothing to suggest. That takes a list, or a typed question beside a text or a picture."
        raise InputError(" ".join([lack, *notes[:_NOTES_IN_A_REFUSAL]])) from error
    edits.check(replace(form, name="form"))
    return ImportedForm(form, notes, languages, tuple(importer.asked), importer.conditions)


def _with_sections_that_work(form: Form, notes: list[str]) -> Form:
    """ODK lets two groups each wait for an answer in the other, but sections cannot."""
    lists = [field.id for field in form.choice_fields]
    try:
        sequence_of(form, lists)
    except InputError as error:
        form = replace(form, fields=tuple(field.with_logic(section=()) for field in form.fields))
        sequence_of(form, lists)
        notes.append(f"The groups are not kept as sections. {str(error).rpartition(' Move ')[0]}")
    return form


def _chosen(wished: str | None, languages: tuple[str, ...], usual: str) -> str:
    """A language goes by its whole title, such as "Arabic (ar)", or by its name or its code."""
    if not wished:
        return usual if usual in languages else next(iter(languages), "")
    for language in languages:
        if wished.strip().casefold() in (part.strip().casefold() for part in (language, *re.split("[()]", language))):
            return language
    raise not_found("language", wished, languages)


class _Importer:
    def __init__(self, questions: list[Question], sheets: Mapping[str, Rows], language: str) -> None:
        self.language = language
        self.notes: list[str] = []
        self.asked = [
            question
            for question in questions
            if question.element["type"] != "group"
            and all(group.element["type"] == "group" for group in question.groups)
            and not question.element["name"].startswith(_TABLE_HEADING)
        ]
        self.choices: dict[int, list[Element]] = {}
        self.conditions: dict[Question, str] = {}
        self._sheets = sheets
        self._names_by_path = {question.path: question.name for question in self.asked}
        self._names = set(self._names_by_path.values())
        self._headings: dict[Question, str] = {}

    def fields(self) -> tuple[Field, ...]:
        fields = [self._field(field_id, question) for field_id, question in enumerate(self.asked)]
        first_list = next((field.id for field in fields if field.is_choice), 0)
        # Within a group, what is typed keeps its place. Elsewhere it is asked first, as evidence for the lists.
        in_place = {field.id for field in fields[first_list:] if field.is_typed and field.logic.section}
        return tuple(replace(field, asked_last=True) if field.id in in_place else field for field in fields)

    def _field(self, field_id: int, question: Question) -> Field:
        element = question.element
        condition = joined("and", [self._condition(part) for part in (*question.groups, question)])
        field = Field(
            field_id,
            question.name,
            self._kind(question),
            label=self._text(element.get("label")),
            help=self._text(element.get("hint")),
            logic=Logic(condition=condition, section=tuple(map(self._heading, question.groups))),
        )
        if "media" in element:
            self._note(question, "its picture, sound or video is not shown.")
        if question.bound("entities:saveto"):
            self._note(question, "its answer is not saved to an entity.")
        if field.kind is Kind.IGNORED:
            return self._unasked(field, question) if question_types.kind_of(element) else field
        checks = (*question_types.checks_of(element), *self._constraint(question))
        field = replace(field, need=self._need(question)).with_logic(checks=checks)
        if field.kind is not Kind.DOCUMENT:
            field = field.with_logic(default=self._default(question))
        if field.is_choice:
            return self._list(field, question)
        kind = Kind.ID if cells.ID in _marks(question) else field.kind
        field = replace(field, kind=kind, asked_last=question_types.is_location(element))  # a location is no evidence
        return field.with_calendar(date_format=dates.ISO_DATES if kind is Kind.DATE else None)

    def _kind(self, question: Question) -> Kind:
        element = question.element
        kind = question_types.kind_of(element)
        if kind is None:
            what = "a repeat, with the questions in it," if "children" in element else f"type {element['type']}"
            self._note(question, f"{what} is not supported, so it stays blank.")
            return Kind.IGNORED
        if "trigger" in element:
            self._note(question, "its trigger is not supported.")
        read_only = question.bound("readonly").lower()
        if read_only not in _YES | _NO:
            self._note(question, "a condition under read_only is not supported, so it can be changed.")
        is_calculated = question.bound("calculate") and "trigger" not in element
        is_a_heading = "label" in element.get("control", {}).get("appearance", "").split()  # of a table's columns
        return Kind.IGNORED if is_calculated or is_a_heading or read_only in _YES else kind

    def _unasked(self, field: Field, question: Question) -> Field:
        """Make a note, a calculation, or a field that the clock fills."""
        element = question.element
        calculation = self._usable(question, question.bound("calculate"), "calculation", "What rests on it is asked")
        if not question.bound("calculate") and (default := self._default(question)):
            calculation = f"once({default})"
        if clock := question_types.clock_of(element) or (None if field.logic.condition else _CLOCKS.get(calculation)):
            return field.with_logic(clock=clock)
        if calculation:
            calculation = question_types.converted(element, calculation)
            field = field.with_logic(calculation=calculation, checks=self._constraint(question))
        is_shown = element["type"] not in ("calculate", "hidden") and question.bound("readonly").lower() in _YES
        if not question_types.is_note(element) and not (is_shown and (field.label or field.help)):
            return field
        need = self._need(question)
        is_unclear = any(part.bound("relevant") and not self.conditions[part] for part in (*question.groups, question))
        if need is Need.REQUIRED and not calculation and (is_unclear or not field.logic.condition):
            self._note(question, "as a required note it would stop every record, so it is only shown.")
            need = Need.OPTIONAL
        return replace(field, asked_last=True, need=need).with_logic(is_note=True)

    def _list(self, field: Field, question: Question) -> Field:
        element = question.element
        if question_types.is_acknowledgement(element):
            return field.with_choices(values=("OK",), closed=True)
        list_name = element.get("list_name") or element.get("query") or element.get("itemset", "")
        if not (choices := list_files.choices_of(element, self._sheets)):
            is_a_lost_file = choices is None and "." in list_name
            remedy = " Put that file beside the form, or both into one zip file." if is_a_lost_file else ""
            self._note(question, f"its list {list_name} gave no choices, so people add their own.{remedy}")
            return field
        self.choices[field.id] = choices
        try:
            field = with_choices(field, list_name, choices, self.language, closed=cells.OPEN not in _marks(question))
        except InputError as error:
            raise InputError(f"{question.place}: {error}") from error
        if len(field.choices.values) < len({choice["name"] for choice in choices}):
            self._note(question, "choices whose names differ only in letter case count as one.")
        if any("media" in choice for choice in choices):
            self._note(question, "the pictures, sounds or videos of its choices are not shown.")
        choice_filter = self._usable(question, element.get("choice_filter", ""), "filter", "Every choice is offered")
        return field.with_logic(choice_filter=choice_filter)

    def _need(self, question: Question) -> Need:
        required = question.bound("required").lower()
        if required not in _YES | _NO:
            self._note(question, "a condition under required is not supported, so it is optional.")
        if required in _YES:
            return Need.REQUIRED
        return Need.REQUIRED_IF_APPLICABLE if Need.REQUIRED_IF_APPLICABLE in _marks(question) else Need.OPTIONAL

    def _condition(self, question: Question) -> str:
        if question not in self.conditions:
            written = question.bound("relevant")
            self.conditions[question] = self._usable(question, written, "condition", "It is always asked")
        return self.conditions[question]

    def _constraint(self, question: Question) -> tuple[AnswerCheck, ...]:
        test = self._usable(question, question.bound("constraint"), "constraint", "It is not checked")
        return (AnswerCheck(test, self._text(question.element["bind"].get("jr:constraintMsg"))),) if test else ()

    def _default(self, question: Question) -> str:
        default = self._text(question.element.get("default"))
        if question.element.get("_dynamic_default"):
            return self._usable(question, default, "default", "It starts blank")
        return default and literal(default)

    def _usable(self, question: Question, written: str, role: str, instead: str) -> str:
        """Return an expression with each path as a reference. One that cannot be worked out is noted and dropped."""
        if not written:
            return ""
        if written.lower() in _YES | _NO:
            return "true()" if written.lower() in _YES else "false()"
        expression = with_references(written, question, self._names_by_path)
        if role in ("calculation", "filter"):
            expression = expression.replace(reference_to(question.name), ".")
        try:
            verify(expression, has_columns=role == "filter")
            if strange := [name for name in references(expression) if name not in self._names]:
                raise ExpressionError(f'it reads "{strange[0]}", which is not asked here')
        except ExpressionError as error:
            self._note(question, f"its {role} is not used, as {error}. {instead}.")
            return ""
        except InputError as error:
            raise InputError(f"{question.place}: {error}") from error
        return expression

    def _heading(self, group: Question) -> str:
        """Groups with the same label are still two sections."""
        if group not in self._headings:
            label = self._text(group.element.get("label")) or group.element["name"]
            self._headings[group] = f"{label} ({group.path})" if label in self._headings.values() else label
        return self._headings[group]

    def _note(self, question: Question, text: str) -> None:
        self.notes.append(f"{question.place}: {text}")

    def _text(self, text: Mapping[str, str] | str | None) -> str:
        return in_language(text, self.language)


def _marks(question: Question) -> list[str]:
    return [mark.strip() for mark in str(question.element.get(cells.OWN_COLUMN, "")).split(",")]
