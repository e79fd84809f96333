"""Streamlit's own controls as a person uses them. Each step waits until the page has been drawn anew."""

from playwright.sync_api import expect


def idle(page):
    page.get_by_role("heading", level=1).wait_for()
    page.wait_for_timeout(300)  # a run takes a moment to begin
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning", timeout=120_000)
    expect(page.get_by_test_id("stException")).to_have_count(0)
    return page


def chart(page, axis_title):
    """Charts are drawn in any order, so "the first" may be another one."""
    return page.locator(".js-plotly-plot").filter(has=page.get_by_text(axis_title, exact=True))


def press(page, name):
    idle(page).get_by_role("button", name=name).first.click()


def open_tab(page, name):
    idle(page).get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    idle(page)


def choose(page, label, option):
    box = idle(page).get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    idle(page)


def upload(page, file):
    idle(page).locator("input[type=file]").first.set_input_files(file)
