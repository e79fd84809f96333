"""Any form that is made and edited here means the same once it is downloaded and loaded again."""

import random
from functools import cache

import pytest
from pyxform.xls2xform import convert

from taskorder.forms.logic.scope import Scope
from taskorder.ordering import rules
from taskorder.tables.xlsform import writing
from tests.support import random_forms

SEEDS = range(12)


@cache
def there_and_back(seed):
    """Return a form, its download, that as a form, and by field id the twin there of each question."""
    form = random_forms.form_of(seed)
    order = random.Random(seed).sample([field.id for field in form.choice_fields], len(form.choice_fields))
    content = writing.write(form, rules.mended(form, order))
    back = random_forms.read(content)
    by_title = {field.title: field for field in back.fields if field.is_asked or field.logic.is_note}
    shown = (field for field in form.fields if field.is_asked or field.logic.is_note)
    return form, content, back, {field.id: by_title[field.title] for field in shown}


def translated(field, twin, answer):
    """Return an answer as it is given in the twin, whose values have the same labels."""
    if not isinstance(answer, tuple):
        return answer
    ids = {twin.choices.label_of(at).replace("'", "’"): at for at in twin.choices.on_offer}
    labels = (value if isinstance(value, str) else field.choices.label_of(value) for value in answer)
    return tuple(ids.get(label.replace("'", "’"), f"not {label}") for label in labels)


def records_of(seed):
    form, _, _, twins = there_and_back(seed)
    chance = random.Random(seed)
    for _ in range(15):
        answers = random_forms.record_for(form, chance)
        lists = (form.fields[at].choices for at in answers if not form.fields[at].choices.closed)
        picks = (answers[at] for at in answers if not form.fields[at].choices.closed)
        # A retired value is left out, so an open list cannot tell it from a new one.
        if all(own.withheld.isdisjoint(picked) for own, picked in zip(lists, picks, strict=True)):
            yield answers, {twins[at].id: translated(form.fields[at], twins[at], answers[at]) for at in answers}


@pytest.mark.parametrize("seed", SEEDS)
def test_pyxform_takes_the_download(seed):
    assert "<h:body" in convert(there_and_back(seed)[1], validate=False).xform


@pytest.mark.parametrize("seed", SEEDS)
def test_it_asks_the_same_questions(seed):
    form, _, back, twins = there_and_back(seed)
    for ours, theirs in records_of(seed):
        if not random_forms.refused(form, ours) & {at for at in ours if form.fields[at].is_choice}:
            assert {twins[at].id for at in random_forms.asked(form, ours)} == random_forms.asked(back, theirs)


@pytest.mark.parametrize("seed", SEEDS)
def test_it_accepts_the_same_records(seed):
    form, _, back, twins = there_and_back(seed)
    for ours, theirs in records_of(seed):
        refused = {twins[at].id for at in random_forms.refused(form, ours)}
        has_a_wrong_pick = any(back.fields[at].is_choice and at in theirs for at in refused)
        again = random_forms.refused(back, theirs)
        assert again if has_a_wrong_pick else again == refused


@pytest.mark.parametrize("seed", SEEDS)
def test_it_has_the_same_defaults(seed):
    form, _, back, twins = there_and_back(seed)
    for field in (field for field in form.fields if field.is_asked):
        default = Scope(form, {}).default(field)
        expected = None if field.is_choice and field.problem(default) else translated(field, twins[field.id], default)
        assert Scope(back, {}).default(twins[field.id]) == expected
