import csv
import io

import pytest

from tests.support.api import client_of
from tests.support.stack import ANGRY, Stack, post, settings_for

TEXTS = [f"=1+1 {ANGRY}", '<b>bold</b>, "quoted"\nand broken 😡']


@pytest.fixture(scope="module")
def client(redis_url):
    stack = Stack(settings_for(redis_url, {"@acme": "terrible"})).feed([*map(post, TEXTS), b'{"=a": 1}'])
    return client_of(stack.settings)


def rows(client, path, **query):
    answer = client.get(f"/api/v1/{path}", params={"format": "csv", **query}).raise_for_status()
    assert answer.headers["content-type"].startswith("text/csv")
    assert answer.content.startswith("\ufeff".encode())
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))


def test_a_post_stays_text_and_never_becomes_a_formula(client):
    assert {row["text"] for row in rows(client, "topics/all/examples")} == {f"'{TEXTS[0]}", TEXTS[1]}


def test_nested_figures_get_columns_and_negative_numbers_stay_numbers(client):
    row = rows(client, "overview")[1]
    assert (row["topic"], row["net"], row["change.net"], row["sparkline.total"]) == (
        "'@acme",
        "-1.0",
        "",
        "[1]",
    )


def test_an_answer_without_a_list_is_one_row(client):
    assert [row["total"] for row in rows(client, "topics/all/summary")] == ["2"]


def test_dead_letters_are_listed_with_position_reason_and_record(client):
    [letter] = rows(client, "dead-letters")
    assert letter["record"] == '{"=a": 1}'
    assert "row 2" in letter["position"]
    assert "keys found" in letter["reason"]


def test_tables_are_chosen_by_key(client):
    assert [row["table"] for row in rows(client, "topics/all/series", table="points,model_swaps")] == [
        "points"
    ]
    refused = client.get("/api/v1/topics/all/series?format=csv&table=nothing")
    assert (refused.status_code, "points" in refused.json()["detail"]) == (422, True)


def test_an_error_stays_json(client):
    assert "no topic" in client.get("/api/v1/topics/nobody/series?format=csv").json()["detail"]
