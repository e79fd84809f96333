import pytest

from taskorder.forms.code_list import Code, Edition
from taskorder.store import models as stored_models
from taskorder.store import schema
from taskorder.workspace import learning, lists
from tests.support.entering import CREW, REPAIRS, entered

FORM = "/api/v1/forms/repairs"


def test_a_program_walks_through_a_record_and_saves_it_once(client, workspace):
    assert client.get("/api/v1/forms").json()["forms"][0] == {"name": "repairs"}
    values = {"report": "valve leak", "crew": None}
    while field := (step := client.post(f"{FORM}/suggest", json={"values": values}).json())["field"]:
        assert step["suggestions"][0].keys() == {"value", "probability", "label"}
        values[field] = step["preselected"]
    first, again = (
        client.post(f"{FORM}/records", json={"values": values}, headers={"Idempotency-Key": "k"}) for _ in "12"
    )
    assert (first.status_code, first.json()) == (again.status_code, again.json()) == (201, {"id": 1901})
    assert [(row["system"], row["crew"]) for row in entered(workspace)] == [(["Valve"], None)]
    other = client.post(f"{FORM}/records", json={"values": {"report": "x"}}, headers={"Idempotency-Key": "k"})
    assert other.status_code == 409


def test_pages_of_records_cover_each_once(client):
    seen, after = [], 0
    while after is not None:
        page = client.get(f"{FORM}/records", params={"after": after, "limit": 200}).json()
        seen, after = seen + [record["id"] for record in page["records"]], page["next"]
    assert seen == list(range(1, 401))


def test_the_form_and_the_api_describe_themselves(client):
    assert sorted(client.get(FORM).json()["fields"][4]["values"]) == ["Blue", "Red"]
    assert "/forms/{form}/suggest" in client.get("/api/v1/openapi.json").json()["paths"]
    assert client.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
@pytest.mark.parametrize("action", ["suggest", "records"])
@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b'{"values": {"sistem": "Pump"}}', 422, 'Did you mean "system"'),
        (b'{"values": {"system": ["Pump", "Valve"]}}', 422, "takes one value"),
        (b'{"values": {"system": {"a": 1}}}', 422, "values.system"),
        (b'{"values": {"system": NaN}}', 422, "values.system"),
        (b'{"values": {"report": "\\ud800"}}', 422, "half of a character"),
        (b'{"system": "Pump"}', 422, "values: Field required"),
        (b"{", 422, "JSON"),
        (b'{"values": {"report": "caf\xe9"}}', 400, "parsing the body"),
    ],
)
def test_a_bad_request_gets_its_cause(client, workspace, action, body, status, message):
    reply = client.post(f"{FORM}/{action}", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, entered(workspace)) == (status, [])
    assert message in reply.json()["detail"]


@pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "values", [{"report": "x" * 1_200_000}, {"symptoms": list(map(str, range(120_000)))}], ids=["text", "values"]
)
def test_a_record_past_the_limits_of_a_file_is_refused(client, workspace, values):
    reply = client.post(f"{FORM}/records", json={"values": values})
    assert (reply.status_code, entered(workspace)) == (422, [])


def test_a_save_is_confirmed_though_the_model_is_damaged(client, workspace, monkeypatch):
    monkeypatch.setattr(learning, "start", lambda *_: None)
    with workspace.writing() as transaction:
        content = stored_models.content(transaction, 1, stored_models.FileRole.MODEL)
        transaction.execute(schema.model_files.update().values(content=content[:-4] + b"\x7f" + content[-3:]))
    assert client.post(f"{FORM}/records", json={"values": {"report": "pump"}}).status_code == 201


def test_a_line_break_in_a_forms_name_gets_an_error_in_json(client):
    reply = client.get("/api/v1/forms/a%0Ab/records")
    assert (reply.status_code, list(reply.json())) == (404, ["detail"])


def test_codes_come_with_their_labels(client, workspace):
    lists.load_edition(workspace, REPAIRS, [CREW], Edition("crews.csv", (Code("Red", "Day"), Code("Blue", "Night"))))
    form = "/api/v1/forms/repairs"
    client.post(f"{form}/records", json={"values": {"crew": "Blue"}})
    suggested = client.post(f"{form}/suggest", json={"values": {}, "field": "crew"}).json()["suggestions"]
    assert {each["label"] for each in suggested} == {"Day", "Night"}
    assert [each["label"] for each in client.get(form).json()["fields"][CREW]["codes"]] == ["Day", "Night"]
    assert client.get(f"{form}/records?entered=true").json()["records"][0]["labels"] == {"crew": ["Night"]}
