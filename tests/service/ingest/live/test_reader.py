import random
import time
from contextlib import closing

import pytest
from pydantic import ValidationError

from consumers.formats.limits import MAX_RECORD_BYTES
from models.errors import MoodwireError
from service.ingest.live.backoff import wait_seconds
from service.ingest.live.bluesky import Jetstream
from service.ingest.live.feed import Disconnected, Fault, refusal
from service.ingest.live.metrics import LiveMetrics
from service.ingest.live.reader import Reader
from service.ingest.live.x import FilteredStream, split_lines
from service.ingest.settings import BlueskySettings, XSettings
from tests.support.live_servers import SECOND_VERSION, STALL, jetstream_server, micros, skeet, tweet, x_server
from tests.support.waiting import eventually

TOKEN = "s3cret-token"


@pytest.fixture
def waits(monkeypatch):
    """The waits that the reader chose, which it is spared."""
    chosen = []
    monkeypatch.setattr(
        "service.ingest.live.reader.wait_seconds", lambda *given: chosen.append(wait_seconds(*given)) or 0
    )
    return chosen


def bluesky(server, **settings):
    return Jetstream(BlueskySettings(url=server.url, **settings))


def x(server, **settings):
    return FilteredStream(XSettings(url=server.url, bearer_token=TOKEN, **settings))


def read(feed, count, cursor=0):
    metrics, batches = LiveMetrics(feed.name), []
    with closing(Reader(feed, cursor, metrics)) as reader:
        eventually(lambda: batches.append(reader.take(100)) or sum(len(b.records) for b in batches) >= count)
    return [record.decode() for batch in batches for record in batch.records], batches, metrics


def value_of(metrics, name, **labels):
    samples = (sample for family in metrics.collect() for sample in family.samples)
    return next(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


@pytest.mark.parametrize(
    ("version", "path", "filter_name"),
    [(1, "/subscribe", "wantedCollections"), (2, SECOND_VERSION, "collections")],
)
def test_jetstream_resumes_a_little_before_the_newest_time_seen(waits, version, path, filter_name):
    frames = [skeet(second, version=version) for second in (10, 14, 11, 12)]
    with jetstream_server(frames[:3], [*frames[3:], STALL], path=path) as server:
        records, batches, _ = read(bluesky(server), 4)
    assert records == frames
    assert [request["query"].get("cursor") for request in server.requests] == [None, str(micros(9))]
    assert server.requests[0]["query"][filter_name] == "app.bsky.feed.post"
    assert batches[-1].cursor == micros(14)
    assert not any(batch.gap for batch in batches)


def test_jetstream_outlasts_silence_refusals_errors_and_nonsense(waits):
    error = '{"$type":"error","error":"ConsumerTooSlow"}'
    with jetstream_server(503, 429, 429, [STALL], [error, STALL], ["{", skeet(1), STALL]) as server:
        records, _, metrics = read(bluesky(server, idle_seconds=1), 2)
    assert records == ["{", skeet(1)]
    assert waits[:5] == [5, 60, 120, 0.25, 0.25]
    assert value_of(metrics, "moodwire_live_disconnects_total", reason="rate_limit") == 2
    assert value_of(metrics, "moodwire_live_disconnects_total", reason="idle") >= 1
    assert value_of(metrics, "moodwire_live_received_total") == 2
    assert value_of(metrics, "moodwire_live_freshness_seconds") > 0


def test_a_cursor_older_than_the_replay_is_a_gap():
    with jetstream_server([skeet(1), STALL]) as server:
        _, batches, _ = read(bluesky(server), 1, cursor=int((time.time() - 40 * 3600) * 1e6))
    assert "40 hours ago" in next(batch.gap for batch in batches if batch.gap).reason


def test_a_full_buffer_stops_the_reading_and_loses_nothing():
    frames = [skeet(second, "word " * 200) for second in range(300)]
    metrics, records = LiveMetrics("bluesky"), []
    with (
        jetstream_server([*frames, STALL]) as server,
        closing(Reader(bluesky(server), 0, metrics, capacity=100_000)) as reader,
    ):
        eventually(lambda: value_of(metrics, "moodwire_live_buffered_bytes") >= 100_000)
        time.sleep(0.2)
        assert value_of(metrics, "moodwire_live_buffered_bytes") < 102_000
        eventually(lambda: records.extend(reader.take(50).records) or len(records) == 300)
    assert [record.decode() for record in records] == frames


def test_x_is_asked_for_whole_posts_and_backs_off_by_its_rules(waits):
    first = [tweet(1)[:9], tweet(1)[9:], "\r\n", tweet(2), tweet(3)[:20]]
    too_many = '{"title":"ConnectionException","connection_issue":"TooManyConnections"}\r\n'
    with x_server(first, 503, 401, 429, [too_many], [STALL], [tweet(4), STALL]) as server:
        records, batches, _ = read(x(server, idle_seconds=1), 3)
    assert records == [tweet(number).strip() for number in (1, 2, 4)]
    assert waits[:6] == [0.25, 5, 10, 60, 120, 0.25]
    assert "does not resend" in next(batch.gap for batch in batches if batch.gap).reason
    assert {request["path"] for request in server.requests} == {"/2/tweets/search/stream"}
    request = server.requests[-1]
    assert request["headers"]["Authorization"] == f"Bearer {TOKEN}"
    assert {"created_at", "lang", "note_tweet", "referenced_tweets"} <= set(
        request["query"]["tweet.fields"].split(",")
    )
    assert "backfill_minutes" not in request["query"]


def test_an_established_connection_is_retried_at_once(waits, monkeypatch):
    monkeypatch.setattr("service.ingest.live.reader.ESTABLISHED_SECONDS", 0)
    with x_server(503, [tweet(1)], 503, [tweet(2), STALL]) as server:
        read(x(server), 2)
    assert waits[:3] == [5, 0, 5]


def test_backfill_covers_a_short_absence():
    with x_server([tweet(1), STALL]) as server:
        _, batches, _ = read(x(server, backfill=True), 1, cursor=int((time.time() - 70) * 1e6))
    assert server.requests[0]["query"]["backfill_minutes"] == "2"
    assert not any(batch.gap for batch in batches)


def test_a_wrong_token_stops_with_a_message_that_does_not_hold_it():
    with x_server(401) as server, pytest.raises(MoodwireError, match="HTTP 401") as raised:
        read(x(server), 1)
    assert TOKEN not in str(raised.value)


def test_the_token_is_required_and_kept_private():
    with pytest.raises(MoodwireError, match="MOODWIRE_X__BEARER_TOKEN"):
        FilteredStream(XSettings())
    with pytest.raises(ValidationError, match="token alone") as raised:
        XSettings(bearer_token=f"Bearer {TOKEN}")
    assert TOKEN not in str(raised.value) + repr(XSettings(bearer_token=TOKEN))
    with pytest.raises(ValidationError, match="https"):
        XSettings(url="http://example.invalid/stream")


def test_waits_stop_growing_and_follow_the_services_own_word():
    assert [wait_seconds(Disconnected(fault, ""), 5000) for fault in Fault] == [16, 16, 320, 960]
    assert wait_seconds(refusal(429, {"retry-after": "300"}, b"", 1000), 1) == 300
    assert (
        wait_seconds(refusal(429, {"x-rate-limit-reset": "1500", "retry-after": "soon"}, b"", 1000), 1) == 500
    )


def test_lines_are_the_same_wherever_the_chunks_are_cut():
    chance = random.Random(1)
    lines = [b"x" * chance.randrange(30) for _ in range(200)]
    stream = b"".join(line + b"\r\n" for line in lines)
    for _ in range(50):
        cuts = sorted(chance.sample(range(len(stream)), 300))
        assert list(split_lines(stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == lines


def test_an_endless_line_is_not_kept():
    long, after = split_lines([b"x" * 100_000] * 50 + [b"\r\nnext\r\n"])
    assert MAX_RECORD_BYTES < len(long) < MAX_RECORD_BYTES + 10
    assert after == b"next"
