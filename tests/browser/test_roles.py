"""Actions that need a higher role than the page that they stand on."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from taskorder.store import forms as stored_forms
from taskorder.store import jobs as stored_jobs
from taskorder.workspace import Workspace, jobs, people
from taskorder.workspace.people import Role
from taskorder.workspace.updates import exchange
from tests.support.server import Server
from tests.support.streamlit_page import idle, open_tab, press

PASSWORD = "correct horse"
REPAIRS = 1
AWKWARD = 2


@pytest.fixture(scope="module")
def team(browser, trained_home, tmp_path_factory):
    with closing(Workspace(shutil.copytree(trained_home, tmp_path_factory.mktemp("roles") / "home"))) as workspace:
        for role in reversed(Role):
            people.add(workspace, role, role, PASSWORD)
        yield workspace


@pytest.fixture(scope="module")
def served(team):
    with Server(team.location) as server:
        yield server


@pytest.fixture
def open_as(visit, team, served):
    def open_as(role, path):
        page = visit(f"{served.url}/healthz")
        secret = people.sign_in(team, role, PASSWORD)
        page.context.add_cookies([{"name": "taskorder_session", "value": secret, "url": served.url}])
        page.goto(served.url + path)
        return idle(page)

    return open_as


def pretend(workspace, key, state):
    with workspace.writing() as transaction:
        stored_forms.change(transaction, AWKWARD, model_id=None)
        stored_jobs.begin(transaction, key, "a run")
        stored_jobs.update(transaction, key, "a run", state=state)


@pytest.mark.parametrize("role", [Role.CLERK, Role.ADMIN])
def test_only_an_admin_cancels_or_starts_a_training(open_as, team, role):
    allowed = int(role is Role.ADMIN)
    page = open_as(role, "/records?form=awkward")
    pretend(team, f"train:{AWKWARD}", jobs.State.RUNNING)
    page.get_by_role("link", name="Fill").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(idle(page).get_by_role("button", name="Stop learning")).to_have_count(allowed)
    if allowed:
        press(page, "Stop learning")
    else:
        pretend(team, f"train:{AWKWARD}", jobs.State.CANCELLED)
    expect(page.get_by_text("has not learned from its records")).to_be_visible()
    expect(idle(page).get_by_role("button", name="Start again")).to_have_count(allowed)


def test_a_clerks_visit_does_not_restart_an_audit(open_as, team):
    pretend(team, f"audit:{REPAIRS}", jobs.State.INTERRUPTED)
    page = open_as(Role.CLERK, "/records?form=repairs")
    open_tab(page, "Likely mistakes")
    expect(page.get_by_text("There is no result yet")).to_be_visible()
    assert jobs.find(team, f"audit:{REPAIRS}").state is jobs.State.INTERRUPTED


def test_an_exports_error_is_shown_and_another_format_still_works(open_as, team):
    text = "😀" * 20_000
    exchange.post(team, REPAIRS, {"report": text}, None, None)
    page = open_as(Role.ANALYST, "/records?form=repairs")
    press(page, "Export")
    page.get_by_role("button", name="Download Excel").click()
    expect(page.get_by_text("that an xlsx cell holds")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "repairs.csv"
    assert text in download.value.path().read_text("utf-8-sig")
