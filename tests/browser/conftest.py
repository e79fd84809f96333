import shutil
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from taskorder.workspace import Workspace, forms, records
from tests.support.fill_page import FillPage
from tests.support.server import CHROMIUM, STARTED, Server

expect.set_options(timeout=30_000)
BROWSER = shutil.which("chromium-headless-shell") or CHROMIUM  # the shell is Chromium without its windows, and lighter
# A test's page lives too briefly for optimising its scripts to pay, and spare threads take the other tests' time.
FRUGAL = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--num-raster-threads=1",
    "--js-flags=--disable-optimizing-compilers --single-threaded",
]


@pytest.fixture(scope="package")
def browser():
    if BROWSER is None:
        pytest.skip("Browser tests need Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=FRUGAL)


@pytest.fixture(scope="package")
def server(browser, trained_home, tmp_path_factory):
    """Shared by the tests that do not stop it."""
    with Server(shutil.copytree(trained_home, tmp_path_factory.mktemp("served") / "home")) as server:
        yield server


@pytest.fixture(scope="package")
def spare_pages(browser):
    """A tab that has compiled Streamlit's scripts before opens the app in a third of the time."""
    return []


@pytest.fixture
def visit(browser, spare_pages):
    """Opens a URL in an empty profile. No page may throw or ask another host, and no server log a traceback."""
    faults = []
    watchers = {
        "pageerror": lambda error: faults.append(error.stack),
        "request": lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url),
    }

    def put_away(page, url):
        for event, watcher in watchers.items():
            page.remove_listener(event, watcher)
        for other in set(page.context.pages) - {page}:
            other.close()
        page.unroute_all(behavior="ignoreErrors")
        blank = urljoin(url, "/blank")  # of the same site, so that the tab keeps its process
        page.route(blank, lambda route: route.fulfill(body=""), times=1)
        page.goto(blank)
        page.evaluate("localStorage.clear(); sessionStorage.clear()")
        page.context.clear_cookies()
        spare_pages.append(page)

    def visit(url, **options):
        if spare_pages and not options:
            page = spare_pages.pop()
        else:
            page = browser.new_context(reduced_motion="reduce", **options).new_page()
        afterwards.callback(page.context.close if options else partial(put_away, page, url))
        for event, watcher in watchers.items():
            page.on(event, watcher)
        page.goto(url)
        return page

    with ExitStack() as afterwards:
        yield visit
    assert faults + [log for server in STARTED if "Traceback" in (log := server.new_log())] == []


@pytest.fixture
def open_form(visit, server):
    """Each Save teaches the form, so the records that a test entered on the shared server are deleted after it."""
    yield lambda name, at=server, **options: FillPage(visit(f"{at.url}/?form={name}", **options)).settle()
    with closing(Workspace(server.home)) as workspace:
        for form in forms.every(workspace):
            for row in records.newest(workspace, form.id, records.ENTERED, 100).rows:
                records.set_deleted(workspace, form.id, row, True, None)


@pytest.fixture
def entered(server):
    def entered(name, at=server):
        workspace = Workspace(at.home)
        return list(records.load(workspace, forms.named(workspace, name).id, records.ENTERED).answers())

    return entered
