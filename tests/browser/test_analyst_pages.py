"""What the analyst's four pages say together, and every page under axe-core."""

import csv

import pytest
from playwright.sync_api import expect

from taskorder.forms.settings import Place, Rule
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning, models
from taskorder.workspace.analysis import effort, multilabel, orders
from tests.support import accessibility, samples
from tests.support.analyses import delete_record, run_here
from tests.support.streamlit_page import chart, idle


@pytest.fixture(scope="module")
def prepared(server, tmp_path_factory):
    """The workspace, and the id of a small form that has all its results."""
    workspace = Workspace(server.home)
    file = samples.write_csv(tmp_path_factory.mktemp("story") / "story.csv", samples.repairs(100))
    form_id = importing.open_file(workspace, importing.File.at(file), ReadOptions()).stored.id
    forms.edit_settings(workspace, form_id, model="svm")
    learning.train_form(workspace, silent, form_id)
    labels = multilabel.usual_labels(workspace, forms.get(workspace, form_id))
    for analysis in (effort.saving(form_id), multilabel.experiment(form_id, labels, quick=True)):
        run_here(workspace, analysis)
    yield workspace, form_id
    forms.delete(workspace, form_id)


def go_to(page, title):
    idle(page).get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    return idle(page)


def download(page, label, nth=0):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).nth(nth).click()
    return started.value.suggested_filename, started.value.path().read_text("utf-8-sig")


def column(content, at):
    return [row[at] for row in csv.reader(content.splitlines())][1:]


def test_axe_finds_nothing_serious_on_any_page_in_light_or_dark(visit, server, prepared):
    page = visit(f"{server.url}/records?form=story")
    schemes = ["light", "dark"]
    faults = []
    for title in ("Records", "Forms", "Preferences", "Order", "Effort", "Multi-label F1"):
        go_to(page, title)
        for scheme in schemes:
            page.emulate_media(color_scheme=scheme)
            expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", scheme)
            faults += [(title, scheme, *fault) for fault in accessibility.serious_faults(page)]
        schemes.reverse()  # each change of theme draws every chart again
    assert faults == []


def test_after_changes_the_pages_agree_or_are_marked(visit, server, prepared):
    workspace, form_id = prepared
    stored = forms.get(workspace, form_id)
    order = stored.order[::-1]
    names = [stored.form.fields[each].name for each in order]
    delete_record(workspace, form_id, models.trial_of(workspace, stored.row.model_id).held_out[0])
    orders.adopt(workspace, form_id, order, [Rule(order[0], Place.FIRST)])

    page = visit(f"{server.url}/preferences?form=story")
    expect(chart(page, "Asked first").locator(".yaxislayer-above text")).to_have_text(names, timeout=90_000)
    expect(page.get_by_text("quick trial on 19 past records")).to_be_visible()
    assert column(download(page, "Download CSV")[1], 0) == names

    go_to(page, "Multi-label F1")
    expect(page.get_by_text("the form's records changed")).to_be_visible()
    assert "out-of-date" in download(page, "Download CSV")[0]

    mark = "the form's records, rules and order changed"
    expect(go_to(page, "Effort").get_by_text(mark)).to_be_visible()
    assert "out-of-date" in download(page, "CSV")[0]
    assert mark.removeprefix("the form's") in download(page, "Download the report")[1]

    expect(go_to(page, "Order").locator(".ytick")).to_have_text(names)
    expect(page.get_by_text("quick trial on 19 past records")).to_be_visible()
    expect(page.get_by_text("To learn whether this order saves work")).to_be_visible()
    assert column(download(page, "Download")[1], 1) == names

    run_here(workspace, effort.saving(form_id))
    page.reload()
    verdict = page.get_by_role("heading", name="a random one").text_content()
    expect(go_to(page, "Effort").get_by_text(verdict)).to_be_visible()
    expect(page.get_by_text("Out of date")).to_have_count(0)
    assert column(download(page, "CSV", nth=2)[1], 0) == names
