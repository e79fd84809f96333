from playwright.sync_api import expect

from tests.support import samples
from tests.support.streamlit_page import choose, idle, open_tab, press, upload

DATE = "Which date tells which records are the latest?"


def test_the_preview_keeps_the_file_and_every_choice(visit, server, tmp_path):
    rows = [
        {
            "serial": f"S{n}",
            "ticket": f"T{n}",
            "due": "2026-05-13" if n % 4 == 0 else "",
            "opened": f"2026-03-{1 + n:02}",
        }
        | {"outcome": f"Replaced part number {n}", "bay": n % 3}
        for n in range(30)
    ]
    page = visit(f"{server.url}/forms?form=repairs")
    upload(page, samples.write_csv(tmp_path / "plant.csv", rows))
    expect(page.get_by_role("combobox", name=DATE)).to_have_value("opened")
    page.get_by_role("button", name="Remove outcome").click()
    choose(page, "Kind of column 6", "Number")
    choose(page, "Which column tells one record from another?", "ticket")
    choose(page, DATE, "due")
    page.get_by_text("How to read the file", exact=True).click()
    page.get_by_label("Row with the columns' names").fill("1")
    page.keyboard.press("Enter")

    open_tab(page, "Fields")
    open_tab(page, "All forms")
    expect(page.get_by_text("Uploaded: plant.csv")).to_be_visible()
    expect(page.get_by_text("but it is not the id")).to_be_visible()
    expect(page.get_by_role("button", name="Remove bay")).to_be_visible()
    expect(page.get_by_role("button", name="Remove outcome")).to_have_count(0)
    expect(page.get_by_role("combobox", name=DATE)).to_have_value("due")
    page.get_by_text("How to read the file", exact=True).click()
    expect(page.get_by_label("Row with the columns' names")).to_have_value("1")

    press(page, "Remove the file")
    expect(idle(page).get_by_role("button", name="Make the form")).to_have_count(0)
