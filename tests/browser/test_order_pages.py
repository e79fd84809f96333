import random

import pytest
from playwright.sync_api import expect

from taskorder.ordering import methods
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning
from tests.support import samples
from tests.support.fill_page import FillPage
from tests.support.streamlit_page import chart, choose, idle, open_tab, press, upload


@pytest.fixture
def make_form(server, tmp_path, monkeypatch):
    """A trained form whose fields are each a noisy copy of one hidden number."""
    monkeypatch.setattr(methods, "SOLVE_SECONDS", 0.5)  # at 40 such fields it would use all its time

    def make_form(name, fields):
        rng = random.Random(0)
        rows = [
            {f"<b>f{at}</b>": f"v{rng.choice([n, n, n, n, rng.randrange(60)]) % (2 + at % 9)}" for at in range(fields)}
            for n in rng.choices(range(60), k=150)
        ]
        workspace, file = Workspace(server.home), samples.write_csv(tmp_path / f"{name}.csv", rows)
        form_id = importing.open_file(workspace, importing.File.at(file), ReadOptions()).stored.id
        learning.train_form(workspace, silent, form_id)
        return form_id

    return make_form


def test_the_heatmap_explains_a_cell_picks_its_pair_and_downloads(visit, server):
    page = idle(visit(f"{server.url}/preferences?form=repairs"))
    heatmap = chart(page, "Asked first")
    rows = heatmap.locator(".yaxislayer-above text")
    expect(rows).to_have_count(4)
    first, second = rows.all_text_contents()[:2]
    cell = heatmap.locator(".scatterlayer .point").first
    cell.hover(force=True)
    expect(heatmap.locator(".hovertext")).to_contain_text(f"Asking “{first}” before “{second}”")
    cell.click(force=True)
    expect(page.get_by_role("combobox", name="Given this field")).to_have_value(first)
    expect(page.get_by_role("combobox", name="how is this one answered?")).to_have_value(second)
    idle(page)
    cell.click(force=True)
    expect(idle(page).get_by_role("combobox", name="Given this field")).to_have_value(first)
    with page.expect_download() as download:
        press(page, "Download CSV")
    page = idle(visit(f"{server.url}/order?form=repairs"))
    open_tab(page, "Order a table of your own")
    upload(page, download.value.path())
    expect(page.get_by_test_id("stMetric").filter(has_text="Proven best")).to_contain_text("Yes")
    open_tab(page, "The form's order")
    open_tab(page, "Order a table of your own")
    expect(page.locator(".ytick").filter(has_text="symptoms")).to_be_visible()


def test_the_methods_stand_beside_the_best_of_all_orders(visit, server):
    page = idle(visit(f"{server.url}/order?form=repairs"))
    open_tab(page, "Methods side by side")
    expect(page.get_by_text("the best of all 24 orders")).to_be_visible(timeout=120_000)
    expect(page.locator(".ytick")).to_have_count(12)


def test_a_form_of_40_fields_is_drawn_and_filled(visit, server, make_form):
    make_form("wide", 40)
    page = visit(f"{server.url}/preferences?form=wide")
    expect(chart(page, "Asked first").locator(".ytick").filter(has_text="<b>f")).to_have_count(40)
    idle(page).get_by_role("link", name="Order").click()
    expect(page.get_by_text("Effort saved in a quick trial")).to_be_visible()
    expect(page.locator(".ytick").filter(has_text="<b>f")).to_have_count(40)
    idle(page).get_by_role("link", name="Fill").click()
    FillPage(page).settle().keys(*["Enter"] * 41, "y")
    expect(page.get_by_role("status").filter(has_text="saved")).to_be_visible()


def test_a_rule_and_a_move_become_the_forms_order(visit, server, open_form, make_form):
    form_id, begun = make_form("ruled", 7), open_form("ruled")
    begun.keys("Enter")
    second = begun.field
    page = visit(f"{server.url}/order?form=ruled")
    choose(page, "Field", "<b>f3</b>")
    press(page, "Add rule")
    expect(page.get_by_text('"<b>f3</b>" first: costs')).to_be_visible()
    choose(page, "Field", "<b>f4</b>")
    press(page, "Add rule")
    expect(page.get_by_text('contradict each other: "<b>f3</b>" first; "<b>f4</b>" first')).to_be_visible()
    choose(page, "Move", "<b>f5</b>")
    page.get_by_label("To position").fill("2")
    page.keyboard.press("Enter")
    press(page, "Move field")
    press(page, "Make it the form's order")
    expect(page.get_by_text("The form uses this order")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The form uses this order")).to_be_visible()
    assert forms.get(Workspace(server.home), form_id).order[:2] == [3, 5]

    begun.page.reload()
    assert FillPage(begun.page).settle().field == second
    assert open_form("ruled").field == "<b>f3</b>"
