"""Forms that are made and edited at random, and records for them. The same seed gives the same ones."""

import io
import random
from contextlib import suppress
from dataclasses import replace

from python_calamine import CalamineWorkbook

from taskorder.errors import InputError
from taskorder.forms import conformity, edits
from taskorder.forms.dependent_lists import has_nothing_to_offer, parent_values
from taskorder.forms.field import AnswerCheck, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import building
from taskorder.forms.logic.building import Relation
from taskorder.forms.logic.scope import Scope
from taskorder.forms.logic.syntax import joined, literal, reference_to
from taskorder.ordering import rules
from taskorder.tables.xlsform.questions import import_form
from tests.support import xlsforms

_TITLES = [
    "Area m²",
    "العمر",
    "1st part",
    "name",
    "Café",
    "a.b",
    "cost (€)",
    "Cost",
    "地区",
    "meta",
    "x}y",
    "A b",
    "A_b",
]
_VALUES = ["Pump seal", "Pump_seal", "=A1", "it's", "1-5", "0", "07", "نعم", "n/a", "a|b", "Oil (old)", "l’eau", "-"]
_TYPED = {
    Kind.NUMBER: ["0", "3", "7.5", "40", "-2"],
    Kind.DATE: ["2026-01-05", "2026-03-01", "2025-12-31"],
    Kind.TEXT: ["A-1", "abc", "x (y)", "12", "1 - 2"],
}
_SURVEY = """
type | name | label::en | label::fr | required | relevant | constraint | choice_filter | calculation | default
select_one region | region | Region | Région | yes
select_one town | town | Town | Ville | | | | region = ${region}
select_one ward | ward | Ward | Quartier | | | | region = ${region} and name != 'closed'
integer | people | People | Personnes | | | . < 30
select_one yn | tank | Tank | Cuve | | | | | | no
begin_group | water | Water | Eau | | ${tank} = 'yes'
select_multiple source or_other | sources | Sources | Sources | yes
decimal | litres | Litres | Litres | | ${people} | . >= ${people}
integer | share | | | | | | | ${litres} div ${people}
select_one yn | enough | Enough | Assez | | not(${share})
note | stop | Too much | Trop | yes | ${share} > 10
end_group
begin_group | visit | Visit | Visite
date | day | Day | Jour
select_one yn | again | Again | Encore | | ../day > date('2026-01-31')
end_group
"""
_CHOICES = """
list_name | name | label::en | label::fr | region
yn | yes | Yes | Oui
yn | no | No | Non
region | n | North | Nord
region | s | South | Sud
region | w | West | Ouest
town | ash | Ash | Frêne | n
town | oak | Oak | Chêne | n
town | elm | Elm | Orme | s
town | fir | Fir | Sapin | w
ward | w1 | Hills of ${town} | Collines | n
ward | w1 | Coast | Côte | s
ward | w2 | Delta | Delta | w
ward | closed | Closed | Fermé | s
source | piped | Piped | Robinet
source | well | Well | Puits
"""


def read(content):
    """Load an XLSForm without the process of its own in which a user's workbook is read, as that takes long."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {title: book.get_sheet_by_name(title).to_python(skip_empty_area=False) for title in book.sheet_names}
    return import_form(sheets, "form.xlsx", "form", None).form


def form_of(seed):
    """An odd seed starts from an XLSForm, and an even one from nothing."""
    chance = random.Random(seed)
    if seed % 2:
        tables = {"survey": xlsforms.as_rows(_SURVEY), "choices": xlsforms.as_rows(_CHOICES)}
        form = read(xlsforms.as_bytes(**tables, settings=[{"allow_choice_duplicates": "yes"}]))
    else:
        form = edits.add_field(Form("Repairs m²", ()), "Part", Kind.SINGLE, chance.sample(_VALUES, 3))
        for _ in range(6):
            with suppress(InputError):
                form = _add_field(form, None, chance)
    for _ in range(chance.randint(4, 24)):
        with suppress(InputError):
            field = chance.choice([field for field in form.fields if field.is_asked])
            edited = chance.choice(_ANY_EDITS + _LIST_EDITS * field.is_choice)(form, field, chance)
            edits.check(edited)
            rules.constraints_of(edited)
            form = edited
    return form


def record_for(form, chance, *, only_offered=False):
    """Return answers by field id. Unless they are `only_offered`, some are such as ODK would not let anyone give."""
    answers = {}
    for field in (form.fields[field_id] for field_id in form.dependencies.order):
        is_needed = only_offered and any(other.choices.parent == field.id for other in form.fields)
        if not field.is_asked or (chance.random() < 0.15 and not is_needed):
            continue
        if not field.is_choice:
            answers[field.id] = chance.choice(
                [text for text in _TYPED[field.kind] if not only_offered or "." not in text]
            )
            continue
        is_careful = only_offered or chance.random() < 0.7
        known = [value_id for value_id in field.choices.names if value_id not in field.choices.merged]
        among = offered(form, field, answers) if is_careful else known
        if not is_careful and not field.choices.closed and not form.xlsform and chance.random() < 0.3:
            answers[field.id] = ("Something new",)
        elif among and field.id not in Scope.finished(form, answers).closed:
            answers[field.id] = tuple(chance.sample(among, min(len(among), 1 + (field.kind is Kind.MULTI))))
    return {field_id: answer for field_id, answer in answers.items() if field_id in asked(form, answers)}


def offered(form, field, answers):
    scope = Scope.finished(form, answers)
    parents = parent_values(form, field, _applying(scope, answers))
    fitting = (at for at in field.choices.on_offer if parents is None or field.choices.fits(at, parents))
    return [value_id for value_id in fitting if value_id not in scope.filtered_out(field)]


def asked(form, answers):
    scope = Scope.finished(form, answers)
    applying = (field for field in form.fields if field.is_asked and field.id not in scope.closed)
    return {field.id for field in applying if not has_nothing_to_offer(form, field, _applying(scope, answers))}


def refused(form, answers):
    return set(conformity.problems(form, answers))


def _applying(scope, answers):
    return {field_id: answer for field_id, answer in answers.items() if field_id not in scope.closed}


def _names(field):
    return list(field.choices.names.values())


def _add_field(form, _, chance):
    kind = chance.choice([Kind.SINGLE, Kind.SINGLE, Kind.MULTI, *_TYPED])
    return edits.add_field(form, chance.choice(_TITLES), kind, chance.sample(_VALUES, 4))


def _add_calculation(form, field, chance):
    form = edits.add_field(form, chance.choice(_TITLES), Kind.IGNORED)
    answer = reference_to(field.name)
    calculation = f"count-selected({answer})" if field.is_choice else f"floor(number({answer}) div 2)"
    return form.with_field(form.fields[-1].with_logic(calculation=calculation))


def _set_condition(form, field, chance):
    def clause():
        gate = chance.choice(form.fields)
        if gate.logic.calculation:
            return f"{reference_to(gate.name)} >= 1"
        if not gate.is_asked:
            return ""
        values = [chance.choice(_names(gate) if gate.is_choice else _TYPED[gate.kind])]
        return building.clause(gate, chance.choice(building.comparisons_for(gate) + [Relation.IS] * 3), values)

    condition = joined(chance.choice(["and", "or"]), [clause() for _ in range(chance.randint(0, 2))])
    return form.with_field(field.with_logic(condition=condition))


def _set_check(form, field, chance):
    if field.is_choice:
        test = building.standing_alone([chance.choice(_names(field))])
    elif field.is_ordered:
        test = building.within(field, chance.choice(_TYPED[field.kind]), "")
    else:
        test = building.matching(r"[A-Z]-\d|\w+")
    kept = field.logic.checks if chance.random() < 0.6 else ()
    return form.with_field(field.with_logic(checks=(*kept, AnswerCheck(test, "No ${such} thing."))))


def _set_default(form, field, chance):
    offered_names = [field.choices.values[at] for at in field.choices.on_offer]
    plain = [name for name in offered_names if " " not in name] if field.is_choice else _TYPED[field.kind]
    return form.with_field(field.with_logic(default=literal(chance.choice(plain)))) if plain else form


def _set_need(form, field, chance):
    return form.with_field(replace(field, need=chance.choice(list(Need))))


def _set_section(form, field, chance):
    return form.with_field(field.with_logic(section=tuple(chance.sample(_TITLES[:3], chance.randint(1, 2)))))


def _retire(form, field, chance):
    return form.with_field(replace(field, presence=Presence.RETIRED)) if chance.random() < 0.5 else form


def _add_value(form, field, chance):
    return form.with_field(edits.with_new_values(field, [chance.choice(_VALUES)]))


def _rename_value(form, field, chance):
    return form.with_field(edits.renamed(field, chance.choice(field.choices.on_offer), chance.choice(_VALUES)))


def _retire_value(form, field, chance):
    is_last = len(field.choices.on_offer) < 2
    return form if is_last else form.with_field(edits.retired(field, [chance.choice(field.choices.on_offer)]))


def _merge_values(form, field, chance):
    return edits.merge(form, field.id, [chance.choice(field.choices.on_offer)], chance.choice(field.choices.on_offer))


def _open_or_close(form, field, _):
    return form.with_field(field.with_choices(closed=not field.choices.closed))


def _set_parent(form, field, chance):
    parent = chance.choice(form.choice_fields)
    if parent is field:
        return form
    above = parent.choices.on_offer
    placed = (value_id for value_id in field.choices.on_offer if chance.random() < 0.9)
    under = {at: frozenset(chance.sample(above, min(len(above), chance.choice([1, 1, 2])))) for at in placed}
    return edits.with_parent(form, field.id, parent.id, under)


_ANY_EDITS = [_add_field, _add_calculation, _set_check, _set_default, _set_need, _set_section, _retire]
_ANY_EDITS += [_set_condition] * 3
_LIST_EDITS = [_add_value, _rename_value, _retire_value, _merge_values, _open_or_close, _set_parent, _set_parent]
