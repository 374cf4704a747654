"""A served deployment of a given size, with files for the commands that read one."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import msgspec
import numpy as np

from benchmarks.alert_speed import write_minutes
from benchmarks.rig import MOODWIRE, TESTED_CORE, on_cores
from benchmarks.workload import keyword_topics, plain_posts
from consumers.buckets import BUCKET_WIDTH, DAY, HOUR, MINUTE, QUARTER, Retention, floor_to
from consumers.files.options import FileOptions
from consumers.pipeline.shared_model import LoadedModel
from consumers.sources.files import WINDOW, FileSource
from consumers.store.clock import read_clock, trim
from consumers.store.connection import Store
from consumers.store.topics import change_topics
from consumers.topics.topic import Topic
from models.labels import SENTIMENTS
from models.model_file import dump_model, load_model
from service.alerting.incidents import Incident, new_incident
from service.alerting.ledger import Ledger, Outcome
from service.alerting.silences import add_silence
from service.alerting.watch import Watch
from service.campaigns.campaign import Campaign, add_campaign
from service.consuming import build_consumer
from service.local.child import Child
from service.local.redis import LocalRedis
from service.local.server import free_port
from service.retraining.labels import Label, add_labels
from service.retraining.promotion import push
from service.running import with_redis_url
from service.settings import Settings
from service.times import Span, moment

SHARES = np.array([0.25, 0.4, 0.3, 0.05, 0.02, 0.04, 0.03, 0])
TOPIC, CAMPAIGN = "topic0", "campaign0"  # the busiest, and the longest


class Size(NamedTuple):
    topics: int
    days: int
    posts: int  # real tweets, which give the examples and authors
    incidents: int
    campaigns: int  # and as many silences
    rivals: int
    labels: int
    dead_letters: int


SIZES = {
    "small": Size(2, 1, 2000, 10, 2, 1, 100, 10),
    "usual": Size(20, 30, 20_000, 1000, 20, 3, 5000, 100),
    "large": Size(200, 300, 200_000, 10_000, 200, 10, 50_000, 1000),
}


@dataclass(frozen=True)
class Deployment:
    size: Size
    end: int  # of the counts
    rules: dict[str, str]
    posts_file: Path
    counts_file: Path
    store: Store
    environment: dict[str, str]  # for a `moodwire` process
    url: str
    spare_model: str

    @property
    def period(self) -> Span:
        """The campaign's: the last third of the time."""
        return Span(self.end - self.size.days * DAY // 3, self.end)

    @property
    def rivals(self) -> tuple[str, ...]:
        return tuple(self.rules)[1 : 1 + self.size.rivals]


@contextmanager
def deployment(size: Size, tweets: list[str]) -> Iterator[Deployment]:
    with (
        TemporaryDirectory() as name,
        LocalRedis(name, extra_args=("--appendonly", "no")) as redis,
        Path(name, "serve.log").open("wb") as log,
    ):
        settings, port = with_redis_url(Settings(), redis.url), free_port()
        spare = LoadedModel.parse(dump_model(replace(load_model(), metadata={})), "the spare model")
        made = Deployment(
            size,
            floor_to(int(time.time()), MINUTE),
            {name: " OR ".join(words[:50]) for name, words in keyword_topics(tweets, size.topics).items()},
            Path(name, "posts.jsonl"),
            Path(name, "counts.csv"),
            Store(settings.redis),
            os.environ | {"MOODWIRE_REDIS__URL": redis.url},
            f"http://127.0.0.1:{port}",
            spare.version,
        )
        change_topics(made.store, lambda _: {n: Topic(n, rule, "user") for n, rule in made.rules.items()})
        _write_files(made, tweets)
        _count_posts(settings, made.posts_file)
        _add_counts(made.store, ["all", *made.rules], made.end, size.days)
        _add_incidents(made)
        _add_campaigns_and_silences(made)
        labelled = enumerate(tweets[: size.labels])
        add_labels(made.store, [Label(text, SENTIMENTS[n % 3], made.end - n) for n, text in labelled])
        push(made.store, spare)
        with on_cores(TESTED_CORE):
            server = Child([*MOODWIRE, "serve", "--port", str(port)], env=made.environment, output=log)
        with server, httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=120) as client:
            client.get(f"{made.url}/readyz").raise_for_status()
            yield made


def _write_files(made: Deployment, tweets: list[str]) -> None:
    size = made.size
    posts = list(plain_posts(tweets, size.posts, size.days * DAY))
    unreadable = b'{"id": 1}\n' * size.dead_letters
    encode = msgspec.json.Encoder().encode_lines
    made.posts_file.write_bytes(encode(posts[:100]) + unreadable + encode(posts[100:]))
    minutes = range(made.end - size.days * DAY, made.end, MINUTE)
    counts = np.random.default_rng(0).poisson([6, 12, 12], (len(minutes), 3)).tolist()
    rows = (f"{moment(at).isoformat()},{a},{b},{c}\n" for at, (a, b, c) in zip(minutes, counts, strict=True))
    made.counts_file.write_text("timestamp,negative,neutral,positive\n" + "".join(rows), encoding="utf-8")


def _count_posts(settings: Settings, path: Path) -> None:
    source = partial(FileSource, [path], FileOptions(), on_progress=lambda *_: None)
    consumer = build_consumer(settings, source)
    while not consumer.step() or consumer.metrics.lags[WINDOW] != 0:
        pass
    consumer.close()


def _add_counts(store: Store, names: Sequence[str], end: int, days: int) -> None:
    """Topics from 1,000 to 0.05 posts a minute."""
    rng, kept = np.random.default_rng(0), Retention()
    rates = np.geomspace(1000, 0.05, len(names))[:, None, None] * SHARES
    for age in range(days, 0, -1):
        # What will be trimmed is quicker to write as one minute in each quarter-hour or day.
        step = MINUTE if age <= kept.minute_days + 1 else QUARTER if age <= kept.quarter_days + 1 else DAY
        gap = step // MINUTE
        counts = np.zeros((len(names), 1 if step == DAY else DAY // MINUTE, BUCKET_WIDTH), np.int64)
        counts[:, ::gap] = rng.poisson(rates * gap, counts[:, ::gap].shape)
        counts[..., 4:] = np.minimum(counts[..., 4:], counts[..., :4])
        write_minutes(store, names, end - age * DAY, counts, end)
        trim(store, read_clock(store))


def _add_incidents(made: Deployment) -> None:
    """Spread over the topics and the days. A tenth of the topics have one firing."""
    names, size = list(made.rules), made.size

    def incident(topic: str, start: int) -> Incident:
        new = new_incident(topic, "sentiment", start)
        new.fired_at, new.observed, new.expected, new.posts = start + 5 * MINUTE, 0.6, 0.25, 200
        new.drivers, new.announced = ["delay", "refund", "lost bag", "#outage", "queue"], True
        return new

    ledger, outcome = Ledger(made.store), Outcome()
    for number in range(size.incidents):
        start = made.end - 2 * HOUR - number * (size.days * DAY - 2 * HOUR) // size.incidents
        outcome.resolved.append(past := incident(names[number % len(names)], start))
        past.resolved_at, past.ending = start + HOUR, "recovered"
    for name in names[::10]:
        ledger.watches[name] = Watch(name, open={"sentiment": incident(name, made.end - 20 * MINUTE)})
    ledger.commit(outcome)


def _add_campaigns_and_silences(made: Deployment) -> None:
    period, names = made.period, list(made.rules)
    baseline = Span(period.start - period.seconds, period.start)
    for number in range(made.size.campaigns):
        topic, rivals = names[number % len(names)], () if number else made.rivals
        add_campaign(made.store, Campaign(f"campaign{number}", topic, period, baseline, rivals))
        add_silence(made.store, topic, DAY, made.end, "volume", "A launch")
