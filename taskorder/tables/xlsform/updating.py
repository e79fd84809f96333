"""An imported XLSForm's own sheets, brought up to date with what a lead has changed since."""

from collections import Counter, defaultdict
from functools import partial

from taskorder.forms.field import Field
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.syntax import joined, parse, reference_to, terms_of
from taskorder.tables.xlsform import question_types
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.draft_sheet import DraftSheet
from taskorder.tables.xlsform.outline import Question
from taskorder.tables.xlsform.questions import EDITION, import_form
from taskorder.tables.xlsform.rows import Row, RowMaker, is_select
from taskorder.tables.xlsform.sheets import PARENT_COLUMN, Rows

_FIRST_ROW = 2
_OF_THE_TYPE = ("appearance", "parameters", "trigger", "read_only", "bind::type")


class Update:
    """A cell is written anew only if the field as it is now would give another one than the field as it came."""

    def __init__(self, form: Form, source: XlsformSource) -> None:
        self._form = form
        self._source = source
        self.imported = imported = import_form(source.sheets, form.name, form.name, source.language)
        self._titles = {title.strip().lower(): title for title in source.sheets}
        self.survey, self._choices, self._settings = map(self._sheet, ("survey", "choices", "settings"))
        self._settings.rows = [row for row in self._settings.rows if any(row.values())]
        self._rows = {
            question: self.survey.rows[question.row - _FIRST_ROW] for question in imported.conditions if question.row
        }
        self.row_of: dict[int, Row] = {}
        """By field id."""
        self._list_users = Counter(word for row in self.survey.rows for word in self.survey.cell(row, "type").split())
        names = cells.row_numbers(source.sheets)
        root = next((self._settings.cell(row, "name") for row in self._settings.rows), "") or "data"
        references = {
            question.name: reference_to(question.name)
            if len(names.get(question.element["name"], ())) < 2
            else f"/{root}/{question.path}"
            for question in imported.questions
        }
        taken = [*names, *references, *(self._choices.cell(row, "list_name") for row in self._choices.rows)]
        self._old = RowMaker(imported.form, references, taken)
        self._new = RowMaker(form, references, taken)
        self._reconditioned: dict[Question, str] = {}
        self._apply()

    def sheets(self) -> dict[str, Rows]:
        drafts = {"survey": self.survey, "choices": self._choices, "settings": self._settings}
        changed = {self._titles.get(key, key): draft.cells() for key, draft in drafts.items() if draft.rows}
        return self._source.sheets | changed

    def _sheet(self, key: str) -> DraftSheet:
        return DraftSheet(self._source.sheets.get(self._titles.get(key, key)), self._source.language)

    def _apply(self) -> None:
        originals = self.imported.form
        for field in self._form.fields:
            if not originals.has_field(field.name):
                if field.is_asked or field.logic.is_note or field.logic.calculation or self._is_mentioned(field):
                    self._add(field)
                continue
            original = originals.field(field.name)
            question = self.imported.questions[original.id]
            if not question.row and self._is_mentioned(field):
                self._row(question)
            if question in self._rows:
                self.row_of[field.id] = self._rows[question]
            if field.kind is not Kind.IGNORED or self._source.edition == EDITION:
                self._change(question, original, field)
        for group in dict.fromkeys(group for question in self._reconditioned for group in question.groups):
            self._release_from(group)

    def _is_mentioned(self, field: Field) -> bool:
        """Tell whether the form reads a field, which must then have a row."""
        return any(reference_to(field.name) in f"{other.logic} {other.wording}" for other in self._form.fields)

    def _add(self, field: Field) -> None:
        cells_now = self._new.question(field)
        if is_select(field):
            cells_now["type"] += f" {cells_now['name']}"
            listed = (row for rows in self._new.choices(field).values() for row in rows)
            self._choices.add({"list_name": cells_now["name"]} | row for row in listed)
            self._allow_repeated_names(field)
        self.survey.add([cells_now])
        self.row_of[field.id] = self.survey.rows[-1]

    def _change(self, question: Question, original: Field, field: Field) -> None:
        implied = question_types.checks_of(question.element) if original.is_asked else ()
        before, after = self._old.question(original, implied), self._new.question(field, implied)
        is_retyped = not set(implied) <= set(field.logic.checks)
        if original.is_choice and not original.choices.values and is_select(field):  # its real list is elsewhere
            after |= {title: before[title] for title in ("type", "choice_filter", cells.OWN_COLUMN)}
        elif is_select(field):
            is_retyped |= self._listing(original, self._old) != self._listing(field, self._new)
        is_retyped |= before["type"] != after["type"]
        after = self._new.question(field) if is_retyped else after
        changed = {title: cell for title, cell in after.items() if cell != before[title]}
        changed |= {"type": after["type"]} if is_retyped else {}
        if not changed:
            return
        row = self.row_of[field.id] = self._row(question)
        if is_retyped:
            self._spell_out_other(question)
            self._leave_its_table(question)
            changed |= self._retyped(question, original, field, changed)
        if "relevant" in changed:
            self._reconditioned[question] = after["relevant"]
        if not field.is_asked and not field.logic.is_note:  # its words stay, for the day that it is asked again
            changed = {title: cell for title, cell in changed.items() if title not in ("label", "hint")}
        self.survey.update(row, changed)

    def _listing(self, field: Field, maker: RowMaker) -> tuple[object, ...]:
        return list(maker.choices(field).values()), maker.question(field)["choice_filter"]

    def _retyped(self, question: Question, original: Field, field: Field, changed: Row) -> Row:
        """Return the cells that go with a question's new type or list."""
        is_inline = "choices" in question.element
        cleared = dict.fromkeys(() if is_inline and is_select(field) else _OF_THE_TYPE, "")
        if not field.is_asked:
            self._drop_triggers_of(question)
        if not is_select(field):
            return cleared | {"choice_filter": ""}
        old_columns, new_columns = partial(self._old.parent_columns, original), partial(self._new.parent_columns, field)
        has_same_parents = all(old_columns(value_id) == new_columns(value_id) for value_id in field.choices.on_offer)
        keeps_filter = is_inline and has_same_parents and "choice_filter" not in changed
        old_name = question.element["list_name"] if is_inline else ""
        is_its_own = self._list_users[old_name] == 1
        name = old_name if is_its_own else self._new.free_name(f"{question.element['name']}_choices")
        sheet = self._choices
        written = [row for row in sheet.rows if old_name and sheet.cell(row, "list_name").strip() == old_name]
        listed = self._choice_rows(written, original, field, keeps_filter=keeps_filter)
        for row in listed:
            sheet.update(row, {"list_name": name})
        replaced = set(map(id, written)) if is_its_own else set()
        place = next((at for at, row in enumerate(sheet.rows) if id(row) in replaced), len(sheet.rows))
        sheet.rows[place:] = [*listed, *(row for row in sheet.rows[place:] if id(row) not in replaced)]
        self._allow_repeated_names(field)
        narrowing = {} if keeps_filter else {"choice_filter": self._new.question(field)["choice_filter"]}
        return cleared | narrowing | {"type": f"{changed['type']} {name}"}

    def _choice_rows(self, written: list[Row], original: Field, field: Field, *, keeps_filter: bool) -> list[Row]:
        """Return the rows of a list as it is now. Those that were `written` keep their other columns and languages."""
        sheet = self._choices
        by_value = defaultdict(list)
        for row in written:
            by_value[field.choices.own_id(sheet.cell(row, "name"))].append(dict(row))
        old_rows = self._old.choices(original)
        listed: list[Row] = []
        for value_id, rows in self._new.choices(field).items():
            old = old_rows.get(value_id, [{}])
            for at, row in enumerate(by_value[value_id]):  # a repeated name may have just one row of ours
                was, now = old[min(at, len(old) - 1)], rows[min(at, len(rows) - 1)]
                sheet.update(row, {title: cell for title, cell in now.items() if cell != was.get(title)})
                if not keeps_filter:
                    stale = dict.fromkeys((key for key in row if key.startswith(PARENT_COLUMN)), "")
                    sheet.update(row, stale | self._new.parent_columns(field, value_id))
            listed += by_value[value_id] or map(sheet.made, rows)
        return listed

    def _allow_repeated_names(self, field: Field) -> None:
        if any(len(rows) > 1 for rows in field.logic.choice_rows.values()):
            self._settings.rows = self._settings.rows or [{}]
            self._settings.update(self._settings.rows[0], {"allow_choice_duplicates": "yes"})

    def _leave_its_table(self, question: Question) -> None:
        """The questions of a table must share one list, so they now only share a screen."""
        for row in (self._rows[group] for group in question.groups):
            appearance = self.survey.cell(row, "appearance").replace("table-list", "field-list")
            self.survey.update(row, {"appearance": appearance})

    def _drop_triggers_of(self, question: Question) -> None:
        """pyxform refuses a trigger that nobody can pull."""
        for row in self.survey.rows:
            if self.survey.cell(row, "trigger").strip() == reference_to(question.name):
                self.survey.update(row, {"trigger": "", "calculation": ""})

    def _row(self, question: Question) -> Row:
        """Return a question's row. The text that `or_other` adds gets one only now."""
        if question not in self._rows:
            previous = self.imported.questions[self.imported.questions.index(question) - 1]
            if self._is_other(previous, question):
                self._give_a_row(previous, question)
        return self._rows.get(question, {})

    def _spell_out_other(self, question: Question) -> None:
        for following in self.imported.questions[self.imported.questions.index(question) + 1 :][:1]:
            if following not in self._rows and self._is_other(question, following):
                self._give_a_row(question, following)

    def _is_other(self, question: Question, following: Question) -> bool:
        return following.path == f"{question.path}_other"

    def _give_a_row(self, question: Question, other: Question) -> None:
        """Write out what `or_other` stands for: one more choice, and a text for it."""
        row = self._rows[question]
        list_name = question.element["list_name"]
        own = [listed for listed in self._choices.rows if self._choices.cell(listed, "list_name") == list_name]
        if all(self._choices.cell(listed, "name") != "other" for listed in own):
            self._choices.add([{"list_name": list_name, "name": "other", "label": "Other"}])
        was = self._old.question(self.imported.form.field(question.name))["type"]
        if self.survey.cell(row, "type").endswith("other"):
            self.survey.update(row, {"type": f"{was} {list_name}"})
        made = self._old.question(self.imported.form.field(other.name))
        self._rows[other] = self.survey.made(
            made | {"name": other.element["name"], "relevant": other.bound("relevant")}
        )
        self.survey.rows.insert([id(known) for known in self.survey.rows].index(id(row)) + 1, self._rows[other])

    def _release_from(self, group: Question) -> None:
        """Hand a group's condition down to its questions, if one of them is no longer to be bound by it."""
        condition = self.imported.conditions[group]
        members = [question for question in self.imported.questions if group in question.groups]
        if not condition:
            return
        first = self.imported.form.field(members[0].name)

        def terms(field: Field, maker: RowMaker) -> set[str]:
            parts = terms_of(parse(field.logic.condition), "and") if field.logic.condition else ()
            return {maker.respeller.written(field, part) for part in parts}

        bound = terms(first.with_logic(condition=condition), self._old)
        changed = (self._form.field(member.name) for member in members if member in self._reconditioned)
        if all(bound <= terms(field, self._new) for field in changed):
            return
        self.survey.update(self._rows[group], {"relevant": ""})
        inherited = self._new.respeller.expression(first, condition)
        for row in (self._row(member) for member in members if member not in self._reconditioned):
            self.survey.update(row, {"relevant": joined("and", [inherited, self.survey.cell(row, "relevant")])})
