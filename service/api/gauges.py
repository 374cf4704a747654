"""Prometheus gauges of the whole deployment, read from Redis at each scrape.

The consumers' counters rise when a post is counted, so a backlog looks like a surge in them. These go by the
posts' own times, and are the same at every `serve`.
"""

import logging
import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from consumers.buckets import MINUTE, POSTS, floor_to
from consumers.status import Status, read_status
from consumers.store.connection import Store
from consumers.store.topics import read_topics
from consumers.timeline import summarise
from models.errors import MoodwireError
from models.labels import LABELS, UNRATED, net_sentiment
from service.settings import MetricsSettings

log = logging.getLogger(__name__)

OWNERS_FIRST = ("built-in", "settings", "user")


class StoreGauges(Collector):
    def __init__(self, store: Store, settings: MetricsSettings) -> None:
        self._store, self._settings = store, settings

    def collect(self) -> Iterator[Metric]:
        """Without Redis there is only `moodwire_redis_up`, rather than zeros or old values."""
        try:
            status = read_status(self._store, time.time())
            gauges = [*_health(status), *self._memory(), *self._sentiment(status)]
        except MoodwireError as error:
            log.warning("%s", error)
            gauges = []
        yield _gauge("redis_up", "1 if serve can read Redis", bool(gauges))
        yield from gauges

    def _memory(self) -> Iterator[Metric]:
        if facts := self._store.server_facts():
            yield _gauge("redis_memory_bytes", "Memory that Redis uses", facts["used_memory"])
            yield _gauge("redis_memory_limit_bytes", "Its maxmemory; 0 for none", facts.get("maxmemory", 0))

    def _sentiment(self, status: Status) -> Iterator[Metric]:
        # Not the busiest topics, which would come and go and leave ever more series in Prometheus.
        topics = sorted(
            read_topics(self._store).values(),
            key=lambda topic: (OWNERS_FIRST.index(topic.owner), topic.created_at),
        )
        names = [topic.name for topic in topics[: self._settings.max_topics]]
        yield _gauge("topics_omitted", "Topics past metrics.max_topics", len(topics) - len(names))
        if (newest := status.clock.newest) is None:
            return
        start = floor_to(newest, MINUTE) - self._settings.window_minutes * MINUTE
        summary = summarise(self._store, names, start, newest + 1)
        yield _gauge("newest_post_timestamp_seconds", "The newest post's own time", newest)
        yield _gauge("recent_window_seconds", "How long the recent window is", newest + 1 - summary.start)
        posts = GaugeMetricFamily(
            "moodwire_recent_posts", "Posts written in the recent window", labels=["topic", "label"]
        )
        net = GaugeMetricFamily(
            "moodwire_recent_net", "Net sentiment of those, from -1 to 1", labels=["topic"]
        )
        for name, counts in zip(names, summary.counts[:, POSTS].tolist(), strict=True):
            for label, count in zip(LABELS, counts, strict=True):
                posts.add_metric([name, label], count)
            if (value := net_sentiment(*counts[:UNRATED])) is not None:
                net.add_metric([name], value)
        yield from (posts, net)


def _health(status: Status) -> Iterator[Metric]:
    lags = status.lags.values()
    yield _gauge("consumers", "Consumers that have reported lately", len(status.consumers))
    yield _gauge("backlog_records", "Records not yet counted, where known", sum(lag or 0 for lag in lags))
    yield _gauge("unread_partitions", "Partitions that no consumer reads", sum(lag is None for lag in lags))
    yield _gauge("source_problems", "Problems that consumers report", len(status.problems))
    # Most gaps are found as a consumer starts, before Prometheus has seen its counter at zero.
    last_gap_at = status.gaps[0].noticed_at if status.gaps else 0
    yield _gauge("last_gap_timestamp_seconds", "When the last gap was noticed; 0 for never", last_gap_at)
    lost = sum(gap.records or 0 for gap in status.gaps)
    yield _gauge("lost_records", "Records in the gaps that the status lists, where known", lost)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"moodwire_{name}", meaning, value)
