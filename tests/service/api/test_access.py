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


def test_with_a_token_no_route_page_or_file_answers_without_it(redis_url):
    client = client_of(settings_for(redis_url, api={"token": "s3cret"}))
    routes = [(method, path) for path, methods in client.app.openapi()["paths"].items() for method in methods]
    files = ["/", "/docs", "/static/app.js", "/plotly/plotly.min.js", "/api/v1/overview?tick=1&format=csv"]
    asked = [*routes, *(("get", path) for path in files)]
    assert {path for method, path in asked if client.request(method, path).status_code != 401} == {
        "/healthz",
        "/readyz",
    }


def test_a_cookie_from_signing_in_holds_no_token_and_works_only_on_our_pages(redis_url):
    client = client_of(settings_for(redis_url, api={"token": "s3cret"}))
    assert client.post("/", data={"token": "wrong"}).status_code == 401
    answer = client.post("/?topic=all", data={"token": "s3cret"}, follow_redirects=False)
    assert answer.headers["location"] == "./?topic=all"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert "s3cret" not in answer.headers["set-cookie"]
    assert client.get("/api/v1/status").status_code == 200
    assert client.get("/api/v1/status", headers={"Origin": "http://127.0.0.1:9000"}).status_code == 403

    changed = client_of(settings_for(redis_url, api={"token": "another"}))
    changed.cookies = client.cookies
    assert changed.get("/api/v1/status").status_code == 401


def test_an_expired_cookie_is_refused(redis_url, monkeypatch):
    client = client_of(settings_for(redis_url, api={"token": "s3cret"}))
    monkeypatch.setattr("service.api.sessions.LIFETIME_SECONDS", -1)
    cookie = client.post("/", data={"token": "s3cret"}, follow_redirects=False).headers["set-cookie"]
    assert client.get("/api/v1/status", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_without_a_token_another_site_can_link_to_us_and_no_more(redis_url, headers, status):
    client = client_of(settings_for(redis_url))
    assert client.get("/api/v1/status", headers=headers).status_code == status
    added = client.post("/api/v1/topics", json={"name": "a", "rule": "a"}, headers=headers)
    assert added.status_code == (201 if status == 200 and "Sec-Fetch-Site" not in headers else 403)
