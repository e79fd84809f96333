"""When a field is asked, what its answer must meet, and the section that it stands in."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from taskorder.errors import InputError
from taskorder.forms.field import AnswerCheck, Field
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import building
from taskorder.forms.logic.building import Relation
from taskorder.forms.logic.syntax import joined
from taskorder.ui import frame
from taskorder.ui.confirming import confirmed
from taskorder.ui.forms import form_words
from taskorder.workspace import forms, lists
from taskorder.workspace.forms import StoredForm

_MOST_PROPOSALS = 3


def show_proposals(stored: StoredForm) -> None:
    fields = stored.form.fields
    for each in lists.proposed_conditions(frame.workspace(), stored)[:_MOST_PROPOSALS]:
        field = fields[each.field]
        condition = building.clause(fields[each.gate], Relation.IS, each.values)
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(
                f"“{field.name}” seems to apply only if {building.in_words(stored.form, condition)}. It is answered in "
                f"{each.answered_with:,} of those {each.records_with:,} records, and in {each.answered_without:,} of "
                f"the other {each.records_without:,}.",
                width="stretch",
            )
            question = f"Ask “{field.name}” only if {building.in_words(stored.form, condition)}?"
            wanted = confirmed("Ask it only then", question, (stored.id, field.id, condition), yes="Yes, only then")
        with frame.attempt():
            if wanted:
                _save(stored, field, partial(Field.with_logic, condition=condition))


def show(stored: StoredForm, field: Field) -> None:
    key = f"{stored.id}-{field.id}"
    with st.expander("When it is asked, checks and section", expanded=stored.form.has_logic):
        for part in (_condition, _checks, _section):
            with frame.attempt():
                part(stored, field, key)


def _condition(stored: StoredForm, field: Field, key: str) -> None:
    form = stored.form
    st.text(
        f"Asked only if {building.in_words(form, field.logic.condition)}."
        if field.logic.condition
        else "It is always asked."
    )
    question = f"Remove the condition of “{field.name}”?"
    if field.logic.condition and confirmed(
        "Always ask it", question, (key, field.logic.condition), yes="Yes, always ask it"
    ):
        _save(stored, field, partial(Field.with_logic, condition=""))
    others = {other.id: other for other in form.fields if other.id != field.id and other.kind is not Kind.IGNORED}
    gate_id = st.selectbox(
        "Ask only if",
        others,
        None,
        lambda at: form_words.named(others[at]),
        key=f"gate-{key}",
        placeholder="Pick a field",
    )
    gate = None if gate_id is None else others[gate_id]
    if gate is None:
        return
    key = f"{key}-{gate.id}"
    comparison = st.selectbox("Its answer", building.comparisons_for(gate), key=f"comparison-{key}")
    if comparison in (Relation.ANSWERED, Relation.BLANK):
        values = []
    else:
        values = _ask_values("Any of", gate, key) if gate.is_choice else [st.text_input("Value", key=f"value-{key}")]
    buttons = (
        {"Require this too": "and", "Or else this": "or"} if field.logic.condition else {"Set the condition": "and"}
    )
    with st.container(horizontal=True):
        pressed = [operator for label, operator in buttons.items() if st.button(label, f"{operator}-{key}")]
    if pressed:
        clause = building.clause(gate, comparison, values)
        if building.has_clause(field.logic.condition, clause):
            raise InputError("The condition has this already. Pick another field or value.")
        _save(stored, field, lambda now: now.with_logic(condition=joined(pressed[0], [now.logic.condition, clause])))


def _checks(stored: StoredForm, field: Field, key: str) -> None:
    for number, check in enumerate(field.logic.checks):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            wording = check.message or building.in_words(stored.form, check.test, field)
            st.text(f"Check: {wording}", width="stretch")
            question = f"Remove this check of “{field.name}”?\n{wording}"
            if confirmed("Remove", question, (key, check, number), yes="Yes, remove"):
                _save(stored, field, partial(_without, check))
    if field.kind in (Kind.SINGLE, Kind.IGNORED) or not st.toggle(
        "Add a check", key=f"adding-{key}-{field.logic.checks}"
    ):
        return
    make_test = _ask_test(field, key)
    message = st.text_input("Message for an answer that fails", key=f"message-{key}").strip()
    if st.button("Add the check", f"add-check-{key}"):
        test = make_test()
        added = AnswerCheck(
            test, message or f"This answer is accepted only if {building.in_words(stored.form, test, field)}."
        )
        _save(stored, field, lambda now: now.with_logic(checks=(*now.logic.checks, added)))


def _ask_test(field: Field, key: str) -> Callable[[], str]:
    if field.kind in (Kind.NUMBER, Kind.DATE):
        left, right = st.columns(2)
        lowest = left.text_input("Lowest", key=f"lowest-{key}")
        return partial(building.within, field, lowest, right.text_input("Highest", key=f"highest-{key}"))
    if field.is_typed:
        meaning = "A regular expression for the whole answer. `[A-Z]{2}[0-9]{4}` is two capitals and four digits."
        return partial(building.matching, st.text_input("Pattern", key=f"pattern-{key}", help=meaning))
    rules = {"exclude all others": building.standing_alone, "exclude each other": building.never_together}
    values = _ask_values("These values", field, key)
    return partial(rules[st.radio("They", rules, key=f"excluding-{key}", horizontal=True)], values)


def _section(stored: StoredForm, field: Field, key: str) -> None:
    known = {" › ".join(each.logic.section): each.logic.section for each in stored.form.fields if each.logic.section}
    heading = st.selectbox(
        "Section",
        known,
        list(known.values()).index(field.logic.section) if field.logic.section else None,
        key=f"section-{key}-{field.logic.section}",
        placeholder="None. Pick one, or type a new heading",
        accept_new_options=True,
        help="The fields of a section are asked together, under its heading.",
    )
    section = known.get(heading, (heading.strip(),)) if heading and heading.strip() else ()
    if section != field.logic.section and st.button("Move it there", f"move-{key}"):
        _save(stored, field, partial(Field.with_logic, section=section))
    if field.logic.section and st.button("Take it out of its section", f"unsection-{key}"):
        _save(stored, field, partial(Field.with_logic, section=()))


def _ask_values(label: str, field: Field, key: str) -> list[str]:
    ids = st.multiselect(label, field.choices.on_offer, format_func=field.choices.caption, key=f"{label}-{key}")
    return [field.choices.values[each] for each in ids]


def _without(check: AnswerCheck, field: Field) -> Field:
    return field.with_logic(checks=tuple(each for each in field.logic.checks if each != check))


def _save(stored: StoredForm, field: Field, change: Callable[[Field], Field]) -> None:
    forms.edit_field(frame.workspace(), stored.id, field.id, change)
    frame.done(" ".join([f"“{field.name}” is saved.", *lists.breaches(frame.workspace(), stored.id, field.id)]))
