"""The Fill page for a mouse, a finger, a narrow screen and a screen reader."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 844}}
BROKEN_WORDS = """(root) => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/[A-Za-z]+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def each_screen(fill):
    yield
    fill.page.get_by_label("report").fill("pump leak")
    fill.click("Continue")
    fill.go_to("system")
    expect(fill.page.locator("mark")).to_have_text("pump")
    yield
    fill.click("Accept the rest")
    yield


def test_any_value_is_a_click_away_and_a_quick_second_click_counts(open_form):
    fill = open_form("awkward")
    fill.go_to("codes")
    fill.click("Show all 500 values")
    for _ in range(2):
        fill.page.get_by_role("button", name="Show more").click()
    fill.options.filter(has_text="P-1499").click()
    assert "P-1499" in fill.ticked
    fill.options.filter(has_text="P-1499").dblclick()
    assert "P-1499" in fill.ticked


def test_on_a_phone_no_word_breaks_and_the_menu_closes(open_form):
    fill = open_form("repairs", **PHONE)
    for _ in each_screen(fill):
        assert fill.page.locator(".fill").evaluate(BROKEN_WORDS) == []
    fill.page.get_by_test_id("stExpandSidebarButton").tap()
    fill.page.get_by_role("link", name="Records").tap()
    expect(fill.page.get_by_role("heading", name="Records")).to_be_visible()
    expect(fill.page.get_by_role("link", name="Forms")).not_to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(open_form, scheme):
    if not AXE.exists():
        pytest.skip("This needs axe-core: run npm ci.")
    fill = open_form("repairs", color_scheme=scheme)
    fill.page.evaluate(AXE.read_text(encoding="utf-8"))
    for _ in each_screen(fill):
        found = fill.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []
