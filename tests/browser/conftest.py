import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from taskorder.workspace import forms, open_workspace, records
from tests.support.fill_page import FillPage
from tests.support.server import CHROMIUM, Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("Browser tests need Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-software-rasterizer"]
        )


@pytest.fixture(scope="package")
def server(browser, trained_home, tmp_path_factory):
    """Shared by the tests that do not stop it."""
    with Server(shutil.copytree(trained_home, tmp_path_factory.mktemp("served") / "home")) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a URL in a new profile. No page may throw, or ask another host for anything."""
    contexts, faults = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def open_form(visit, server):
    return lambda name, at=server, **options: FillPage(visit(f"{at.url}/?form={name}", **options)).settle()


@pytest.fixture
def entered(server):
    def entered(name, at=server):
        workspace = open_workspace(at.home)
        return list(records.load(workspace, forms.named(workspace, name).id, records.ENTERED).answers())

    return entered
