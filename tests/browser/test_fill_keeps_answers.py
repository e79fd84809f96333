from playwright.sync_api import expect

from tests.support.server import Server


def so_far(fill):
    return fill.page.locator("aside .answer").all_text_contents(), fill.field, fill.ticked


def test_a_reload_or_another_page_loses_nothing(open_form):
    fill = open_form("repairs")
    fill.keys("=half a sent")
    fill.page.reload()
    expect(fill.page.get_by_label("report")).to_have_value("half a sent")
    fill.keys("=ence", "Enter", "0")
    fill.go_to("symptoms")
    fill.keys("4")
    before, url = so_far(fill), fill.page.url
    fill.page.reload()
    assert so_far(fill.settle()) == before
    fill.page.get_by_role("link", name="Records").click()
    expect(fill.page.get_by_role("heading", name="Records")).to_be_visible()
    fill.page.get_by_role("link", name="Fill").click()
    assert so_far(fill.settle()) == before
    expect(fill.page).to_have_url(url)


def test_accepting_the_rest_outlives_a_reload_and_the_news_of_a_save_lasts_until_a_discard(open_form):
    fill = open_form("repairs")
    fill.keys("=pump leak accepted", "Enter", "End")
    passed = fill.page.locator(".answer .proposal.passed")
    before = passed.all_text_contents()
    fill.page.reload()
    fill.settle()
    expect(passed).to_have_text(before)
    fill.page.evaluate(
        "() => [1, 2, 3].forEach(() => window.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'})))"
    )
    expect(fill.settle().page.get_by_label("report")).to_have_value("")
    fill.keys("=the next", "Enter")
    expect(fill.page.get_by_text("saved.")).to_be_visible()
    fill.page.once("dialog", lambda dialog: dialog.accept())
    fill.click("Discard")
    expect(fill.page.get_by_text("saved.")).to_have_count(0)


def test_a_new_tab_starts_afresh_and_offers_to_resume(open_form):
    first = open_form("repairs")
    first.keys("=resume me", "Enter", "Enter")
    second = open_form("repairs")
    expect(second.page.get_by_label("report")).to_have_value("")
    second.page.locator(".draft").filter(has_text="resume me").get_by_role("button", name="Resume").click()
    assert so_far(second.settle()) == so_far(first)


def test_a_killed_server_loses_nothing(open_form, entered, home):
    with Server(home) as server:
        fill = open_form("repairs", server)
        fill.keys("=pump leak", "Enter")
        fill.go_to("crew")
        server.kill()
        fill.page.keyboard.type("green\n")
        expect(fill.page.get_by_role("alert").filter(has_text="Your answers are kept")).to_be_visible()
        fill.page.wait_for_timeout(6000)  # long enough for Streamlit to raise its own dialog
        expect(fill.page.get_by_role("dialog")).to_have_count(0)
        for _ in range(10):
            fill.page.keyboard.press("Enter")
        server.start()
        expect(fill.page.get_by_text("Check the record, then save it")).to_contain_text("were not used")
        assert entered("repairs", server) == []
        fill.keys("Enter")
        [record] = entered("repairs", server)
        assert (record["report"], record["crew"]) == ("pump leak", ["green"])


def test_an_undelivered_answer_outlives_a_reload(open_form):
    fill = open_form("repairs")
    fill.go_to("crew")
    fill.page.route("**/ui/drafts/**", lambda route: route.abort())
    fill.page.keyboard.type("blue\n")
    url = fill.page.url
    fill.page.goto("about:blank")
    fill.page.unroute("**/ui/drafts/**")
    fill.page.goto(url)
    assert fill.settle().answer_to("crew") == ["Blue"]


def test_a_double_click_and_a_lost_reply_make_one_record(open_form, entered):
    fill = open_form("repairs")
    fill.keys("=only once", "Enter")
    fill.click("Go to review")
    fill.page.route("**/save?*", lambda route: (route.fetch(), route.abort()), times=1)
    fill.page.get_by_role("button", name="Save").dblclick()
    expect(fill.page.get_by_label("report")).to_have_value("")
    assert [record["report"] for record in entered("repairs")].count("only once") == 1
