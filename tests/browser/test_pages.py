import os
import subprocess
import sys
import tomllib
from contextlib import nullcontext

import pytest
from playwright.sync_api import expect

from taskorder.runtime.locations import bundled
from taskorder.workspace import Workspace
from taskorder.workspace.filling import drafts
from tests.support.fill_page import FillPage
from tests.support.samples import MARKUP
from tests.support.server import Server

ROOT = bundled("")
PAGES = sorted(path.stem for path in bundled("pages").glob("*.py"))


@pytest.mark.parametrize("name", PAGES)
def test_a_deep_link_opens_its_page_also_on_a_cold_server(visit, server, home, name):
    with Server(home) if name in ("fill", "effort") else nullcontext(server) as server:
        page = visit(f"{server.url}/{name}?form=awkward")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_role("link", name="Records")).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stException").or_(page.get_by_role("dialog"))).to_have_count(0)


def test_markup_is_shown_literally_everywhere(open_form):
    fill, text = open_form("awkward"), " ".join(MARKUP)
    page = fill.page
    fill.keys(f"={text}", "Enter")
    fill.go_to("<i>*flag*</i>")
    assert (page.locator(".texts .text").text_content(), sorted(fill.labels[:5])) == (text, sorted(MARKUP))
    fill.keys(*(key for value in MARKUP for key in (f"={value}", "Enter")))
    assert sorted(fill.verdict.locator(".chip").all_text_contents()) == sorted(MARKUP)
    fill.keys("Enter")
    assert sorted(fill.answer_to("<i>*flag*</i>")) == sorted(MARKUP)
    fill.click("Finish later")
    expect(page.locator(".draft").first).to_contain_text(text)
    fill.click("Resume")
    fill.click("Go to review")
    assert (fill.answer_to("report"), sorted(fill.answer_to("<i>*flag*</i>"))) == (text, sorted(MARKUP))
    fill.click("Save")

    page.get_by_role("link", name="Records").click()
    expect(page.get_by_role("gridcell", name=text, include_hidden=True)).to_be_attached()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[-1].startswith(text)

    page.goto(f"{page.url.split('?')[0]}?form={text}")
    expect(page.get_by_text(f'There is no form named "{text}"')).to_be_visible()


def test_picking_another_form_opens_it(open_form):
    fill = open_form("repairs")
    fill.keys("=pump", "Enter")
    fill.page.get_by_role("combobox", name="Form").click()
    fill.page.get_by_role("option", name="awkward").click()
    expect(fill.row("engines")).to_be_visible()
    fill.keys("=typed at once")
    expect(fill.page.get_by_label("report")).to_have_value("typed at once")
    assert "form=awkward&draft=" in fill.page.url


def test_streamlit_run_works_too(visit, home):
    command = [sys.executable, "-m", "streamlit", "run", "app.py"]
    with Server(None, command, "--server.port", cwd=ROOT) as server:
        fill = FillPage(visit(server.url)).settle()
        fill.keys("=motor", "Enter")
        assert fill.answer_to("report") == "motor"


def test_installed_elsewhere_a_newcomer_tries_an_example(visit, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--target", site, ROOT], check=True)
    with Server(tmp_path / "new", cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}) as server:
        page = visit(server.url)
        fill = FillPage(page).settle(timeout=240_000)
        expect(page.get_by_text("This form is learning")).to_be_visible()
        expect(page.locator(".proposal")).to_have_count(0)
        expect(page.get_by_role("link", name="Use my own spreadsheet")).to_be_visible()
        expect(page.get_by_role("button", name="Try an example")).to_be_enabled(timeout=240_000)
        fill.click("Try an example")
        expect(page.get_by_role("heading", name="Supplier", exact=True)).to_be_visible()
        assert page.locator(".answer .proposal .chip").count() == 7  # at once, without a wait for its words
        fill.keys(*["Enter"] * 7)
        expect(page.locator(".outcome")).to_contain_text("less effort")
        expect(page.locator(".truth")).to_have_count(7)


def test_a_link_starts_a_record_and_opening_it_stores_nothing(open_form, server, entered):
    fill = open_form("repairs&report=R%26D+pump&crew=Red&symptoms=leak|heat&size=9")
    expect(fill.page.get_by_role("alert").filter(has_text="“size”")).to_be_visible()
    fill.page.reload()
    expect(fill.settle().page.get_by_label("report")).to_have_value("R&D pump")
    assert not any(draft.answers.get(0) == "R&D pump" for draft in drafts.unfinished(Workspace(server.home), 1))
    fill.keys("Enter")
    fill.save()
    record = entered("repairs")[-1]
    assert (record["report"], record["crew"], record["symptoms"]) == ("R&D pump", ["Red"], ["leak", "heat"])


def test_the_wheel_lists_every_page_and_demo():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [*ROOT.glob("pages/*.py"), *ROOT.glob("data/*.gz")]
    assert {path.relative_to(ROOT).as_posix() for path in needed} <= set(listed["force-include"])
