import re
from datetime import timedelta

import pytest

from taskorder import TaskorderError
from taskorder.api import drafts, public
from taskorder.store import schema
from taskorder.workspace import people, records
from taskorder.workspace.people import Role

PASSWORD = "correct horse"
PARTS = {"form": "repairs", "id": "1", "digest": "b" * 32, "name": "a.pdf", "number": 1}
ROUTES = [
    (method, prefix + re.sub("{draft_id}", "a" * 32, route.path_format).format(**PARTS))
    for prefix, app in (("/ui", drafts.app), ("/api/v1", public.app))
    for route in app.routes
    for method in route.methods - {"HEAD"}
] + [("PUT", "/_stcore/upload_file/a/b"), ("GET", "/media/a.csv"), ("GET", "/")]
FOR_ADMINS = {("PUT", "/api/v1/forms/repairs/records/1"), ("POST", "/api/v1/forms/repairs/queue")}
FOR_ANALYSTS = {
    ("GET", "/api/v1/forms/repairs/changes"),
    ("GET", "/api/v1/forms/repairs/records"),
    ("GET", f"/api/v1/forms/repairs/documents/{PARTS['digest']}/a.pdf"),
    ("PUT", "/_stcore/upload_file/a/b"),
}


@pytest.fixture
def team(workspace, monkeypatch):
    monkeypatch.setattr(people, "_hasher", people.PasswordHasher(1, 8, 1))  # the real cost would take most of the time
    for role in reversed(Role):
        people.add(workspace, role, role, PASSWORD)


def sign_in(client, name, password=PASSWORD, wanted="/"):
    return client.post("/sign-in", params={"next": wanted}, data={"name": name, "password": password})


@pytest.mark.parametrize("role", [None, *Role])
def test_every_route_against_every_role(client, team, role):
    if role:
        sign_in(client, role)
    statuses = {route: client.request(*route, params={"form": 1}, json={}).status_code for route in ROUTES}
    refused = {route: status for route, status in statuses.items() if status in (401, 403) or status >= 500}
    expected = {
        None: dict.fromkeys(ROUTES, 401),
        Role.CLERK: dict.fromkeys(FOR_ANALYSTS | FOR_ADMINS, 403),
        Role.ANALYST: dict.fromkeys(FOR_ADMINS, 403),
    }
    assert refused == expected.get(role, {})
    assert client.get("/healthz").status_code == 200


def test_a_deep_link_leads_through_sign_in_and_never_elsewhere(client, team):
    assert (
        client.get("/order?form=a", headers={"accept": "text/html"}).headers["location"]
        == "/sign-in?next=%2Forder%3Fform%3Da"
    )
    reply = sign_in(client, "Clerk ", wanted="/order?form=a")
    assert (reply.headers["location"], "HttpOnly" in reply.headers["set-cookie"]) == ("/order?form=a", True)
    for wanted in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        assert sign_in(client, "clerk", wanted=wanted).headers["location"] == "/"
    assert "&lt;b&gt;" in sign_in(client, '"><b>').text


def test_a_token_acts_as_its_person_until_it_is_revoked(client, workspace, team):
    token = people.issue_token(workspace, "clerk", "erp")

    def post():
        return client.post(
            "/api/v1/forms/repairs/records",
            json={"values": {"report": "x"}},
            headers={"authorization": f"Bearer {token}"},
        )

    assert records.with_versions(workspace, 1, post().json()["id"])[0].author == "clerk"
    with workspace.reading() as transaction:
        stored = repr([transaction.execute(table.select()).all() for table in (schema.people, schema.credentials)])
    assert (token in stored, PASSWORD in stored, "$argon2id$" in stored) == (False, False, True)
    people.revoke_token(workspace, "clerk", "erp")
    assert post().status_code == 401


@pytest.mark.parametrize("ending", ["sign out", "remove", "new password", "expire"])
def test_a_session_ends(client, workspace, team, monkeypatch, ending):
    if ending == "expire":
        monkeypatch.setattr(people, "SESSION_LASTS", timedelta(seconds=-1))
    secret = people.sign_in(workspace, "clerk", PASSWORD)
    cookie = {"cookie": f"taskorder_session={secret}"}
    if ending == "sign out":
        client.post("/sign-out", headers=cookie)
    elif ending != "expire":
        people.remove(workspace, "clerk") if ending == "remove" else people.change(
            workspace, "clerk", password="another one"
        )
    assert client.get("/ui/me", headers=cookie).status_code == 401


@pytest.mark.parametrize("name", ["clerk", "nobody"])
def test_repeated_failures_are_slowed(client, team, monkeypatch, name):
    monkeypatch.setattr(people, "now", lambda start=schema.now(): start)  # noqa: B008
    assert [sign_in(client, name, "a guess").status_code for _ in range(4)] == [401, 401, 401, 429]
    assert (sign_in(client, name).status_code, sign_in(client, "admin").status_code) == (429, 303)


def test_the_last_admin_stays(workspace, team):
    for change in (lambda: people.remove(workspace, "admin"), lambda: people.change(workspace, "admin", Role.CLERK)):
        with pytest.raises(TaskorderError, match="no admin"):
            change()


def test_without_accounts_only_this_computer_is_served(client_at, client, monkeypatch):
    for reply in (client_at("192.0.2.7").get("/ui/me"), client.get("/ui/me", headers={"host": "forms.example"})):
        assert (reply.status_code, "taskorder user add" in reply.text) == (403, True)


def test_with_accounts_a_named_host_is_served(client_at, team, monkeypatch):
    assert [
        client_at("192.0.2.7").get("/sign-in", headers={"host": host}).status_code
        for host in ("forms.example", "other.example")
    ] == [200, 403]
