import time

import numpy as np
import pytest

from benchmarks.alert_speed import write_minutes
from consumers.buckets import DAY, HOUR, floor_to
from consumers.store.connection import Store
from consumers.store.models import activate_model
from consumers.store.topics import change_topics
from consumers.store.transaction import Transaction
from consumers.topics.topic import Topic
from tests.support.api import client_of
from tests.support.stack import NOON, settings_for

MINUTES = 15 * 1440


def every(gap, posts=(1, 0, 0), minutes=MINUTES):
    counts = np.zeros((minutes, 8), np.int64)
    counts[::-gap, :3] = posts
    return counts


def api_with(redis_url, end, topics):
    settings = settings_for(redis_url)
    store, counts = Store(settings.redis), np.array([*topics.values()])
    change_topics(store, lambda _: {name: Topic(name, name, "user") for name in topics})
    write_minutes(store, [*topics], end - 60 * counts.shape[1], counts, end)
    client = client_of(settings)

    def get(path, **query):
        return client.get(f"/api/v1/{path}", params=query).raise_for_status().json()

    get.store, get.client, get.end = store, client, end
    return get


@pytest.fixture(scope="module")
def get(redis_url):
    busy, late = every(1, (10, 10, 20)), every(1)
    busy[-60:, :3] = 60, 10, 10
    late[:-400] = 0
    topics = {"busy": busy, "quiet": every(5), "rare": every(20), "late": late}
    return api_with(redis_url, floor_to(int(time.time()), 60), topics)


def rows(get, **query):
    return {row["topic"]: row for row in get("overview", **query)["topics"]}


@pytest.mark.parametrize(
    ("topic", "range_name", "step"),
    [("busy", "1h", "minute"), ("quiet", "24h", "hour"), ("rare", "7d", "day")],
)
def test_the_default_range_and_step_follow_the_volume(get, topic, range_name, step):
    series = get(f"topics/{topic}/series", range="auto")
    assert (series["range"], series["step"], rows(get)[topic]["range"]) == (range_name, step, range_name)


def test_a_row_shows_the_change_against_the_period_before(get):
    busy = rows(get)["busy"]
    assert (busy["total"], sum(busy["sparkline"]["total"]), busy["net"]) == (4800, 4800, -0.625)
    assert busy["change"] == {"volume": 1, "net": -0.875, "clear": True}


@pytest.mark.parametrize("range_name", ["6h", "24h", "7d"])
def test_an_unfinished_period_is_not_taken_for_a_fall(get, range_name):
    change = rows(get, range=range_name, tz="Asia/Kolkata")["quiet"]["change"]
    assert change == {"volume": pytest.approx(0, abs=0.02), "net": 0, "clear": False}


def test_volume_is_not_compared_with_a_time_before_the_data_begins(get):
    assert rows(get, range="6h")["late"]["change"]["volume"] is None
    assert rows(get, range="30d")["busy"]["change"]["volume"] is None


@pytest.mark.parametrize("range_name", ["1h", "24h", "7d", "all"])
def test_the_overview_the_summary_and_the_series_agree_in_any_zone(get, range_name):
    query = {"range": range_name, "tz": "Asia/Kolkata"}
    total = sum(point["total"] for point in get("topics/busy/series", **query)["points"])
    assert rows(get, **query)["busy"]["total"] == get("topics/busy/summary", **query)["total"] == total


def test_a_series_marks_thin_buckets_the_first_post_and_model_swaps(get):
    for version, previous in ("one", None), ("two", "one"):
        transaction = Transaction(get.store)
        activate_model(transaction, version, previous, "promoted", get.end - HOUR)
        assert transaction.commit()
    series = get("topics/late/series", range="24h", step="minute")
    first = next(point for point in series["points"] if point["total"])
    assert (first["thin"], first["net_low"], first["time"]) == (True, -1, series["data_begins_at"])
    assert [swap["version"] for swap in series["model_swaps"]] == ["two"]
    assert not get("topics/busy/series", range="1h")["points"][0]["thin"]


def test_an_old_archive_opens_on_its_posts(redis_url):
    get = api_with(redis_url, NOON, {"acme": every(5, minutes=2 * DAY // 60)})
    assert (rows(get)["acme"]["total"], rows(get)["acme"]["to"]) == (288, "2026-01-01T12:00:00Z")


def test_a_named_range_with_dates_is_refused(get):
    assert get.client.get(f"/api/v1/topics/busy/series?range=1h&from={NOON}").status_code == 422


def test_before_any_post_the_overview_is_empty(redis_url):
    client = client_of(settings_for(redis_url))
    assert client.get("/api/v1/overview").json() == {"topics": []}
    assert client.get("/api/v1/topics/all/series?range=auto").json()["points"] == []
