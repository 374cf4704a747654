"""How long the alerter's turn takes, Redis included, when a new minute is complete for every topic."""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import SecretStr

from consumers.buckets import BUCKET_WIDTH, HOUR, MINUTE, STORED_STEPS, Retention, Sums, floor_to
from consumers.store.clock import read_clock, write_clock
from consumers.store.connection import Store
from consumers.store.counts import add_counts
from consumers.store.heartbeats import Heartbeat, write_heartbeat
from consumers.store.settings import RedisSettings
from consumers.store.topics import change_topics
from consumers.store.totals import Outcomes, add_outcomes
from consumers.store.transaction import Transaction
from consumers.topics.topic import Topic
from models.arrays import Integers
from service.alerting.alerter import Alerter
from service.alerting.ledger import Ledger
from service.alerting.settings import AlertSettings, Rule
from service.local.redis import LocalRedis

TURNS = 20


def write_minutes(store: Store, names: Sequence[str], start: int, counts: Integers, now: float) -> None:
    """Stores [topics, minutes, BUCKET_WIDTH] as a consumer would have."""
    times = start + MINUTE * np.arange(counts.shape[1])
    transaction = Transaction(store)
    for step in STORED_STEPS:
        starts, firsts = np.unique(times - times % step, return_index=True)
        sums = np.add.reduceat(counts, firsts, axis=1)
        topics, buckets = np.nonzero(sums.any(axis=2))
        add_counts(transaction, names, {step: Sums(topics, starts[buckets], sums[topics, buckets])})
    newest = min(int(times[-1]) + MINUTE - 1, int(now))
    write_clock(
        transaction, read_clock(store).advanced(np.array([start, newest]), np.ones(2, np.bool_), Retention())
    )
    add_outcomes(transaction, Outcomes(posts=int(counts[0].sum())), now)
    transaction.commit()


def write_lag(store: Store, now: float, lag: int = 0, partition: str = "0") -> None:
    transaction = Transaction(store)
    write_heartbeat(transaction, "consumer", Heartbeat(now, "model", {partition: lag}, [partition]))
    transaction.commit()


def speed_table(topic_count: int) -> None:
    rng = np.random.default_rng(0)
    names = ["all", *(f"topic-{number}" for number in range(topic_count - 1))]
    means = np.array([6, 12, 12, 1, 0, 0, 0, 0])
    start = floor_to(int(time.time()), HOUR)
    print(f"\nSeconds for a turn over {topic_count:,} topics, median and slowest of {TURNS}:\n")
    print("| Threshold rules | Median | Slowest | Median CPU of the alerter |\n| --- | --- | --- | --- |")
    with TemporaryDirectory() as folder, LocalRedis(Path(folder)) as redis:
        store = Store(RedisSettings(url=SecretStr(redis.url)))
        change_topics(store, lambda _: {name: Topic(name, name, "user") for name in names})
        history = rng.poisson(means, (topic_count, 45, BUCKET_WIDTH))
        write_minutes(store, names, start - 45 * MINUTE, history, start)
        for rule_count in 0, 1, 10:
            rules = {f"low{number}": Rule(net_below=-0.5) for number in range(rule_count)}
            alerter, seconds = Alerter(store, AlertSettings(rules=rules)), []
            for _ in range(TURNS + 1):
                write_minutes(store, names, start, rng.poisson(means, history[:, :1].shape), start + MINUTE)
                start += MINUTE
                write_lag(store, start + 15)
                began = time.perf_counter(), time.process_time()
                alerter.turn(start + 15)
                seconds.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            if {watch.through for watch in Ledger(store).watches.values()} != {start}:
                raise SystemExit("The alerter did not read every topic.")
            wall, cpu = np.array(seconds[1:]).T
            print(f"| {rule_count} | {np.median(wall):.2f} | {wall.max():.2f} | {np.median(cpu):.2f} |")
