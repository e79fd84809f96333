import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from taskorder.workspace import Workspace
from tests.support.backlog import WHOLLY_SURE, enqueue
from tests.support.server import Server
from tests.support.streamlit_page import choose, open_tab


@pytest.fixture(scope="module")
def queued(browser, trained_home, tmp_path_factory):
    home = shutil.copytree(trained_home, tmp_path_factory.mktemp("queued") / "home")
    with closing(Workspace(home)) as workspace:
        enqueue(workspace, *[WHOLLY_SURE] * 30)
    with Server(home) as server:
        yield f"{server.url}/records?form=repairs"


def test_keys_that_follow_enter_at_once_confirm_nothing_unseen(visit, queued):
    page = visit(queued)
    open_tab(page, "Review in bulk")
    choose(page, "Field", "crew")
    expect(page.get_by_role("heading", name="crew: Blue")).to_be_visible()
    page.get_by_role("checkbox").nth(1).click()
    at_once = """(form, keys) => keys.forEach(key => form.dispatchEvent(new KeyboardEvent("keydown", {key})))"""
    page.locator("form[data-token]").evaluate(at_once, ["3", "Enter", "4", "Enter"])
    expect(page.get_by_text("Confirmed 7. Left 2 for the Fill page.")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Confirmed 9.")).to_be_visible()
    expect(page.get_by_role("combobox", name="Proposal")).to_have_value("Blue (12)")
