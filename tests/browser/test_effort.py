import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from taskorder.evaluation import keystrokes
from taskorder.ordering import rules
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning, models, records
from taskorder.workspace.analysis import effort
from taskorder.workspace.filling import drafts
from tests.support import samples
from tests.support.analyses import run_here
from tests.support.entering import shown

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.mark.parametrize("page_kind", ["aided", "plain"])
def test_the_counted_keys_enter_the_record(server, open_form, page_kind):
    """Nothing is saved, since each Save would change the suggestions that the keys were counted for."""
    workspace = Workspace(server.home)
    form = forms.named(workspace, "awkward")
    history = records.load(workspace, form.id, records.EVERY)
    languages = [answer["language"] for answer in history.answers()]
    sample = history.take(np.array([1, languages.index(["C"]), languages.index(["Café"], 300)]))
    order, model = rules.to_positions(form.form, form.order), models.current(workspace, form).model
    counted = {(at.record, at.field): at for at in keystrokes.sequences(model, sample, np.tile(order, (3, 1)))}
    forms.edit_settings(workspace, form.id, unaided_share=float(page_kind == "plain"))
    try:
        fill = open_form("awkward")
        for number, text in enumerate(sample.texts()):
            fill.page.keyboard.insert_text(text)
            for key in ["Enter", *(key for field in order for key in getattr(counted[number, field], page_kind))]:
                fill.page.keyboard.press(key)
            fill.settle().click("Finish later")
    finally:
        forms.edit_settings(workspace, form.id, unaided_share=0)

    def unordered(answers):
        return [{name: set(at) if isinstance(at, list) else at for name, at in each.items()} for each in answers]

    newest_first = drafts.unfinished(workspace, form.id)[:3]
    entered = [{form.form.fields[at].name: each for at, each in shown(draft).items()} for draft in newest_first]
    assert unordered(entered[::-1]) == unordered(sample.answers())


def test_the_page_and_its_downloads(server, visit, tmp_path):
    rows = [
        {"report": row["report"], HOSTILE: HOSTILE + row["part"], "crew": row["crew"]} for row in samples.repairs(90)
    ]
    file, workspace = importing.File.at(samples.write_csv(tmp_path / "tiny.csv", rows)), Workspace(server.home)
    form = importing.open_file(workspace, file, ReadOptions(choices=(HOSTILE,), separator="|")).stored
    forms.edit_settings(workspace, form.id, model="svm")
    learning.train_form(workspace, silent, form.id)
    run_here(workspace, effort.saving(form.id))  # one job in a process of its own is enough
    page = visit(f"{server.url}/effort?form=tiny&view=orders")

    def download(button):
        with page.expect_download() as started:
            button.click()
        started.value.save_as(saved := tmp_path / started.value.suggested_filename)
        return saved

    page.get_by_role("button", name="Compare orders").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Differences in UTILITY")).to_be_visible(timeout=180_000)
    with download(page.get_by_role("button", name="CSV").first).open(encoding="utf-8-sig") as table:
        assert len(list(csv.DictReader(table))) == 13 * 5

    page.get_by_text("The saving", exact=True).click()
    expect(page.get_by_role("heading", name="Commonest mix-ups")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(7)
    document = download(page.get_by_role("button", name="Download the report"))

    page.get_by_text("In real use", exact=True).click()
    page.get_by_label("Records without suggestions").fill("10")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("10% of new records")).to_be_visible()
    assert forms.get(workspace, form.id).form.settings.unaided_share == 0.1

    report = visit(document.as_uri(), offline=True)
    expect(report.locator(".js-plotly-plot")).to_have_count(9)
    expect(report.get_by_role("cell", name=HOSTILE, exact=True).first).to_be_visible()
    expect(report.locator(".ytick").get_by_text(HOSTILE[:20])).to_be_visible()
    expect(report.locator("img")).to_have_count(0)
    forms.delete(workspace, form.id)
