"""The analyst's pages and the Forms page's figures, as Streamlit runs them. Their jobs run in this process."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from taskorder.api.site import Site
from taskorder.forms.field import Presence
from taskorder.forms.settings import DEFAULT_ENCODER, Place, Rule
from taskorder.runtime.locations import bundled
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.ui import frame
from taskorder.workspace import encoders, forms, importing, jobs, learning, models, people
from taskorder.workspace.analysis import effort, kept, matrices, orders
from tests.support import samples
from tests.support.entering import CREW, PART, REPAIRS, SYMPTOMS, SYSTEM

ORDER = [SYSTEM, PART, CREW, SYMPTOMS]


@pytest.fixture(autouse=True)
def jobs_run_here(monkeypatch):
    def ensure(workspace, key, task, *, again=False, awaited=True, **arguments):
        if again or jobs.find(workspace, key) is None:
            result = task(workspace, silent, **arguments)
            with workspace.writing() as transaction:
                jobs.put(transaction, key, result)
        return jobs.find(workspace, key)

    monkeypatch.setattr(jobs, "ensure", ensure)


@pytest.fixture
def visit(workspace, monkeypatch):
    """Opens a page in a new session, as a reload does."""
    monkeypatch.setattr(frame, "person", lambda: people.OWNER)  # AppTest has no cookies
    forms.set_order(workspace, REPAIRS, ORDER)

    def visit(name, session=None, **address):
        page = AppTest.from_file(bundled("pages") / f"{name}.py", default_timeout=120)
        for key, value in {"site": Site.of(workspace), **(session or {})}.items():
            page.session_state[key] = value
        page.query_params.update({"form": "repairs"} | address)
        assert not page.run().exception
        return page

    return visit


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(page, label):
    assert not labelled(page.button, label).click().run().exception


def words(page):
    return " ".join(element.value for element in (*page.markdown, *page.text, *page.caption, *page.subheader))


def figures(page):
    return {metric.label: metric.value for metric in page.metric}


def move_first(page, field):
    labelled(page.selectbox, "Move").set_value(field)
    press(page, "Move field")


def add_rule(page, field, place):
    labelled(page.selectbox, "Field").set_value(field)
    labelled(page.selectbox, "Rule").set_value(place)
    press(page, "Add rule")


def learning_tab(visit, **address):
    return visit("forms", {"forms-view": "Learning"}, **address)


def test_forms_and_order_give_one_figure_after_a_change(workspace, visit):
    label = "Effort saved in a quick trial"
    forms.set_order(workspace, REPAIRS, [SYMPTOMS, CREW, SYSTEM, PART])
    forms.edit_settings(workspace, REPAIRS, deletion_cost=1.5)  # orders differ too little on this form
    as_trained = f"{models.versions(workspace, REPAIRS)[1].utility:.1%}"
    assert as_trained != figures(learning_tab(visit))[label] == figures(visit("order"))[label]


def test_tried_rules_and_moves_survive_a_reload(workspace, visit):
    page = visit("order")
    add_rule(page, SYSTEM, "comes last")
    move_first(page, CREW)
    press(visit("order", **page.query_params), "Make it the form's order")
    stored = forms.get(workspace, REPAIRS)
    assert (stored.order[0], stored.form.rules) == (CREW, (Rule(SYSTEM, Place.LAST),))


def test_a_stale_tab_adopts_the_order_that_it_shows(workspace, visit):
    page = visit("order")
    move_first(page, CREW)
    forms.set_order(workspace, REPAIRS, ORDER[::-1])
    press(page, "Make it the form's order")
    assert forms.get(workspace, REPAIRS).order == [CREW, SYSTEM, PART, SYMPTOMS]


def test_a_stale_tab_says_that_it_adopted_nothing_over_a_new_rule(workspace, visit):
    page = visit("order")
    move_first(page, CREW)
    orders.adopt(workspace, REPAIRS, ORDER, [Rule(SYSTEM, Place.FIRST)])
    press(page, "Make it the form's order")
    assert ("was not adopted" in words(page), "The form uses this order" in words(page)) == (True, False)
    assert forms.get(workspace, REPAIRS).order == ORDER


def test_a_mangled_address_still_shows_an_order(visit):
    address = {"order": "x99.-1." + "9" * 5000, "with": "1-first-0.2-first-0.77-last-0"}
    assert "Effort saved in a quick trial" in figures(visit("order", **address))


def test_the_best_order_is_of_those_that_the_rules_allow(workspace, visit):
    orders.adopt(workspace, REPAIRS, ORDER, [Rule(SYSTEM, Place.FIRST)])
    assert "the best of the 6 orders that the form allows" in words(visit("order", tab="methods"))


def test_a_hidden_field_is_in_no_order_and_no_preference(workspace, visit):
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: replace(field, presence=Presence.HIDDEN))
    methods = visit("order", tab="methods")
    assert "the best of all 6 orders" in words(methods)
    assert "crew" not in methods.dataframe[0].value.to_numpy()
    assert "crew" not in labelled(visit("order").selectbox, "Move").options
    assert "crew" not in labelled(visit("preferences").selectbox, "Given this field").options


def test_the_measure_survives_a_reload(visit):
    page = visit("preferences")
    labelled(page.selectbox, "Measured by").set_value("entropy").run()
    assert "bits of doubt" in words(visit("preferences", **page.query_params))


def test_a_solved_matrix_survives_a_reload(workspace, visit):
    ticket = matrices.hold(workspace, b",a,b\na,,1\nb,3,\n", "two.csv")
    assert figures(visit("order", tab="matrix", upload=ticket))["Objective"] == "3"


@pytest.mark.parametrize("workspace", ["postgres"], indirect=True)
def test_every_page_works_on_postgres_with_the_encoder_and_quotes_one_saving(workspace, visit, tmp_path):
    file = importing.File.at(samples.write_csv(tmp_path / "small.csv", samples.repairs(60)))
    form_id = importing.open_file(workspace, file, ReadOptions(ignore=("part",))).stored.id
    encoders.turn_on(workspace, form_id, DEFAULT_ENCODER)
    learning.train_form(workspace, silent, form_id)

    saving = figures(visit("effort", form="small"))["Effort saved"]
    assert effort.report_of(kept.find(workspace, effort.saving(form_id))).has_encoder
    assert figures(learning_tab(visit, form="small"))["Effort saved"] == saving
    assert saving in visit("forms", form="small").dataframe[0].value["Effort saved"].tolist()
    assert f"The Effort page says {saving}" in words(visit("order", form="small"))
    assert "the best of all 6 orders" in words(visit("order", form="small", tab="methods"))
    assert "quick trial on 12 past records" in words(visit("preferences", form="small"))
    assert "Try it on a file of your own" in [part.label for part in visit("multilabel", form="small").expander]
    assert "No record has been entered" in words(visit("effort", form="small", view="use"))
    compared = visit("effort", form="small", view="orders")
    press(compared, "Compare orders")
    assert "Differences in UTILITY" in words(compared)

    forms.set_order(workspace, form_id, forms.get(workspace, form_id).order[::-1])
    assert "Effort saved" not in figures(learning_tab(visit, form="small"))
