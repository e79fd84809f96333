"""Invoices on the Fill page, from an empty workspace to an export."""

import csv
import io
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from data.build_invoices import made_up
from taskorder.runtime.progress import silent
from taskorder.workspace import Workspace, forms, learning
from tests.support import papers
from tests.support.accessibility import serious_faults
from tests.support.fill_page import FillPage
from tests.support.streamlit_page import choose, idle, press

KINDS = {"invoice": "Document", "supplier": "Text", "date": "Date", "total": "Number"}
TYPED = list(KINDS)[1:]
BILL = papers.pdf(
    "Alder Tools", "Mill Lane 12", "Issued on the 20th day of May, 2026", "Net 1.028,75 €", "Total 1.234,50 €"
)


def as_file(content, name="bill.pdf"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def box_of(fill):
    return fill.page.locator("textarea[role=combobox]")


def point_at(fill, left, row):
    """Where the page shows a spot of `papers.pdf`."""
    sheet = fill.page.locator(".sheet").first.bounding_box()
    return sheet["x"] + sheet["width"] * left / 595, sheet["y"] + sheet["height"] * (75 + 24 * row) / 842


@pytest.fixture
def with_bill(open_form, server):
    with closing(Workspace(server.home)) as workspace:
        form = papers.make_form(workspace, "bills")
        learning.train_form(workspace, silent, form.id)  # quicker than the job that the page would wait for

        def with_bill(content=BILL, **options):
            fill = open_form("bills", **options)
            fill.page.locator("input[type=file]").first.set_input_files(as_file(content))
            expect(box_of(fill)).to_be_visible()
            return fill.settle()

        yield with_bill
        forms.delete(workspace, form.id)


def test_from_nothing_and_twenty_invoices_to_an_export(visit, server):
    rows, contents = zip(*made_up(20, seed=1), strict=True)
    page = visit(f"{server.url}/forms?form=repairs")
    idle(page).get_by_text("From fields that I type").click()
    press(page, "Another field")
    for number, (name, kind) in enumerate(KINDS.items(), 1):
        idle(page).get_by_role("textbox", name=f"Field {number}", exact=True).fill(name)
        choose(page, f"Kind of field {number}", kind)
    page.get_by_label("Name of the form").fill("payables")
    page.keyboard.press("Enter")
    press(page, "Make the form")
    expect(page.get_by_role("combobox", name="Form", exact=True)).to_have_value("payables")
    idle(page)
    packed = papers.zipped({row["invoice"]: content for row, content in zip(rows, contents, strict=True)})
    page.locator("input[type=file]").last.set_input_files(as_file(packed, "inbox.zip"))
    press(page, "Add to the queue")
    expect(page.get_by_text("Added 20 records to the queue.")).to_be_visible()

    page.get_by_role("link", name="Fill").click()
    fill = FillPage(page).settle()
    fill.click("Take the next")
    taken = 0
    for row in rows:
        for _ in TYPED:
            expect(page.locator(".suggested .option").first).to_be_visible()
            wanted = row[box_of(fill.settle()).get_attribute("aria-label")]
            is_there = box_of(fill).input_value() == wanted
            taken += is_there
            fill.keys(*[f"={wanted}"] * (not is_there), "Enter")
        fill.keys("Enter")
    assert taken > 40

    page.get_by_role("link", name="Records").click()
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a zip with the documents").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        exported = list(csv.DictReader(io.StringIO(archive.read("records.csv").decode("utf-8-sig"))))
        assert [archive.read(row["invoice"]) for row in exported] == list(contents)
    assert [[row[name] for name in TYPED] for row in exported] == [[row[name] for name in TYPED] for row in rows]
    with closing(Workspace(server.home)) as workspace:
        forms.delete(workspace, forms.named(workspace, "payables").id)


def test_keys_take_replace_and_mark_a_suggestion_and_the_review_names_a_duplicate(with_bill, entered):
    fill = with_bill()
    page, box = fill.page, box_of(fill)
    assert serious_faults(page) == []
    fill.keys("=Alder 2", "Enter")
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "2026-05-20"
    expect(page.locator(".sheet mark")).to_have_count(5)
    fill.keys("?")
    expect(page.locator(".why")).to_contain_text("Issued on the", ignore_case=True)
    fill.keys("Enter", "=many", "Enter")
    expect(page.get_by_text('"total" takes a number')).to_be_visible()
    fill.keys("Escape", "ArrowDown", "ArrowDown", "Enter", "Enter")
    [saved] = entered("bills")
    assert [saved[name] for name in TYPED] == ["Alder 2", "2026-05-20", "1028.75"]

    page.locator("input[type=file]").first.set_input_files(as_file(BILL, "again.pdf"))
    expect(box).to_be_visible()
    fill.settle().click("Go to review")
    expect(page.get_by_text("has the same file")).to_be_visible()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open record").click()
    expect(opened.value.get_by_role("link", name="bill.pdf")).to_be_visible()


def test_words_are_picked_by_a_drag_and_by_a_click(with_bill):
    fill = with_bill()
    mouse = fill.page.mouse
    expect(fill.page.locator(".sheet img")).to_be_visible()
    mouse.move(*point_at(fill, 50, 0))
    mouse.down()
    mouse.move(*point_at(fill, 200, 1))
    mouse.up()
    expect(box_of(fill)).to_have_value("Alder Tools Mill Lane 12")
    fill.settle().keys("Enter", "Enter")
    mouse.click(*point_at(fill, 105, 3))
    expect(box_of(fill)).to_have_value("1028.75")


def test_on_a_phone_the_page_and_the_field_are_both_in_sight_and_taps_add_words(with_bill):
    fill = with_bill(has_touch=True, is_mobile=True, viewport={"width": 390, "height": 844})
    expect(fill.page.locator(".sheet img")).to_be_visible()
    for left, text in [(65, "Mill"), (100, "Mill Lane")]:
        fill.page.touchscreen.tap(*point_at(fill, left, 1))
        expect(box_of(fill.settle())).to_have_value(text)
    expect(fill.page.locator(".sheet mark").first).to_be_in_viewport()
    expect(box_of(fill)).to_be_in_viewport()


def test_a_locked_file_says_so_and_its_record_can_be_typed(with_bill, entered):
    fill = with_bill(papers.LOCKED)
    expect(fill.page.get_by_text("locked with a password")).to_be_visible()
    fill.keys("=Alder", "Enter", "Enter", "=5", "Enter", "Enter")
    assert [[saved[name] for name in TYPED] for saved in entered("bills")] == [["Alder", "", "5"]]


def test_typed_figures_get_the_columns_spelling_and_one_that_reads_two_ways_is_shown_first(with_bill, entered):
    fill = with_bill()
    fill.keys("=Alder", "Enter", "=22 July 2026", "Enter", "=1,100", "Enter")
    expect(fill.page.get_by_text("can be read in two ways")).to_be_visible()
    fill.keys("Enter")
    expect(fill.page.get_by_text("“2026-05-20” is more likely")).to_be_visible()
    fill.keys("Enter")
    assert [[saved[name] for name in TYPED] for saved in entered("bills")] == [["Alder", "2026-07-22", "1100"]]


def test_a_dropped_file_replaces_a_document_only_after_a_question(with_bill):
    fill = with_bill()
    drop = """() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["Birch Paper, total 5.00"], "other.txt"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    for answer, name in [("dismiss", "bill.pdf"), ("accept", "other.txt")]:
        fill.page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        fill.page.evaluate(drop)
        expect(fill.settle().page.get_by_role("link", name=name)).to_be_visible()
