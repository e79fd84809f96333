"""The Fill page when something has changed in another tab or on another page."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, records
from tests.support import samples


@pytest.fixture
def workspace(server):
    return Workspace(server.home)


@pytest.fixture
def own_form(workspace, request, tmp_path):
    """A small form that no other test sees."""
    file = samples.write_csv(tmp_path / f"{request.node.name}.csv", samples.repairs(15, seed=request.node.name))
    options = ReadOptions(text=("report",), choices=("system", "part", "symptoms", "crew"))
    stored = importing.open_file(workspace, importing.File.at(file), options).stored
    forms.edit_settings(workspace, stored.id, retrain_after=0)
    return stored


def change_text(fill, text):
    fill.go_to("report")
    fill.page.get_by_label("report").fill(text)
    fill.keys("Enter")


def test_copies_of_a_blank_tab_make_two_records(open_form, entered):
    first = open_form("repairs")
    assert "draft" not in first.page.url
    for fill, text in ((first.duplicate(), "in a copy"), (first, "in the first tab")):
        fill.page.bring_to_front()
        fill.keys(f"={text}", "Enter")
        fill.save()
    assert [each["report"] for each in entered("repairs")[-2:]] == ["in a copy", "in the first tab"]


def test_of_two_changes_to_one_text_the_person_chooses(open_form, entered):
    first = open_form("repairs")
    first.keys("=as it was", "Enter")
    first.save()
    first.keys("ArrowLeft")
    second = first.duplicate()
    second.go_to("report")
    change_text(first, "by A")
    first.keys("Enter")
    second.page.get_by_label("report").fill("by B")
    second.keys("Enter", "Enter")
    expect(second.page.locator("button.conflict-side .text")).to_have_text(["by B", "by A"])
    assert entered("repairs")[-1]["report"] == "by A"
    second.keys("ArrowDown", "Enter", "Enter")
    assert entered("repairs")[-1]["report"] == "by B"


def test_each_tab_calls_its_own_answer_mine_and_cannot_discard_the_others(open_form):
    first = open_form("repairs")
    first.keys("=in two tabs", "Enter")
    second = first.duplicate()
    for fill in (first, second):
        fill.go_to("crew")
    for fill, crew in ((first, "red"), (second, "blue")):
        fill.keys(f"={crew}", "Enter")
    for fill, mine in ((first, "Red"), (second, "Blue")):
        fill.click("Go to review")
        expect(fill.page.locator("button.conflict-side").filter(has_text="Keep mine")).to_contain_text(mine)
    second.page.once("dialog", lambda dialog: dialog.accept())
    second.click("Discard")
    expect(second.page.get_by_text("open in another tab")).to_be_visible()
    first.page.reload()
    assert first.settle().answer_to("report") == "in two tabs"


def test_back_after_save_shows_the_record_as_it_is_now(open_form, workspace):
    fill = open_form("repairs")
    fill.keys("=soon deleted", "Enter")
    fill.save()
    form_id = forms.named(workspace, "repairs").id
    [row] = records.newest(workspace, form_id, records.ENTERED, 1).rows
    records.set_deleted(workspace, form_id, row, True, "cy")
    fill.keys("ArrowLeft", "Enter")
    expect(fill.page.get_by_role("alert").filter(has_text=f"cy deleted record {row.id}")).to_be_visible()
    assert records.with_versions(workspace, form_id, row.id)[0].content.deleted


@pytest.mark.parametrize("leave", ["Next", "Go to review"])
def test_changed_ticks_are_kept_on_leaving(open_form, leave):
    fill = open_form("repairs")
    fill.keys("=pump leak", "Enter")
    fill.go_to("symptoms")
    fill.keys("=smoke", "Enter")
    fill.click(leave)
    assert fill.answer_to("symptoms") == ["leak", "smoke"]


def test_enter_alone_saves_nothing_and_the_review_can_discard(open_form, entered):
    fill = open_form("repairs")
    before = len(entered("repairs"))
    fill.keys(*["Enter"] * 8)
    expect(fill.page.get_by_text("Did you mean to save it?")).to_be_visible()
    fill.page.once("dialog", lambda dialog: dialog.accept())
    fill.click("Discard")
    expect(fill.page.get_by_label("report")).to_be_visible()
    assert len(entered("repairs")) == before
    fill.keys(*["Enter"] * 6, "y")
    assert len(entered("repairs")) == before + 1


def test_a_new_name_breaks_no_open_page(open_form, workspace, own_form, entered):
    fill = open_form(own_form.form.name)
    fill.keys("=typed before")
    forms.edit(workspace, own_form.id, lambda form: replace(form, name="renamed"))
    fill.page.reload()
    fill.settle().keys("= and after", "Enter")
    forms.edit(workspace, own_form.id, lambda form: replace(form, name="renamed again"))
    fill.save()
    assert [each["report"] for each in entered("renamed again")] == ["typed before and after"]


def test_a_new_order_and_a_new_queue_show_on_coming_back(open_form, workspace, own_form):
    fill = open_form(own_form.form.name)
    fill.page.get_by_role("link", name="Records").click()
    expect(fill.page.get_by_role("heading", name="Records")).to_be_visible()
    forms.set_order(workspace, own_form.id, own_form.order[::-1])
    importing.add_file(
        workspace, own_form.id, importing.File("q.csv", b"report,crew\npump,Red\n"), ReadOptions(), queue=True
    )
    fill.page.get_by_role("link", name="Fill").click()
    expect(fill.page.get_by_text("1 record in the queue.")).to_be_visible()
    expect(fill.page.locator("aside .name")).to_have_text(["report", "crew", "symptoms", "part", "system"])
