import pytest
from starlette.websockets import WebSocketDisconnect

DRAFT = f"/ui/drafts/{'a' * 32}"


def answering(field, answer):
    return {"answers": [{"token": "b" * 32, "field": field, "answer": answer}], "show": "next"}


def test_one_round_trip_stores_an_answer_and_suggests(client):
    reply = client.post(f"{DRAFT}?form=1", json=answering(0, "motor") | {"show": 1}).json()
    assert (reply["draft"]["answers"], reply["step"]["preselected"]) == ({"0": "motor"}, ["Motor"])


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        (f"{DRAFT}?form=99", {}, 404, "no form"),
        (f"{DRAFT}?form=1", answering(99, "x"), 404, "no field"),
        (f"{DRAFT}?form=1", answering(1, ["Pump", "Valve"]), 422, "takes one value"),
        (f"{DRAFT}?form=1", answering(0, "x" * 8_000_001), 413, "Shorten it"),
        (f"{DRAFT}/example?form=1", {}, 422, "no example"),
        (f"{DRAFT}/save?form=1", {"revision": 5}, 409, "another tab"),
    ],
    ids=range(6),
)
def test_a_bad_request_gets_its_cause(client, path, body, status, message):
    reply = client.post(path, json=body)
    assert (reply.status_code, message in reply.json()["detail"]) == (status, True)


@pytest.mark.parametrize("headers", [{"host": "other.example"}, {"origin": "http://other.example"}, {"origin": "null"}])
def test_other_sites_are_refused(client, headers):
    assert client.get("/ui/drafts?form=1", headers=headers).status_code == 403
    with (
        pytest.raises(WebSocketDisconnect) as refusal,
        client.websocket_connect("ws://127.0.0.1:8501/x", headers=headers),
    ):
        pass
    assert refusal.value.code == 1008


def test_our_own_page_is_let_in(client):
    assert client.get("/ui/drafts?form=1", headers={"origin": "http://127.0.0.1:8501"}).status_code == 200
