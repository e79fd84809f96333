"""The app behind nginx with TLS, set up as docs/deployment.md says."""

import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from playwright.sync_api import expect

from taskorder.api.access import COOKIE
from taskorder.workspace import Workspace, people
from tests.support import samples
from tests.support.nginx import NGINX, proxy
from tests.support.server import TASKORDER, Server
from tests.support.streamlit_page import upload

pytestmark = pytest.mark.skipif(NGINX is None, reason="These tests need nginx installed.")

HOST = "forms.example.org"
PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def url(trained_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxied")
    home = shutil.copytree(trained_home, folder / "home")
    people.add(Workspace(home), "ann", people.Role.ADMIN, PASSWORD)
    command = (*TASKORDER, "app", "--no-browser", "--allow-host", HOST)
    with Server(home, command) as server, proxy(folder, [server.port]) as url:
        yield url


def test_signing_in_under_the_public_name_gives_a_secure_cookie(url):
    headers = {"host": HOST, "origin": f"https://{HOST}"}
    sent = {"name": "ann", "password": PASSWORD}
    reply = httpx2.post(f"{url}/sign-in", data=sent, headers=headers, verify=False, trust_env=False, timeout=60)
    assert "Secure" in reply.headers["set-cookie"]


def test_a_page_is_drawn_over_the_websocket_and_takes_an_upload(visit, url, tmp_path):
    page = visit(f"{url}/forms?form=repairs", ignore_https_errors=True)
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out ann")).to_be_visible()
    rows = [row | {"report": f"{row['report']} {'and so on ' * 1000}"} for row in samples.repairs(120)]
    upload(page, samples.write_csv(tmp_path / "plant.csv", rows))  # above the 1 MB that nginx takes by default
    expect(page.get_by_role("button", name="Make the form")).to_be_visible()


class TellsItsPort(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(self.server.server_port).encode())


@contextmanager
def stand_in():
    with HTTPServer(("127.0.0.1", 0), TellsItsPort) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def test_people_at_one_address_are_spread_over_the_processes_and_each_stays_with_one(tmp_path):
    def ports_reached():
        return [int(client.get(url, headers={"cookie": f"{COOKIE}=session-{n}"}).text) for n in range(41)]

    with (
        stand_in() as first,
        stand_in() as second,
        proxy(tmp_path, [first, second]) as url,
        httpx2.Client(verify=False, trust_env=False) as client,
    ):
        reached = ports_reached()
        assert set(reached) == {first, second}
        assert ports_reached() == reached
