import pytest

from taskorder.documents import formats
from taskorder.runtime.progress import silent
from taskorder.team.person import Role
from taskorder.workspace import learning, people
from taskorder.workspace.documents import reading
from tests.support import papers
from tests.support.papers import bill

BILLS = "/api/v1/forms/bills"


@pytest.fixture
def form_id(workspace, monkeypatch):
    monkeypatch.setattr(learning, "keep_up", lambda *_: None)
    monkeypatch.setattr(reading, "keep_up", lambda *_, **__: None)
    return papers.make_form(workspace).id


def upload(client, content, name="bill.txt", **options):
    return client.post(f"{BILLS}/documents", params={"name": name}, content=content, **options)


def test_one_call_proposes_the_whole_record_and_names_its_duplicate(client, workspace, form_id):
    for day in range(1, 9):
        typed = {"supplier": "Alder Tools", "date": f"2026-03-0{day}", "total": f"{day}7.50"}
        last = papers.post(workspace, form_id, bill(number=day, total=typed["total"], day=f"{day} March 2026"), **typed)
    learning.train_form(workspace, silent, form_id)

    def suggested(content):
        values = {"file": upload(client, content).json()["document"]}
        return client.post(f"{BILLS}/suggest", json={"values": values, "proposals": True, "similar": True}).json()

    reply = suggested(bill(number=99, total="1.234,50 €", day="20th day of May, 2026"))
    proposed = {step["field"]: step["preselected"] for step in reply["proposals"]}
    assert proposed == {"supplier": ["Alder Tools"], "date": ["2026-05-20"], "total": ["1234.50"]}
    assert reply["similar"] == []
    assert suggested(bill(number=8, total="87.50", day="8 March 2026"))["similar"] == [{"id": last, "likeness": "file"}]


def test_a_photo_is_stored_at_once_and_read_later(client, form_id):
    uploaded = upload(client, papers.picture_of(papers.pdf("Total 12.50")), "photo.png").json()
    assert (uploaded["reading"], uploaded["problem"]) == (True, None)
    assert client.post(f"{BILLS}/suggest", json={"values": {"file": uploaded["document"]}}).json()["reading"] == [
        "file"
    ]


def test_a_locked_file_is_kept_with_its_problem(client, form_id):
    uploaded = upload(client, papers.LOCKED, "a.pdf").json()
    assert "locked with a password" in uploaded["problem"]
    assert client.post(f"{BILLS}/records", json={"values": {"file": uploaded["document"]}}).status_code == 201


@pytest.mark.parametrize("route", ["suggest", "records"])
def test_a_request_cannot_name_a_path(client, form_id, tmp_path, route):
    (tmp_path / "secret.txt").write_text("Total 5.00")
    reply = client.post(f"{BILLS}/{route}", json={"values": {"file": str(tmp_path / "secret.txt")}})
    assert (reply.status_code, "Upload the file" in reply.json()["detail"]) == (422, True)


def test_a_document_may_be_larger_than_other_bodies_but_not_than_its_limit(client, form_id):
    assert upload(client, papers.DAMAGED + bytes(9_000_000), "a.pdf").status_code == 201
    too_long = {"content-length": str(formats.MAX_BYTES + 1)}
    assert upload(client, b"", "a.pdf", headers=too_long).status_code == 413


def test_the_original_is_only_ever_a_download(client, form_id):
    reference = upload(client, b"<script>alert(1)</script>").json()["document"]
    reply = client.get(f"/ui/documents/{reference[:32]}/file/page.html")
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''page.html.txt"
    assert (reply.headers["x-content-type-options"], reply.headers["cache-control"]) == ("nosniff", "no-store")


def test_a_document_needs_the_rights_of_its_record(client, workspace, form_id):
    reference = upload(client, papers.pdf("Total 12.50"), "a.pdf").json()["document"]
    bearer = {}
    for name, role in {"admin": Role.ADMIN, "clerk": Role.CLERK, "analyst": Role.ANALYST}.items():
        people.add(workspace, name, role, "a long enough password")
        bearer[name] = {"authorization": f"Bearer {people.issue_token(workspace, name, 'test')}"}
    statuses = [
        client.get(f"{BILLS}/documents/{reference}", headers=bearer.get(name)).status_code
        for name in ("nobody", "clerk", "analyst")
    ]
    assert statuses == [401, 403, 200]
    assert {
        client.get(f"/ui/documents/{reference[:32]}{part}").status_code for part in ("", "/pages/1", "/file/a.pdf")
    } == {401}
