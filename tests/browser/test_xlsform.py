from playwright.sync_api import expect

from tests.support import xlsforms
from tests.support.fill_page import FillPage
from tests.support.streamlit_page import choose, idle, open_tab, press, upload


def test_from_an_xlsform_to_a_saved_interview_with_a_skipped_branch(visit, server, entered, tmp_path):
    page = visit(f"{server.url}/forms?form=repairs")
    upload(page, xlsforms.write(tmp_path / "household.xlsx"))
    expect(page.get_by_text("An XLSForm with 9 questions.")).to_be_visible(timeout=60_000)
    press(page, "Make the form")
    page.wait_for_url("**form=household*")
    open_tab(page, "Fields")
    choose(page, "Field to change", "Visit again? (again)")
    choose(page, "Ask only if", "Region (region)")
    expect(page.get_by_role("button", name="Set the condition")).to_be_visible()
    values = idle(page).get_by_role("combobox", name="Any of")
    values.click()
    values.fill("South")
    page.get_by_role("option", name="South", exact=True).click()
    page.keyboard.press("Escape")
    press(page, "Set the condition")
    expect(page.get_by_text("Asked only if “Region” is “South”.")).to_be_visible()

    page.get_by_role("link", name="Fill").click()
    fill = FillPage(page).settle()
    fill.keys("=North", "Enter")
    assert fill.field == "Town in North"
    fill.keys("=Ash", "Enter", "=460", "Enter")
    expect(page.get_by_role("alert").filter(has_text="Adults only.")).to_be_visible()
    fill.keys("Backspace", "Enter", "=Yes", "Enter")
    expect(page.get_by_text("Look at the tank's label.")).to_be_visible()
    fill.keys("=500", "Enter")
    fill.go_to("Water tank?")
    fill.keys("=No", "Enter")
    fill.go_to("Place")
    fill.keys("=1.5 30", "Enter")
    expect(page.locator(".set-aside")).to_contain_text("500")
    fill.click("Save")
    expect(page.get_by_role("status").filter(has_text="saved")).to_be_visible()
    [saved] = entered("household")
    assert saved.pop("start")
    given = {name: answer for name, answer in saved.items() if answer is not None}
    assert given == {"region": ["n"], "town": ["ash"], "age": "46", "senior": "0", "tank": ["no"], "place": "1.5 30"}
