import sys

import pytest
from playwright.sync_api import expect

from tests.support.server import Server

SLOWED = """
import time
from taskorder import cli
from taskorder.workspace.filling import drafts
confirm = drafts.confirm
drafts.confirm = lambda *arguments: time.sleep(0.4) or confirm(*arguments)
cli.main()
"""


@pytest.fixture
def awkward(open_form):
    fill = open_form("awkward")
    fill.keys("=pump leak", "Enter")
    return fill


def test_whole_records_by_keyboard_are_the_same_against_a_slow_server(open_form, entered, home):
    by_field = {
        "system": ["2", "ArrowLeft", *"vax", "Backspace", "l", "Enter"],
        "part": [*"Flux 2", "Enter"],
        "symptoms": [*"smo", "Enter", "Enter"],
        "crew": ["ArrowRight"],
    }
    fill = open_form("repairs")
    order = fill.page.locator("aside .name").all_text_contents()[1:]
    one = [*"pump leak", "Shift+Enter", *"rc 2", "Enter", *(key for field in order for key in by_field[field]), "Enter"]
    fill.keys(*one, *one)
    expected = {
        "report": "pump leak\nrc 2",
        "system": ["Valve"],
        "part": ["Flux 2"],
        "symptoms": ["leak", "smoke"],
        "crew": None,
    }
    assert entered("repairs")[-2:] == [expected] * 2

    with Server(home, [sys.executable, "-c", SLOWED, "app", "--no-browser"]) as slow:
        fill = open_form("repairs", slow)
        for key in one * 2:
            fill.page.keyboard.press(key)
            fill.page.wait_for_timeout(30)
        expect(fill.page.get_by_text("Record 1902 saved.")).to_be_visible()
        assert entered("repairs", slow) == [expected] * 2


@pytest.mark.parametrize("prefix", ["Digit", "Numpad", "Shift+Numpad"])  # Playwright's Shift stands for Num Lock
def test_digits_pick_toggle_and_say_none(awkward, prefix):
    awkward.go_to("system")
    second = awkward.labels[1]
    awkward.keys(f"{prefix}2")
    assert awkward.answer_to("system") == [second]
    awkward.go_to("symptoms")
    before = awkward.labels
    awkward.keys(f"{prefix}1", f"{prefix}3", f"{prefix}9")
    assert (awkward.ticked, awkward.labels) == ([before[2]], before)
    awkward.keys(f"{prefix}0")
    assert awkward.answer_to("symptoms") == "None"


@pytest.mark.parametrize("key", ["2", "Numpad2"])
def test_in_a_field_of_digits_a_digit_is_the_value(awkward, key):
    awkward.go_to("engines")
    assert awkward.labels.index("2") == 0  # so it is not the second row
    expect(awkward.options.locator("kbd")).to_have_count(0)
    awkward.keys(key)
    assert (awkward.field, awkward.answer_to("engines")) == ("engines", "")
    awkward.keys("Enter")
    assert awkward.answer_to("engines") == ["2"]
    awkward.go_to("engines")
    awkward.keys("ArrowUp", "Enter")
    assert awkward.answer_to("engines") == "None"


def test_among_500_values_a_tick_and_a_search_are_both_saved(awkward, entered):
    awkward.go_to("codes")
    assert "500 values" in awkward.search.get_attribute("placeholder")
    second = awkward.labels[1]
    awkward.keys("ArrowDown", "ArrowDown", "Enter", "=1377", "Enter")
    assert {second, "P-1377"} <= set(awkward.ticked)
    awkward.keys("Enter")
    awkward.save()
    assert set(entered("awkward")[-1]["codes"]) == {second, "P-1377"}


def test_an_absent_code_never_picks_a_longer_one(awkward):
    awkward.go_to("codes")
    awkward.keys("=P-101", "Enter")
    assert (awkward.search.input_value(), awkward.labels[-1]) == ("P-101", "Add “P-101” as a new value")
    expect(awkward.verdict).to_contain_text("No exact match")
    awkward.keys("ArrowUp", "Enter")
    assert awkward.ticked == ["P-101"]
    awkward.keys("Enter")
    awkward.click("Go to review")
    expect(awkward.row("codes")).to_contain_text("Saving adds “P-101” to the list.")


def test_search_ranks_exact_then_prefix_then_near(awkward):
    awkward.go_to("language")
    for typed, found in {
        "c": ["C", "C++", "C#", "Café"],
        "C#": ["C#"],
        "CAFE": ["Café", "Add “CAFE” as a new value"],
        "prel": ["Perl", "Add “prel” as a new value"],
    }.items():
        awkward.keys("Escape", f"={typed}")
        assert awkward.labels == found


def test_a_held_key_does_not_repeat(awkward):
    for _ in range(6):
        awkward.page.keyboard.down("Enter")
        awkward.settle()
    awkward.page.keyboard.up("Enter")
    expect(awkward.page.get_by_text("Field 2 of 6")).to_be_visible()


def test_k_is_adjustable_and_a_tick_stays_visible_beyond_it(open_form):
    fill = open_form("repairs")
    fill.keys("=pump leak noise", "Enter")
    fill.go_to("part")
    suggested = fill.options.filter(has=fill.page.locator(".bar"))
    expect(suggested).to_have_count(5)
    fill.page.get_by_label("Suggestions").fill("1")
    expect(suggested).to_have_count(1)
    fill.go_to("symptoms")
    assert sorted(suggested.locator(".label").all_text_contents()) == ["leak", "noise"]


def test_changing_the_text_keeps_later_answers_and_skipping_keeps_an_answer(awkward):
    awkward.go_to("system")
    awkward.keys("Enter")
    awkward.go_to("report")
    awkward.page.get_by_label("report").fill("motor heat")
    awkward.keys("Enter")
    awkward.go_to("system")
    assert (awkward.labels[0], awkward.ticked) == ("Motor", ["Pump"])
    awkward.keys("ArrowRight")
    assert awkward.answer_to("system") == ["Pump"]


def test_one_key_reopens_the_last_record_to_correct_it(awkward, entered):
    awkward.click("Go to review")
    expect(awkward.page.get_by_text("Skipped, and saved as not answered")).to_contain_text("engines")
    awkward.keys("Enter")
    saved = len(entered("awkward"))
    awkward.keys("ArrowLeft")
    awkward.go_to("language")
    awkward.keys("=perl", "Enter", "Enter")
    assert (len(entered("awkward")), entered("awkward")[-1]["language"]) == (saved, ["Perl"])


def test_pasted_and_composed_text_waits_its_turn(open_form):
    fill = open_form("repairs", permissions=["clipboard-read", "clipboard-write"])
    fill.page.evaluate("navigator.clipboard.writeText('pasted ')")
    held = []
    fill.page.route("**/ui/drafts/**", lambda route: held.append(route), times=1)
    fill.page.keyboard.press("Enter")
    fill.page.keyboard.press("Control+V")
    protocol = fill.page.context.new_cdp_session(fill.page)
    protocol.send("Input.imeSetComposition", {"text": "みず", "selectionStart": 2, "selectionEnd": 2})
    held[0].continue_()
    fill.page.wait_for_timeout(500)
    protocol.send("Input.insertText", {"text": "水"})
    expect(fill.search).to_have_value("pasted 水")
    assert fill.answer_to("report") == "Blank"


def test_a_whole_record_by_touch(open_form, entered):
    fill = open_form("repairs", has_touch=True, is_mobile=True, viewport={"width": 800, "height": 1100})
    fill.page.get_by_label("report").fill("valve heat")
    fill.page.get_by_role("button", name="Continue").tap()
    wanted = {"system": "Valve", "part": "Stem", "symptoms": "noise", "crew": "None"}
    for _ in wanted:
        field = fill.settle().field
        fill.options.filter(has_text=wanted[field]).click()
        if field == "symptoms":
            fill.click("Confirm")
    fill.click("Save")
    expected = {
        "report": "valve heat",
        "system": ["Valve"],
        "part": ["Stem"],
        "symptoms": ["heat", "noise"],
        "crew": [],
    }
    assert entered("repairs")[-1] == expected
