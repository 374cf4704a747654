import json

import httpx2
import pytest
import redis

from tests.support.api import client_of
from tests.support.stack import ANGRY, HAPPY, NOON, PLAIN, Stack, post, settings_for

TEXTS = [f"acme {ANGRY}", f"RT @a: acme {ANGRY}", f"acme {HAPPY}", PLAIN, "acme 今日は電車で会社に行きます"]


@pytest.fixture
def stack(redis_url):
    posts = [post(text, number, NOON + 1500 * number) for number, text in enumerate(TEXTS)]
    return Stack(settings_for(redis_url, {"Acme Air": "acme"})).feed([*posts, posts[0], b"{", None])


@pytest.fixture
def get(stack):
    client = client_of(stack.settings)
    return lambda path, **query: client.get(f"/api/v1/{path}", params=query).raise_for_status().json()


def test_status_accounts_for_every_record(get):
    status = get("status")
    names = ["records", "posts", "duplicates", "skipped", "dead_letters", "caught_up", "generated"]
    assert [status[name] for name in names] == [8, 5, 1, 1, 1, True, False]
    assert status["model_version"]


def test_topics_are_listed_with_their_rules(get):
    listed = [(topic["name"], topic["rule"], topic["read_only"]) for topic in get("topics")["topics"]]
    assert listed == [("all", "", True), ("Acme Air", "acme", True)]


def test_summary_covers_all_time_and_leaves_unrated_posts_out_of_net(get):
    summary = get("topics/Acme Air/summary")
    names = ["negative", "neutral", "positive", "unrated", "total", "net", "reposts"]
    assert [summary[name] for name in names] == [2, 0, 1, 1, 4, pytest.approx(-1 / 3), 1]


def test_a_range_includes_its_start_and_not_its_end(get):
    summary = get("topics/all/summary", **{"from": "2026-01-01T13:25:00+01:00", "to": NOON + 3000})
    assert (summary["total"], summary["from"], summary["to"]) == (
        1,
        "2026-01-01T12:25:00Z",
        "2026-01-01T12:50:00Z",
    )


@pytest.mark.parametrize("start", ["2026-01-01T13:25:00+01:00", "2026-01-01T13:25:00.000+0100"])
def test_an_unescaped_plus_and_an_empty_bound_mean_what_they_seem_to(stack, start):
    summary = client_of(stack.settings).get(f"/api/v1/topics/all/summary?from={start}&to=").json()
    assert (summary["total"], summary["from"]) == (4, "2026-01-01T12:25:00Z")


@pytest.mark.parametrize(
    ("end", "total"),
    [(NOON + 3000, 2), (1000 * (NOON + 3000), 2), (20260102, 5), *((10**n - 1, 5) for n in (10, 11, 13, 30))],
)
def test_a_number_is_seconds_milliseconds_or_a_date_by_its_size(get, end, total):
    assert get("topics/all/summary", to=end)["total"] == total


@pytest.mark.parametrize("part", ["examples", "examples?order=typical", "drivers", "authors"])
def test_an_end_far_in_the_future_leaves_nothing_out(stack, part):
    client, url = client_of(stack.settings), httpx2.URL(f"/api/v1/topics/all/{part}")
    far, endless = (client.get(each) for each in (url.copy_add_param("to", 99999999999), url))
    assert far.raise_for_status().json() | {"to": None} == endless.json() | {"to": None}


def test_a_report_with_an_end_far_in_the_future_has_every_post(stack):
    assert "all had 5 posts" in client_of(stack.settings).get("/api/v1/topics/all/report?to=99999999999").text


def test_series_is_zero_filled_with_no_net_where_nothing_was_rated(get):
    series = get("topics/all/series", step="hour", **{"from": "2026-01-01T11:00", "to": "2026-01-01T14:00"})
    points = [(point["time"][11:], point["total"], point["net"]) for point in series["points"]]
    assert points == [("11:00:00Z", 0, None), ("12:00:00Z", 3, pytest.approx(-1 / 3)), ("13:00:00Z", 2, 0)]


def test_an_empty_store_answers_with_nothing(redis_url):
    client = client_of(settings_for(redis_url))
    assert client.get("/api/v1/topics/all/series").json()["points"] == []
    assert client.get("/api/v1/topics/all/summary").json()["net"] is None
    assert client.get("/api/v1/status").json()["caught_up"] is False


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("topics/nobody/summary", 404, "no topic"),
        ("topics/all/series?step=week", 422, "minute"),
        ("topics/all/series?from=yesterday", 422, "from"),
        ("topics/all/summary?to=20261301", 422, "month"),
        ("topics/all/series?tz=../etc", 422, "time zone"),
        ("topics/all/summary?from=2026-02-01&to=2026-01-01", 422, "before it begins"),
        ("topics/all/series?from=0001-01-01&to=9999-01-01", 422, "points"),
        ("topics/all/series?to=99999999999", 422, "points"),
        ("topics/all/comparison?from=2026-01-01&to=99999999999", 422, "years 1970 and 2200"),
    ],
)
def test_a_bad_request_names_its_cause(stack, path, status, cause):
    response = client_of(stack.settings).get(f"/api/v1/{path}")
    assert response.status_code == status
    assert cause in response.text


@pytest.mark.parametrize(("step", "seconds"), [("minute", 60), ("quarter", 900), ("day", 86_400)])
def test_a_plain_redis_client_reproduces_the_series_and_sees_updates(stack, get, redis_url, step, seconds):
    client = redis.Redis.from_url(redis_url, decode_responses=True, protocol=2)
    prefix = "{" + stack.settings.redis.prefix + "}:v1:"
    last_seen = client.xrevrange(prefix + "updates", count=1)[0][0]
    stack.feed([post(f"acme {HAPPY}", at=NOON + 70)])

    [(_, [(_, update)])] = client.xread({prefix + "updates": last_seen}, block=1000)
    change = {"start": NOON + 60, "end": NOON + 120, "negative": 0, "neutral": 0, "positive": 1, "unrated": 0}
    assert json.loads(update["topics"]) == {"all": change, "Acme Air": change}

    oldest, newest = (int(client.zscore(prefix + "clock", mark)) for mark in ("oldest", "newest"))
    buckets = [
        json.loads(client.hget(f"{prefix}counts:{step}:{t - t % (96 * seconds)}:Acme Air", t) or "[0,0,0,0]")[
            :4
        ]
        for t in range(oldest - oldest % seconds, newest + 1, seconds)
    ]
    points = get("topics/Acme Air/series", step=step)["points"]
    assert buckets == [
        [point[label] for label in ("negative", "neutral", "positive", "unrated")] for point in points
    ]
    assert sum(map(sum, buckets)) == 5
