"""A consumer's Prometheus metrics. Series are made at each scrape, so those of a lost partition, a removed
topic or a replaced model are simply not there."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from consumers.buckets import POSTS, Sums
from consumers.pipeline.agreement import Agreement
from consumers.pipeline.counted import Counted
from consumers.pipeline.drift import RecentPosts, sample_of
from consumers.sources.source import Poll
from consumers.store.totals import Outcomes
from models.arrays import Integers
from models.labels import LABELS
from models.model import Model, Scores

STAGE_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 5)
DELAY_SECONDS = (0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)


class Tally(NamedTuple):
    """What the metrics need of a batch once it is committed."""

    outcomes: Outcomes
    record_times: Integers
    scores: Scores
    minutes: Sums
    sample: list[str]


def tally_of(counted: Counted) -> Tally:
    admitted, scores = counted.admitted, counted.scores
    sample = sample_of(admitted.posts.texts, scores.labels)
    return Tally(admitted.outcomes, admitted.record_times, scores, counted.minutes, sample)


class ConsumerMetrics(Collector):
    def __init__(self) -> None:
        self.turned_at = time.monotonic()  # when the loop last came round, for liveness
        self._plain: list[Any] = []
        self._records = self._add(Counter, "records", "Records, by what became of them", ["outcome"])
        self._stages = self._add(
            Histogram, "stage_seconds", "Time per batch", ["stage"], buckets=STAGE_SECONDS
        )
        self._refusals = self._add(
            Counter, "refused_commits", "Commits that made the consumer reload its state"
        )
        self._outages = self._add(Counter, "outages", "Failed attempts to reach Kafka or Redis")
        self._gaps = self._add(Counter, "gaps", "Places where Kafka no longer had what we needed")
        self._gap_records = self._add(
            Counter, "gap_records", "Records in those gaps, where the size is known"
        )
        self._disagreements = self._add(
            Counter, "disagreements", "Posts that Naive Bayes and MaxEnt label differently"
        )
        self._words = self._add(Counter, "words", "Words scored")
        self._unknown_words = self._add(Counter, "unknown_words", "Words that the model doesn't know")
        self._committed_at = self._add(
            Gauge, "last_commit_timestamp_seconds", "The last commit, even an empty one"
        )
        for outcome in Outcomes._fields:
            self._records.labels(outcome)
        self._delays = np.zeros(len(DELAY_SECONDS) + 1, np.int64)
        self._delay_sum = 0.0
        self._posts = list[str](), np.zeros((0, len(LABELS)), np.int64)
        self.lags: dict[str, int | None] = {}
        self._model: Model | None = None
        self._recent = RecentPosts()
        self._last_post_at = time.time()

    def stage(self, name: str) -> AbstractContextManager[object]:
        self.turned_at = time.monotonic()
        timer: AbstractContextManager[object] = self._stages.labels(name).time()
        return timer

    def refusal(self) -> None:
        self._refusals.inc()

    def outage(self) -> None:
        self.turned_at = time.monotonic()
        self._outages.inc()

    def committed(self, poll: Poll, tally: Tally | None, agreement: Agreement, now: float) -> None:
        self._committed_at.set(now)
        self.lags = poll.lags
        self._model = agreement.active.model
        self._follow_topics(agreement.topics.index.names)
        for gap in (chunk.gap for chunk in poll.chunks if chunk.gap):
            self._gaps.inc()
            self._gap_records.inc(gap.records or 0)
        if tally is None:
            return
        for outcome, count in tally.outcomes._asdict().items():
            self._records.labels(outcome).inc(count)
        if tally.outcomes.posts:
            self._last_post_at = now
        np.add.at(self._posts[1], tally.minutes.topics, tally.minutes.counts[:, POSTS])
        self._disagreements.inc(np.count_nonzero(tally.scores.disagreements))
        self._recent.add(tally.sample)
        self._words.inc(tally.scores.words)
        self._unknown_words.inc(tally.scores.unknown_words)
        delays = np.maximum(now - tally.record_times / 1000, 0)
        self._delays += np.bincount(np.searchsorted(DELAY_SECONDS, delays), minlength=len(self._delays))
        self._delay_sum += delays.sum()

    def collect(self) -> Iterator[Metric]:
        for metric in self._plain:
            yield from metric.collect()
        posts = CounterMetricFamily("moodwire_posts", "Posts counted", labels=["topic", "label"])
        names, counts = self._posts
        for name, row in zip(names, counts.tolist(), strict=True):
            for label, count in zip(LABELS, row, strict=True):
                posts.add_metric([name, label], count)
        yield posts
        lags = GaugeMetricFamily("moodwire_lag_records", "Records not yet counted", labels=["partition"])
        for partition, lag in self.lags.items():
            if lag is not None:
                lags.add_metric([partition], lag)
        yield lags
        model = GaugeMetricFamily("moodwire_model_info", "The model in use", labels=["version"])
        if self._model:
            model.add_metric([self._model.version], 1)
        yield model
        perplexity = self._recent.perplexity(self._model) if self._model else None
        yield GaugeMetricFamily("moodwire_perplexity", "Of a sample of recent posts, per word", perplexity)
        bounds = [*map(str, map(float, DELAY_SECONDS)), "+Inf"]
        buckets = list(zip(bounds, self._delays.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(
            "moodwire_delay_seconds", "From a record's time to its commit", buckets, self._delay_sum
        )
        freshness = time.time() - self._last_post_at
        yield GaugeMetricFamily(
            "moodwire_freshness_seconds", "Since a post was last counted, or the start", freshness
        )

    def _follow_topics(self, names: list[str]) -> None:
        if names is not self._posts[0]:
            before = dict(zip(*self._posts, strict=True))
            self._posts = names, np.array([before.get(name, [0] * len(LABELS)) for name in names], np.int64)

    def _add(self, kind: type, name: str, meaning: str, labels: Sequence[str] = (), **options: object) -> Any:
        self._plain.append(kind(f"moodwire_{name}", meaning, labels, registry=None, **options))
        return self._plain[-1]
