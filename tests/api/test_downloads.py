import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from taskorder import api
from taskorder.api.downloads import Download
from taskorder.api.site import Site
from taskorder.errors import InputError
from taskorder.workspace import Workspace, people
from taskorder.workspace.people import Person, Role

TEAM = {"admin": Role.ADMIN, "ann": Role.ANALYST, "bob": Role.ANALYST, "clerk": Role.CLERK}
ANN = Person("ann", Role.ANALYST)
PASSWORD = "correct horse"


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(people, "_hasher", people.PasswordHasher(1, 8, 1))
    workspace = Workspace(tmp_path)
    for name, role in TEAM.items():
        people.add(workspace, name, role, PASSWORD)
    yield Site.of(workspace)
    workspace.close()


def fetch(site, address, name):
    app = Starlette(routes=[site.downloads.route()], middleware=api.middleware(site))
    cookies = {"taskorder_session": people.sign_in(site.workspace, name, PASSWORD)} if name else {}
    return TestClient(app, "http://127.0.0.1", cookies=cookies).get(address)


def test_a_large_file_arrives_whole_under_its_name(site):
    content = bytes(range(256)) * 10_000
    download = Download(ANN, "größe.csv", lambda: content)
    reply = fetch(site, site.downloads.offer(download), "ann")
    assert reply.content == content
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''gr%C3%B6%C3%9Fe.csv"


@pytest.mark.parametrize(("name", "status"), [(None, 401), ("clerk", 403), ("bob", 403), ("admin", 403)])
def test_a_link_serves_nobody_else(site, name, status):
    download = Download(ANN, "a.csv", lambda: b"records")
    assert fetch(site, site.downloads.offer(download), name).status_code == status


def test_a_link_ends_with_its_persons_role(site):
    download = Download(ANN, "a.csv", lambda: b"records")
    people.change(site.workspace, "ann", Role.CLERK)
    assert fetch(site, site.downloads.offer(download), "ann").status_code == 403


def test_a_link_ends_with_the_page_that_held_it(site):
    address = site.downloads.offer(Download(ANN, "a.csv", lambda: b"records"))
    assert "expired" in fetch(site, address, "ann").json()["detail"]


def test_a_failure_after_the_first_chunk_is_still_a_message(site):
    def fail():
        yield b"report" * 1_000_000
        raise InputError("Too long for a cell.")

    download = Download(ANN, "a.xlsx", fail)
    reply = fetch(site, site.downloads.offer(download), "ann")
    assert (reply.status_code, reply.json()) == (422, {"detail": "Too long for a cell."})
