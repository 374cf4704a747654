import pytest

from tests.support.api import client_of
from tests.support.stack import ANGRY, HAPPY, settings_for


@pytest.fixture(scope="module")
def client(redis_url):
    return client_of(settings_for(redis_url))


def test_one_post_gets_one_result(client):
    result = client.post("/api/v1/score", json={"id": 7, "text": HAPPY}).json()
    assert (result["id"], result["text"], result["label"]) == ("7", HAPPY, "positive")
    assert sum(result["probabilities"].values()) == pytest.approx(1, abs=0.001)


def test_an_explanation_shows_the_negation_and_its_parts_add_up(client):
    explanation = client.post("/api/v1/score?explain=true", json={"text": "not good"}).json()["explanation"]
    assert [token["negated"] for token in explanation["tokens"]] == [False, True]
    for account in (explanation["nb"], explanation["maxent"]):
        assert sum(part["score"] for part in account["parts"]) == pytest.approx(account["score"], abs=0.001)


@pytest.mark.parametrize("wrap", [list, lambda posts: {"texts": posts}, lambda posts: {"posts": posts}])
def test_many_posts_get_results_in_order(client, wrap):
    posts = [ANGRY, {"text": HAPPY}, {"text": HAPPY, "lang": "de"}]
    results = client.post("/api/v1/score", json=wrap(posts)).json()["results"]
    assert [result["label"] for result in results] == ["negative", "positive", "unrated"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": ', 422, "JSON"),
        (b'{"texts": ["fine", {"txet": "a"}]}', 422, "Post 2"),
        (b"[" + b'"a",' * 10_000 + b'"a"]', 422, "10,000"),
        (b'{"text": "%s"}' % (b"a" * 100_001), 422, "100,000"),
        (b"[" * 100_000, 422, ""),
        (b" " * 10_000_001, 413, "bytes"),
    ],
    ids=["cut", "no text", "too many", "too long", "too deep", "too large"],
)
def test_a_bad_body_is_refused_with_its_cause(client, body, status, cause):
    response = client.post("/api/v1/score", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_topic_s_neutral_words_weigh_nothing_in_its_explanation(client):
    client.post("/api/v1/topics", json={"name": "bar", "rule": "burger", "neutral_words": ["Awful Burger"]})

    def read(**query):
        post = {"text": "lunch at Awful Burger"}
        result = client.post("/api/v1/score", params={"explain": True, **query}, json=post).json()
        return result["label"], "awful" in {part["feature"] for part in result["explanation"]["nb"]["parts"]}

    assert (read(), read(topic="bar")) == (("negative", True), ("neutral", False))
    assert client.post("/api/v1/score?topic=nope", json={"text": "hi"}).status_code == 404


@pytest.mark.parametrize(
    "text", [HAPPY, "", " ", "RT @a: fine &amp; good", "das ist nicht gut, aber egal", "\0"]
)
def test_bare_texts_get_what_the_decoder_would_give(client, text):
    def answer(body):
        return client.post("/api/v1/score", json=body).json()

    assert answer({"text": text}) == answer({"text": text, "id": None})
    assert answer({"texts": [text]}) == answer([text]) == {"results": [answer({"text": text})]}
