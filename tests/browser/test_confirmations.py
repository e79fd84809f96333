import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from taskorder.api.access import COOKIE
from taskorder.workspace import Workspace, people
from taskorder.workspace.people import Role
from tests.support.server import Server
from tests.support.streamlit_page import choose, idle, open_tab, press


@pytest.fixture(scope="module")
def team(browser, trained_home, tmp_path_factory):
    home = shutil.copytree(trained_home, tmp_path_factory.mktemp("team") / "home")
    with closing(Workspace(home)) as workspace, Server(home) as server:
        for name, role in {"zed": Role.ADMIN, "amy": Role.CLERK, "bob": Role.CLERK}.items():
            people.add(workspace, name, role, "a long password")
        for label in ("first", "second"):
            people.issue_token(workspace, "zed", label)
        yield workspace, server


@pytest.fixture
def page(team, visit):
    workspace, server = team
    page = visit(f"{server.url}/sign-in")
    secret = people.sign_in(workspace, "zed", "a long password")
    page.context.add_cookies([{"name": COOKIE, "value": secret, "url": server.url}])
    page.goto(f"{server.url}/forms?form=repairs")
    open_tab(page, "People")
    return page


def click_twice(page, name, outcome):
    """The second click comes at the same spot, once the page has been drawn anew."""
    button = idle(page).get_by_role("button", name=name)
    button.hover()
    box = button.bounding_box()
    spot = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.click(*spot)
    expect(page.get_by_text(outcome)).to_be_visible()
    expect(idle(page).get_by_role("button", name=name)).to_have_count(0)
    page.mouse.click(*spot)
    idle(page)


def test_a_second_click_removes_no_one_else(team, page):
    choose(page, "Person to change", "bob")
    press(page, "Remove person")
    expect(page.get_by_text("Remove “bob”?")).to_be_visible()
    click_twice(page, "Yes, remove", "“bob” is removed.")
    assert set(people.everyone(team[0])) == {"amy", "zed"}


def test_a_second_click_revokes_no_other_token(team, page):
    choose(page, "Person to change", "zed")
    press(page, "Revoke")
    click_twice(page, "Yes, revoke", "“first” no longer works")
    assert [token.label for token in people.tokens(team[0])] == ["second"]


def test_a_yes_that_comes_too_late_says_so(team, page):
    people.add(team[0], "cyd", Role.CLERK, "a long password")
    page.reload()
    open_tab(page, "People")
    choose(page, "Person to change", "cyd")
    press(page, "Remove person")
    expect(idle(page).get_by_text("Remove “cyd”?")).to_be_visible()
    people.remove(team[0], "cyd")
    press(page, "Yes, remove")
    expect(page.get_by_text("so nothing was done")).to_be_visible()
