import pytest

from tests.support.alerting import Scene
from tests.support.api import client_of
from tests.support.counts import HOUR, MONDAY


@pytest.fixture(scope="module")
def api(redis_url):
    """acme has had one incident, and is in another."""
    scene = Scene(redis_url).arrive(3 * HOUR).arrive(10, share=0.7).arrive(2 * HOUR).turn().live(5, share=0.7)
    return client_of(scene.settings)


def states(api, **query):
    return [alert["state"] for alert in api.get("/api/v1/alerts", params=query).json()["alerts"]]


def test_history_is_newest_first_and_can_be_narrowed(api):
    assert states(api, topic="acme") == ["firing", "resolved"]
    assert states(api, topic="acme", state="resolved") == ["resolved"]
    assert states(api, topic="acme", to=MONDAY + 4 * 3600) == ["resolved"]
    assert states(api, topic="acme", **{"from": MONDAY + 5 * 3600}) == ["firing"]
    assert len(states(api, limit=3)) == 3


def test_an_alert_is_found_by_its_id(api):
    alert = api.get("/api/v1/alerts?topic=acme").json()["alerts"][0]
    assert api.get(f"/api/v1/alerts/{alert['id']}").json() == alert
    assert alert["channels"] == ["pager"]
    assert api.get("/api/v1/alerts/nothing").status_code == 404


def test_channels_are_listed_without_their_addresses(api):
    reply = api.get("/api/v1/channels")
    assert [(channel["name"], channel["waiting"]) for channel in reply.json()["channels"]] == [("pager", 1)]
    assert "127.0.0.1" not in reply.text


def test_a_silence_is_added_shown_on_its_alerts_and_removed(api):
    silence = api.post("/api/v1/silences", json={"topic": "acme", "minutes": 30, "reason": "known"}).json()
    assert api.get("/api/v1/silences").json() == {"silences": [silence]}
    firing = api.get("/api/v1/alerts?state=firing").json()["alerts"]
    assert {alert["topic"]: alert["silenced"] for alert in firing} == {"acme": True, "all": False}
    assert [api.delete(f"/api/v1/silences/{silence['id']}").status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    "change",
    [
        {"topic": "acne"},
        {"minutes": 0},
        {"minutes": 1e30},
        {"starts_at": "2001-01-01"},
        {"reason": "x" * 501},
    ],
)
def test_a_senseless_silence_is_refused(api, change):
    assert api.post("/api/v1/silences", json={"topic": "acme", "minutes": 30} | change).status_code == 422


@pytest.mark.parametrize(
    "body",
    [
        '{"topic": "acme", "minutes": NaN}',
        r'{"topic": "\ud800"}',
        r'{"topic": "\ud800", "minutes": 5}',
        r'{"topic": "acme", "minutes": 5, "reason": "\ud800"}',
        r'{"topic": "acme", "minutes": 5, "\ud800": 1}',
    ],
)
def test_a_body_that_could_not_be_written_back_is_refused_with_its_cause(api, body):
    answer = api.post("/api/v1/silences", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, bool(answer.json()["detail"])) == (422, True)
