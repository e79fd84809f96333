import resource
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from taskorder.store import forms as stored_forms
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, field_edits, forms, importing, people, records
from taskorder.workspace.analysis import orders, preferences
from taskorder.workspace.people import Role
from tests.support.entering import CREW, PART, REPAIRS, SYSTEM, entered, submit
from tests.support.fill_page import FillPage
from tests.support.server import Server
from tests.support.streamlit_page import choose, idle, open_tab, press, upload

PASSWORD = "correct horse"
PAGES = {"Fill": Role.CLERK, "Records": Role.CLERK, "Forms": Role.ADMIN}
PAGES |= dict.fromkeys(["Preferences", "Order", "Effort", "Multi-label F1"], Role.ANALYST)


@pytest.fixture(scope="module")
def team(browser, trained_home, tmp_path_factory):
    home = shutil.copytree(trained_home, tmp_path_factory.mktemp("team") / "home")
    for name, role in {"admin": Role.ADMIN, "analyst": Role.ANALYST, "clerk": Role.CLERK, "ann": Role.CLERK}.items():
        people.add(Workspace(home), name, role, PASSWORD)
    with Server(home) as server:
        yield server


@pytest.fixture
def sign_in(visit, team):
    def sign_in(name, path="/?form=repairs"):
        page = visit(team.url + path)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name=f"Sign out {name}")).to_be_visible()
        return page

    return sign_in


@pytest.mark.parametrize("role", Role)
def test_every_page_against_every_role(sign_in, team, role):
    page = sign_in(role, "/records?form=repairs")
    expect(page.get_by_role("heading", level=1)).to_have_text("Records")
    expect(idle(page).get_by_role("button", name="Export")).to_have_count(int(role is not Role.CLERK))
    for title, needed in PAGES.items():
        allowed = people.Person(role, role).may_act_as(needed)
        expect(page.get_by_role("link", name=title)).to_have_count(int(allowed))
        if not allowed:
            page.goto(f"{team.url}/{title.lower().replace('-label f1', 'label')}?form=repairs")
            expect(page.get_by_text(f"This page needs the role {needed}")).to_be_visible()
            expect(page.get_by_role("combobox", name="Form")).to_have_count(0)


def test_signing_out_or_being_removed_ends_open_pages(sign_in, team):
    workspace = Workspace(team.home)
    people.add(workspace, "temp", Role.CLERK, PASSWORD)
    removed, leaving = sign_in("temp", "/records?form=repairs"), sign_in("clerk")
    other_tab = leaving.context.new_page()
    other_tab.route("**/ui/me", lambda route: route.abort())  # so the server alone must end it
    with other_tab.expect_websocket() as opened:
        other_tab.goto(f"{team.url}/records?form=repairs")
    idle(other_tab)
    people.remove(workspace, "temp")
    with opened.value.expect_event("close"):
        press(leaving, "Sign out clerk")
    for page in (removed, leaving):
        expect(page.get_by_role("heading", name="Sign in to taskorder")).to_be_visible()


def test_two_browsers_share_one_queue(sign_in, team):
    workspace, text = (
        Workspace(team.home),
        "report,system,part\n" + "".join(f"q{n},Pump,Impeller\n" for n in range(3)),
    )
    importing.add_file(workspace, REPAIRS, importing.File("q.csv", text.encode()), ReadOptions(), queue=True)
    ann, clerk = (FillPage(sign_in(name)).settle() for name in ("ann", "clerk"))
    for fill in (ann, clerk):
        fill.click("Take the next")
    assert [fill.answer_to("report") for fill in (ann, clerk)] == ["q0", "q1"]
    ann.keys("Enter", "Enter", "Enter")  # the two blanks, then Save
    assert ann.answer_to("report") == "q2"
    clerk.page.once("dialog", lambda dialog: dialog.accept("Ask <b>Pat</b>"))
    clerk.click("Park")
    ann.keys("Enter", "Enter", "Enter")
    saved = records.newest(workspace, REPAIRS, replace(records.ENTERED, author="ann"), 9).records.answers()
    assert [(row["report"], row["crew"]) for row in saved] == [("q2", ["Blue"]), ("q0", ["Blue"])]
    clerk.page.get_by_role("link", name="Records").click()
    open_tab(clerk.page, "Queue")
    clerk.page.get_by_role("radio", name="Parked").click()
    expect(clerk.page.get_by_role("gridcell", name="Ask <b>Pat</b>", include_hidden=True)).to_be_attached()


def test_two_edits_of_different_fields_are_both_in_the_history(sign_in, team):
    submit(Workspace(team.home), report="contested", system="Pump", part=[], symptoms=[], crew="Red")

    def find(page):
        page.get_by_role("textbox", name="Search").fill("contested")
        page.keyboard.press("Enter")
        return page

    def reopen(name):
        press(page := find(sign_in(name, "/records?form=repairs")), "Reopen")
        return FillPage(page).settle()

    ann, clerk = reopen("ann"), reopen("clerk")
    for fill, field, value in ((ann, "system", "Valve"), (clerk, "crew", "Blue")):
        fill.go_to(field)
        fill.keys(f"={value}", "Enter", "Enter")
    expect(clerk.page.get_by_role("status").filter(has_text="saved.")).to_be_visible()
    clerk.page.get_by_role("link", name="Records").click()
    for change in ("Changed system", "Changed crew"):
        expect(find(clerk.page).get_by_role("gridcell", name=change, include_hidden=True)).to_be_attached()
    press(clerk.page, "Delete")
    press(clerk.page, "Yes, delete")
    clerk.page.get_by_role("radio", name="Deleted").click()
    press(clerk.page, "Undelete")
    press(clerk.page, "Yes, undelete")
    expect(clerk.page.get_by_text("is back.")).to_be_visible()


def test_an_admin_adds_a_file_accepts_an_order_and_manages_people(sign_in, team):
    workspace = Workspace(team.home)
    awkward = forms.named(workspace, "awkward")
    evidence = preferences.evidence(workspace, awkward)
    worse, better = sorted([awkward.order, awkward.order[::-1]], key=lambda order: orders.saving(evidence, order))
    with workspace.writing() as transaction:
        stored_forms.change(transaction, awkward.id, field_order=worse, proposed_order=better)
    page = sign_in("admin", "/forms?form=awkward")

    def does(button, said):
        press(page, button)
        expect(page.get_by_text(said)).to_be_visible()

    open_tab(page, "Files")
    upload(page, {"name": "more.csv", "mimeType": "text/csv", "buffer": b"report,system\nfan noise,Fan\n"})
    does("Add the records", "Added 1 record to")
    open_tab(page, "Learning")
    expect(page.get_by_text("In a quick trial it saves")).to_be_visible()
    does("Accept the new order", "New records are asked in the new order.")
    assert forms.get(workspace, awkward.id).order == better

    open_tab(page, "People")
    for label, text in {"Name": "Zoe", "Password": PASSWORD, "Password again": PASSWORD}.items():
        page.get_by_label(label, exact=True).fill(text)
    does("Add person", "“Zoe” can sign in now.")
    choose(page, "Person to change", "zoe")
    page.get_by_label("Label of a new API token").fill("intranet")
    does("Make token", "Copy the token now")
    token = page.get_by_text("Copy the token now").text_content().split()[-1]
    assert people.identify(workspace, token) == people.Person("zoe", Role.CLERK)
    press(page, "Revoke")
    does("Yes, revoke", "no longer works")
    assert people.identify(workspace, token) is None
    press(page, "Remove person")
    does("Yes, remove", "“zoe” is removed.")


@pytest.mark.both_databases
def test_a_full_disk_or_a_lost_database_gives_a_message_and_keeps_the_answer(visit, workspace, request):
    def set_broken(broken):
        if workspace.database.url.startswith("sqlite"):
            limit = 1 if broken else resource.RLIM_INFINITY
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        else:
            request.getfixturevalue("postgres").set_reachable(workspace.database.name, not broken)

    with Server(None) as server:
        fill = FillPage(visit(f"{server.url}/?form=repairs")).settle()
        set_broken(True)
        fill.page.keyboard.type("typed in the dark\n")
        expect(fill.page.get_by_role("alert").filter(has_text="Cannot use the database")).to_contain_text(
            "answers are kept"
        )
        set_broken(False)
        fill.settle().save()
    assert [row["report"] for row in entered(workspace)] == ["typed in the dark"]


def test_what_the_fill_page_makes_of_a_leads_settings_and_of_new_records(visit, home):
    workspace = Workspace(home)
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: replace(field, carry_over=True))
    forms.edit_settings(workspace, REPAIRS, adaptive=True)
    with Server(home) as server:
        fill = FillPage(visit(f"{server.url}/?form=repairs")).settle()
        fill.keys("=pump leak", "Enter")
        fill.go_to("system")
        fill.keys("?")
        expect(fill.page.locator(".why .line").first).to_contain_text("pump")
        expect(fill.page.locator(".precedent")).to_have_count(3)
        for field, keys in {"symptoms": ["=rust", "Enter"], "system": [], "part": ["=Imp"], "crew": ["=Red"]}.items():
            fill.go_to(field)
            fill.keys(*keys, "Enter")
        expect(fill.row("crew")).to_contain_text("“Blue” is more likely")
        fill.go_to("system")
        fill.keys("=Valve", "Enter")
        assert (fill.field, sorted(fill.labels), fill.answer_to("part")) == (
            "part",
            ["Gasket", "None of these", "Stem"],
            ["Impeller"],
        )
        fill.keys("=Stem", "Enter", "Enter")

        fill.keys("=motor", "Enter")
        fill.go_to("crew")
        assert fill.ticked == ["Red"]
        fill.go_to("symptoms")
        expect(fill.options.filter(has_text="rust")).to_be_visible()
