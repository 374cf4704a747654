import pytest

from models.errors import MoodwireError
from service.api.server import ApiServer
from service.local.server import free_port
from tests.support.api import client_of
from tests.support.stack import settings_for


def test_another_address_than_loopback_needs_a_token(redis_url):
    with pytest.raises(MoodwireError, match="MOODWIRE_API__TOKEN"):
        ApiServer(settings_for(redis_url, api={"host": "0.0.0.0", "port": 0}))


def test_with_a_token_only_the_probes_answer_without_it(redis_url):
    client = client_of(settings_for(redis_url, api={"token": "s3cret"}))
    for path in ("/api/v1/status", "/metrics", "/openapi.json"):
        assert client.get(path).status_code == 401
        assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get(path, headers={"Authorization": "Bearer s3cret"}).status_code == 200
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_without_redis_the_api_is_alive_but_not_ready_and_still_scores():
    client = client_of(settings_for(f"redis://127.0.0.1:{free_port()}"))
    assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/api/v1/status")] == [
        200,
        503,
        503,
    ]
    assert client.post("/api/v1/score", json={"text": "wonderful"}).json()["label"] == "positive"
