"""From producing a post to seeing it counted in Redis; and what an idle consumer costs."""

import time
from collections.abc import Iterator

import msgspec
import numpy as np

from benchmarks.bench import Bench, Row
from benchmarks.rig import MOODWIRE, cpu_seconds, megabytes
from benchmarks.stream import CLIENTS
from benchmarks.workload import plain_posts

SECONDS = {20_000: 10, 10: 15}
IDLE_SECONDS = 10
TICK_SECONDS = 0.004


def latency(bench: Bench) -> Iterator[Row]:
    rig, columns = bench.rig, []
    for client in CLIENTS:
        topic = rig.filled_topic([{"text": "warming up"}])
        with rig.running([*MOODWIRE, "consume"], rig.environment(topic, client, bench.topics)) as child:
            rig.wait_until(child, rig.counted)
            before = cpu_seconds(child)
            time.sleep(IDLE_SECONDS)
            busy = (cpu_seconds(child) - before) / IDLE_SECONDS
            idle = f"{busy:.1%} of a core, {megabytes(child, 'VmRSS'):.0f} MB"
            delays = [np.percentile(_delays(bench, topic, rate), [50, 99]) * 1000 for rate in SECONDS]
        columns.append([*(f"median {median:.0f} ms, p99 {worst:.0f} ms" for median, worst in delays), idle])
    names = [*(f"Produce to visible, {rate:,} posts/s" for rate in SECONDS), "Idle"]
    yield from zip(names, *columns, strict=True)


def _delays(bench: Bench, topic: str, rate: int) -> list[float]:
    """The nth post is taken as visible once n posts are; all go to one partition, so that is exact."""
    posts = plain_posts(bench.tweets, rate * SECONDS[rate])
    values = [msgspec.json.encode(post | {"id": f"{rate}-{post['id']}"}) for post in posts]
    producer, before = bench.rig.producer(linger_ms=5), bench.rig.counted()
    sent_at: list[float] = []
    delays: list[float] = []
    began = time.perf_counter()
    while len(delays) < len(values):
        now = time.perf_counter()
        for value in values[len(sent_at) : int((now - began) * rate)]:
            producer.produce(topic, value, partition=0)
            sent_at.append(now)
        producer.poll(0)
        visible = bench.rig.counted() - before
        now = time.perf_counter()
        delays += [now - sent for sent in sent_at[len(delays) : visible]]
        time.sleep(TICK_SECONDS)
    return delays
