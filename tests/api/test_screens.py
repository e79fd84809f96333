import pytest


@pytest.fixture
def step(client):
    return client.post(f"/ui/drafts/{'c' * 32}?form=repairs", json={"answers": [], "show": 1}).json()["step"]


def test_each_value_comes_with_its_search_key(step):
    assert step["searchKeys"][step["values"].index("Motor")] == "motor"


def test_a_list_of_words_has_numbered_rows(step):
    assert step["numbered"] is True
