from contextlib import closing, contextmanager
from functools import partial
from threading import Event

import pytest

from consumers.outage import Outage
from consumers.store.connection import Store
from consumers.store.positions import read_gaps
from consumers.store.transaction import Transaction
from service.consuming import build_consumer
from service.ingest.live.feeds import open_feed
from service.ingest.live.metrics import LiveMetrics
from service.ingest.live.source import LiveSource
from tests.support.live_servers import STALL, jetstream_server, micros, skeet, tweet, x_server
from tests.support.stack import empty, outcomes, settings_for, step_until
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def short_polls(monkeypatch):
    monkeypatch.setattr("service.ingest.live.reader.IDLE_POLL_SECONDS", 0.1)


@contextmanager
def consuming(name, settings):
    with closing(
        build_consumer(settings, partial(LiveSource, open_feed(name, settings), LiveMetrics(name)))
    ) as consumer:
        yield consumer


def count_to(records, consumer, store):
    step_until(consumer, lambda: outcomes(store).records >= records, steps=300)
    return outcomes(store)


def test_resent_and_unordered_posts_count_once_across_drops_and_restarts(redis_url):
    frames = [skeet(second) for second in (10, 14, 11, 12)]
    with jetstream_server(frames[:2], [*frames, STALL], [*frames, skeet(20), STALL]) as server:
        # The first batch may have to compile the kernels, which must not pass for a silent connection.
        settings = settings_for(redis_url, bluesky={"url": server.url, "idle_seconds": 600})
        store = Store(settings.redis)
        with consuming("bluesky", settings) as consumer:
            assert count_to(6, consumer, store) == (4, 2, 0, 0)
        with consuming("bluesky", settings) as consumer:
            assert count_to(11, consumer, store) == (5, 6, 0, 0)
    assert server.requests[2]["query"]["cursor"] == str(micros(9))


def test_an_emptied_redis_makes_bluesky_replay(redis_url):
    script = [skeet(10), skeet(11), STALL]
    with jetstream_server(script, script) as server:
        settings = settings_for(redis_url, bluesky={"url": server.url})
        store = Store(settings.redis)
        with consuming("bluesky", settings) as consumer:
            count_to(2, consumer, store)
            empty(store)
            assert count_to(2, consumer, store) == (2, 0, 0, 0)
    assert int(server.requests[1]["query"]["cursor"]) <= micros(10)


@pytest.mark.parametrize("applied", [False, True], ids=["commit lost", "reply lost"])
def test_x_posts_count_once_when_a_commit_fails(redis_url, monkeypatch, applied):
    started, commit = Event(), Transaction.commit

    def fail(transaction):
        if applied:
            commit(transaction)
        raise Outage("dropped")

    with x_server([started, tweet(1), STALL]) as server:
        settings = settings_for(redis_url, x={"url": server.url, "bearer_token": "token"})
        store, metrics = Store(settings.redis), LiveMetrics("x")
        make_source = partial(LiveSource, open_feed("x", settings), metrics)
        with closing(build_consumer(settings, make_source)) as consumer:
            consumer.step()
            started.set()
            eventually(lambda: metrics.received._value.get())
            with monkeypatch.context() as patch, pytest.raises(Outage):
                patch.setattr(Transaction, "commit", fail)
                consumer.step()
            assert consumer.step()
            assert outcomes(store) == (1, 0, 0, 0)
            assert read_gaps(store) == []

            empty(store)
            step_until(consumer, lambda: read_gaps(store), steps=10)
    assert len(server.requests) == 1
