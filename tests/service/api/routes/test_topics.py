import json

import pytest
from typer.testing import CliRunner

from service.cli.app import app
from tests.support.api import client_of
from tests.support.stack import ANGRY, NOON, Stack, environment_of, post, settings_for


@pytest.fixture
def stack(redis_url):
    return Stack(settings_for(redis_url, {"fixed": "fixed"})).feed()


@pytest.fixture
def client(stack):
    client = client_of(stack.settings)
    client.base_url = client.base_url.join("/api/v1/")
    return client


def test_a_topic_is_added_counted_edited_and_removed_with_all_its_data(stack, client):
    assert client.post("topics", json={"name": "Acme & Co", "rule": "acme"}).status_code == 201
    stack.feed([post("acme fixed", author="a"), post("globex")])
    assert client.put("topics/Acme & Co", json={"rule": "globex"}).json()["needs_backfill"]
    stack.feed([post("globex")])
    assert client.get("topics/Acme & Co/summary").json()["total"] == 2
    assert client.delete("topics/Acme & Co").status_code == 204
    assert client.get("topics/Acme & Co").status_code == 404
    with stack.store.redis() as redis:
        assert redis.keys(stack.store.key("*Acme*")) == []
    assert client.get("topics/fixed/summary").json()["total"] == 1


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("PUT", "topics/fixed", {"rule": "a"}, 409, "settings file"),
        ("DELETE", "topics/all", None, 409, "built in"),
        ("POST", "topics", {"name": "fixed", "rule": "a"}, 409, "already"),
        ("PUT", "topics/nobody", {"rule": "a"}, 404, "no topic"),
        ("POST", "topics", {"name": "a/b", "rule": "a"}, 422, "slash"),
        ("POST", "topics", {"name": "a", "rule": "a AND b"}, 422, '"position":2'),
        ("POST", "rules/preview", {"rule": "a (b"}, 422, '"position":2'),
    ],
)
def test_a_change_that_cannot_be_made_says_why(client, method, path, body, status, cause):
    response = client.request(method, path, json=body)
    assert response.status_code == status
    assert cause in response.text


def test_the_preview_offers_handles_and_hashtags_that_nearly_match(stack, client):
    texts = (
        ["@SouthwestAir late"] * 5 + ["#flysouthwest"] * 2 + ["southwest is ok", "#southwest spam", "@united"]
    )
    stack.feed([post(text) for text in texts])
    found = client.post("rules/preview", json={"rule": "southwest -spam"}).json()
    assert (found["searched"], found["matched"], found["posts"][0]["text"]) == (10, 1, "southwest is ok")
    assert found["suggestions"] == [
        {"term": "@southwestair", "posts": 5},
        {"term": "#flysouthwest", "posts": 2},
    ]


def test_examples_drivers_and_authors_explain_a_range(stack, client):
    usual = [post(f"{ANGRY} {number}", at=NOON - 600, author="a") for number in range(60)]
    stack.feed(usual + [post(f"RT @b: checkout {ANGRY}", author=f"user{number}") for number in range(40)])
    span = {"from": NOON, "to": NOON + 60}
    [driver] = client.get("topics/all/drivers", params=span).json()["negative"]
    assert (driver["term"], driver["posts"]) == ("checkout", 40)
    [example] = client.get("topics/all/examples", params={"order": "typical", "term": "Checkout"}).json()[
        "posts"
    ]
    assert (example["repeats"], example["repost"], example["label"]) == (40, True, "negative")
    authors = client.get("topics/all/authors", params=span).json()
    assert (authors["authors"], authors["repost_share"]) == (pytest.approx(40, abs=1), 1)


def test_the_command_line_edits_topics_and_lists_dead_letters(stack):
    def run(*arguments):
        result = CliRunner().invoke(
            app, arguments, env=environment_of(stack.settings), catch_exceptions=False
        )
        return [json.loads(line) for line in result.stdout.splitlines()]

    run("topics", "add", "burger", "burger", "--neutral-word", "Killer Burger")
    [edited] = run("topics", "edit", "burger", "burger*")
    assert (edited["rule"], edited["neutral_words"]) == ("burger*", ["Killer Burger"])
    assert [topic["name"] for topic in run("topics", "list")] == ["all", "burger", "fixed"]
    run("topics", "remove", "burger")
    assert len(run("topics", "list")) == 2
    stack.feed([b'{"text": 5'])
    assert [(letter["position"], letter["record"]) for letter in run("dead-letters")] == [
        ("row 0", '{"text": 5')
    ]
