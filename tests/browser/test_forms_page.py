import csv
import re

from playwright.sync_api import expect

from tests.support import samples
from tests.support.fill_page import FillPage
from tests.support.streamlit_page import choose, open_tab, press, upload


def test_from_an_upload_to_a_saved_record_to_its_export(visit, server, tmp_path):
    rows = [
        {"day": f"2026-03-{1 + n % 28:02}", "outcome": f"Replaced part number {n}", "bay": n % 25} | row
        for n, row in enumerate(samples.repairs(120))
    ]
    page = visit(f"{server.url}/forms?form=repairs")
    upload(page, samples.write_csv(tmp_path / "plant.csv", rows))
    expect(page.get_by_text("Because its cells are dates.")).to_be_visible()
    choose(page, "Kind of column 3", "One from a list")
    expect(page.get_by_text("25 values")).to_be_visible()
    page.get_by_role("button", name="Remove outcome").click()
    press(page, "Make the form")
    expect(page.get_by_text("Effort saved in a quick trial", exact=True).first).to_be_visible(timeout=200_000)

    open_tab(page, "Fields")
    press(page, "Make it depend")
    press(page, "Yes, it depends")
    expect(page.get_by_text("“part” now depends on “system”")).to_be_visible()
    choose(page, "Field to change", "crew")
    page.get_by_role("textbox", name="Label").fill("Crew on *duty*")
    choose(page, "An answer is", "Required")
    press(page, "Save field")
    expect(page.get_by_text("“crew” is saved.")).to_be_visible()

    page.get_by_role("link", name="Fill").click()
    fill = FillPage(page).settle()
    fill.keys("=31.02.", "Enter", "==A1+K2 valve leak", "Enter")
    expect(page.get_by_role("alert").filter(has_text="takes a date")).to_be_visible()
    page.get_by_label("day").fill("2026-04-01")
    fill.click("Continue")
    for field, value in {"system": "Valve", "part": "Stem"}.items():
        fill.go_to(field)
        fill.options.filter(has_text=value).locator(".label").click()
        fill.settle()
    fill.click("Go to review")
    fill.click("Save")
    expect(page.get_by_role("alert").filter(has_text='"Crew on *duty*" is required')).to_be_visible()
    fill.go_to("Crew on *duty*")
    assert (fill.ticked, "None of these" in fill.labels) == (["Red"], False)
    fill.keys("Enter")
    fill.save()

    page.get_by_role("link", name="Records").click()
    page.get_by_role("radio", name="Entered here").click()
    expect(page.get_by_text(re.compile("^1 record, newest"))).to_be_visible()
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    [exported] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert list(exported) == list(rows[0])
    assert [exported[name] for name in ("day", "report", "part", "crew")] == [
        "2026-04-01",
        "'=A1+K2 valve leak",
        "Stem",
        "Red",
    ]


def test_a_form_from_typed_fields_with_its_values_and_settings(visit, server):
    page = visit(f"{server.url}/forms?form=repairs")
    page.get_by_role("radio", name="From fields that I type").click()
    for label, text in {
        "Name of the form": "visits",
        "Field 1": "note",
        "Field 2": "site",
        "Values of field 2": "Nroth\nSouth",
    }.items():
        page.get_by_role("textbox", name=label, exact=True).fill(text)
        page.keyboard.press("Tab")
    press(page, "Make the form")
    expect(page.get_by_text("This form learns from every record that is saved")).to_be_visible()

    open_tab(page, "Values")
    page.get_by_role("radio", name="Rename").click()
    choose(page, "Value", "Nroth")
    page.get_by_role("textbox", name="New name").fill("North")
    press(page, "Rename value")
    expect(page.get_by_text("The list of “site” is saved.")).to_be_visible()

    open_tab(page, "Settings")
    with page.expect_download() as download:
        press(page, "Download TOML")
    settings = (
        download.value.path()
        .read_text()
        .replace('kind = "single"', 'kind = "single"\nclosed = true\nhelp = "Where you were"')
    )
    upload(page, {"name": "visits.toml", "mimeType": "text/plain", "buffer": settings.encode()})
    press(page, "Apply these settings")
    expect(page.get_by_text("The settings are applied.")).to_be_visible()

    page.get_by_role("link", name="Fill").click()
    fill = FillPage(page).settle()
    fill.keys("=first visit", "Enter")
    assert (fill.labels, page.locator(".help").text_content()) == (
        ["North", "South", "None of these"],
        "Where you were",
    )
    expect(fill.verdict).to_contain_text("not sure here")
    fill.keys("=East", "Enter")
    expect(fill.verdict).to_contain_text("this list is closed")
