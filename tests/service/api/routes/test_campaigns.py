import json

import pytest

from tests.support.api import client_of
from tests.support.campaign import launch
from tests.support.stack import Stack, settings_for

DRAFT = {
    "name": "Launch <b>",
    "topic": "acme",
    "from": "2025-01-13",
    "to": "2025-01-19",
    "rivals": ["globex"],
}
PATH = "/api/v1/campaigns/Launch <b>"


@pytest.fixture(scope="module")
def settings(redis_url):
    settings = settings_for(redis_url, {"acme": "acme", "globex": "globex"})
    Stack(settings).feed([json.dumps(post).encode() for post in launch()])
    return settings


@pytest.fixture
def client(settings):
    client = client_of(settings)
    assert client.post("/api/v1/campaigns", json=DRAFT).status_code == 201
    yield client
    for campaign in client.get("/api/v1/campaigns").json()["campaigns"]:
        client.delete(f"/api/v1/campaigns/{campaign['name']}")


def names(client, **query):
    return [each["name"] for each in client.get("/api/v1/campaigns", params=query).json()["campaigns"]]


def test_campaigns_are_listed_edited_renamed_and_deleted(client):
    saved = client.get(PATH).json()
    assert (saved["baseline_from"], saved["to"]) == ("2025-01-06T00:00:00Z", "2025-01-20T00:00:00Z")
    assert client.put(PATH, json=saved).json() == saved
    client.post("/api/v1/campaigns", json=DRAFT | {"name": "Other", "topic": "globex", "rivals": []})
    assert (names(client), names(client, topic="globex")) == (["Launch <b>", "Other"], ["Other"])
    assert client.put(PATH, json=DRAFT | {"name": "Other"}).status_code == 409
    assert client.put(PATH, json=DRAFT | {"name": "Spring"}).status_code == 200
    assert client.delete("/api/v1/campaigns/Other").status_code == 204
    assert names(client) == ["Spring"]
    assert {client.request(method, PATH, json=DRAFT).status_code for method in ("GET", "PUT", "DELETE")} == {
        404
    }


@pytest.mark.parametrize(
    ("change", "status", "detail"),
    [
        ({"name": "Launch <b>"}, 409, "already"),
        ({"name": "a/b"}, 422, "can't name a campaign"),
        ({"rivals": ["nobody"]}, 404, "no topic 'nobody'"),
        ({"rivals": ["acme"]}, 422, "its own rival"),
        ({"rivals": ["all"]}, 422, "has no rivals and is none"),
        ({"to": "2025-01-01"}, 422, "must be after"),
        ({"baseline_from": "2025-01-10", "baseline_to": "2025-01-15"}, 422, "overlap"),
        ({"tz": "Mars/Olympus"}, 422, "no time zone"),
    ],
)
def test_a_bad_campaign_is_refused_with_the_reason(client, change, status, detail):
    answer = client.post("/api/v1/campaigns", json=DRAFT | {"name": "New"} | change)
    assert (answer.status_code, names(client)) == (status, ["Launch <b>"])
    assert detail in answer.json()["detail"]


def test_a_comparison_gives_the_saved_result_without_saving(client):
    query = {"from": 1_736_726_400, "to": "2025-01-20T00:00:00Z", "rival": "globex"}
    unsaved = client.get("/api/v1/topics/acme/comparison", params=query).json()
    assert unsaved == client.get(f"{PATH}/result").json() | {"name": ""}
    assert (unsaved["net"]["verdict"], unsaved["from"]) == ("up", "2025-01-13T00:00:00Z")


def test_reports_download_as_html(client):
    campaign, topic = client.get(f"{PATH}/report"), client.get("/api/v1/topics/acme/report?tz=Asia/Tokyo")
    assert campaign.headers["content-disposition"] == "attachment; filename*=UTF-8''Launch%20%3Cb%3E.html"
    assert "<h1>Launch &lt;b&gt;</h1>" in campaign.text
    assert "acme had 980 posts" in topic.text
    assert "volume rose 50%" in client.get("/api/v1/topics/acme/comparison/report?from=2025-01-13&to=7d").text
