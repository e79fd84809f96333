"""Two clerks and a lead, from a sample to its report, and from a second answer to its settling."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from taskorder.team.person import Role
from taskorder.workspace import Workspace, forms, people, records
from taskorder.workspace.backlog import sampling
from taskorder.workspace.checks import rechecking
from tests.support.backlog import WHOLLY_SURE, answer_blind, as_before, enqueue
from tests.support.entering import CREW, REPAIRS, answer, latest, reopen, save
from tests.support.fill_page import FillPage
from tests.support.server import Server
from tests.support.streamlit_page import idle, open_tab, press

PASSWORD = "correct horse"
ROLES = {"lead": Role.ADMIN, "ann": Role.CLERK, "bob": Role.CLERK}
TYPED = {"system": ["=pump"], "part": ["=impeller"], "symptoms": ["=leak", "Enter"], "crew": ["=blue"]}


@pytest.fixture
def team(browser, trained_home, tmp_path):
    with closing(Workspace(shutil.copytree(trained_home, tmp_path / "team"))) as workspace:
        for name, role in ROLES.items():
            people.add(workspace, name, role, PASSWORD)
        forms.edit_settings(workspace, REPAIRS, precision=0.9)
        enqueue(workspace, *[WHOLLY_SURE] * 60)
        with Server(workspace.location) as server:
            yield workspace, server.url


def answer_the_next(page, **typed):
    """Return all that the server sent meanwhile."""
    replies = []

    def listen(reply):
        replies.append(reply)

    page.on("response", listen)
    fill = FillPage(page).settle()
    fill.click("Take the next")
    while fill.search.count():
        assert fill.ticked == []
        fill.keys(*(TYPED | typed)[fill.field], "Enter")
    page.remove_listener("response", listen)
    sent = "".join(reply.text() for reply in replies if "/ui/drafts" in reply.url)
    fill.keys("Enter")
    return sent


def test_from_a_sample_to_its_report_and_from_a_second_answer_to_its_settling(visit, team):
    workspace, url = team
    page = visit(f"{url}/healthz")

    def open_as(name, path):
        secret = people.sign_in(workspace, name, PASSWORD)
        page.context.add_cookies([{"name": "taskorder_session", "value": secret, "url": url}])
        page.goto(f"{url}{path}?form=repairs")
        return page

    def downloaded(label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        return " ".join(started.value.path().read_text("utf-8-sig").split())

    open_tab(open_as("lead", "/records"), "Queue")
    press(page, "Draw a sample")
    expect(page.get_by_text("People have answered 0 of the sample's 50")).to_be_visible(timeout=90_000)
    answer_blind(workspace, 49, as_before, "bob")
    assert sampling.status(workspace, REPAIRS).fillable == 0

    sent = answer_the_next(open_as("ann", "/"))
    assert not any(word in sent for word in ("probabilit", "preselected", "confidence"))
    [anns] = records.ids(workspace, REPAIRS, records.ENTERED, 1)
    page.once("dialog", lambda question: question.accept())
    FillPage(page).click("Discard")  # the next record, which Save took for her

    open_tab(open_as("lead", "/records"), "Queue")
    expect(page.get_by_text("at least 90% of such answers are right")).to_be_visible()
    page.get_by_text("Save a record with no one looking").click()
    press(page, "Code the queue")
    expect(page.get_by_text("saved 9 records with no one looking")).to_be_visible(timeout=90_000)
    [coded] = records.ids(workspace, REPAIRS, records.SAVED_HERE, 1)
    save(workspace, answer(workspace, reopen(workspace, coded, "ann"), {CREW: ["Red"]}))
    report = downloaded("Download the report")
    for words in ("Filled in 27 answers", "and corrected 1: crew 1", "crew real values 9 50 0"):
        assert words in report

    rechecking.pick(workspace, REPAIRS, anns)
    sent = answer_the_next(open_as("bob", "/"), crew=["=red"])
    expect(page.get_by_text("saved beside the first ones")).to_be_visible()
    assert '["Blue"]' not in sent

    open_tab(open_as("lead", "/records"), "Double-checks")
    expect(page.get_by_text("pump leak found today")).to_be_visible()
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No disagreement is left")).to_be_visible()
    assert forms.get(workspace, REPAIRS).form.fields[CREW].show(latest(workspace, anns).content.answer(CREW)) == ["Red"]
    idle(page).get_by_text("Agreement", exact=True).click()
    assert "person,ann,overruled,1,,,1" in downloaded("Download CSV")
