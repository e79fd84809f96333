import csv
import json

from playwright.sync_api import expect

from taskorder.workspace import Workspace, forms
from tests.support.samples import MARKUP
from tests.support.streamlit_page import chart


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text("utf-8-sig")


def test_from_a_cancelled_run_to_a_kept_result(visit, server):
    page = visit(f"{server.url}/multilabel?form=repairs")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(8, timeout=90_000)

    report = json.loads(downloaded(page, "Download JSON"))
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{report['example_f1']:.3f}")
    rows = list(csv.DictReader(downloaded(page, "Download CSV").splitlines()))
    assert [float(row["Test F1"]) for row in rows] == [step["example_f1"] for step in report["steps"]]

    page.get_by_text("Your own text").click()
    for text, answer in (
        ("pump smoke found at night", "The chosen method picks: smoke"),
        ("zebra", "None of these words"),
    ):
        page.get_by_label("Text to label").fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()

    page.reload()
    assert json.loads(downloaded(page, "Download JSON")) == report  # a new run would differ in its seconds
    page.get_by_role("button", name="Run again").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    assert json.loads(downloaded(page, "Download JSON")) == report


def test_labels_with_markup_are_shown_literally_and_can_be_changed(visit, server):
    form = forms.named(Workspace(server.home), "awkward").form
    page = visit(f"{server.url}/multilabel?form=awkward&labels={form.field('<i>*flag*</i>').id}")
    bars = chart(page, "Probability")
    expect(bars.locator(".ytick")).to_have_count(len(MARKUP), timeout=90_000)
    assert sorted(bars.locator(".ytick").all_text_contents()) == sorted(MARKUP)
    own = page.get_by_text("The record's own labels").text_content()
    assert sum(value in own for value in MARKUP) == 2

    page.get_by_role("button", name="Predicting 1 field").click()
    page.get_by_role("combobox", name="Predict the values").fill("system")
    page.get_by_role("option", name="system", exact=True).click()
    page.get_by_text("Predict the values of these fields").click()
    page.get_by_role("button", name="Use these fields").click()
    expect(page.get_by_role("button", name="Predicting 2 fields")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
