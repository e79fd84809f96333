import csv

from playwright.sync_api import expect

from tests.support.fill_page import FillPage
from tests.support.samples import BODY_PARTS
from tests.support.streamlit_page import choose, open_tab, press, upload


def test_from_an_uploaded_list_to_a_record_found_by_its_label_and_exported_as_its_code(visit, server, tmp_path):
    (tmp_path / "injuries.csv").write_text("report,part\n")
    (tmp_path / "parts.csv").write_text(BODY_PARTS)
    page = visit(f"{server.url}/forms?form=repairs")
    upload(page, tmp_path / "injuries.csv")
    choose(page, "Kind of column 2", "One from a list")
    press(page, "Make the form")
    expect(page.get_by_role("button", name="Fill a record")).to_be_visible()

    open_tab(page, "Values")
    page.get_by_role("radio", name="Code list").click()
    upload(page, tmp_path / "parts.csv")
    expect(page.get_by_text("“part”: 8 added, 0 retitled, 0 dropped")).to_be_visible()
    press(page, "Load the list")
    expect(page.get_by_text("8 codes are loaded.")).to_be_visible()

    page.get_by_role("link", name="Fill").click()
    fill = FillPage(page).settle()
    fill.keys("=A beam fell on his leg", "Enter")
    page.get_by_role("button", name="Browse the list").click()
    fill.options.filter(has_text="Lower limbs").locator(".open").click()
    assert fill.labels[1:] == ["51 Leg", "52 Ankle"]
    fill.keys("=thigh")
    expect(page.locator(".about")).to_have_text("5 Lower limbs › 51 Leg › 511 Upper thighFrom the hip to the knee")
    fill.keys("Enter")
    assert fill.answer_to("part") == ["511 Upper thigh"]
    fill.click("Save")
    expect(page.get_by_role("status").filter(has_text="saved")).to_be_visible()

    page.get_by_role("link", name="Records").click()
    press(page, "Export")
    page.get_by_text("Add each code's label").click()
    with page.expect_download() as download:
        press(page, "Download CSV")
    [exported] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert exported == {"report": "A beam fell on his leg", "part": "511", "part label": "Upper thigh"}
