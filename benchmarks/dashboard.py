"""How fast the pages' requests answer with 200 topics and 30 days, and what open dashboards cost Redis."""

import argparse
import asyncio
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from pydantic import SecretStr

from benchmarks.alert_speed import write_minutes
from consumers.buckets import BUCKET_WIDTH, DAY, MINUTE, QUARTER, Retention, Sums, floor_to
from consumers.store.clock import read_clock, trim
from consumers.store.connection import Store
from consumers.store.settings import RedisSettings
from consumers.store.topics import change_topics
from consumers.store.transaction import Transaction
from consumers.store.updates import publish_update
from consumers.topics.topic import Topic
from service.local.child import Child
from service.local.redis import LocalRedis
from service.local.server import free_port

DAYS = 30
SHARES = np.array([0.25, 0.4, 0.3, 0.05, 0, 0, 0, 0])
ZONE = "Asia/Kolkata"  # its days are made from quarter-hours, which is the costly case
COMMIT_SECONDS = 0.1


def fill(store: Store, names: Sequence[str], end: int) -> None:
    """Topics from 0.05 to 1,000 posts a minute."""
    rng = np.random.default_rng(0)
    rates = np.geomspace(1000, 0.05, len(names))[:, None, None] * SHARES
    change_topics(store, lambda _: {name: Topic(name, name, "user") for name in names})
    for start in range(end - DAYS * DAY, end, DAY):
        counts = np.zeros((len(names), DAY // MINUTE, BUCKET_WIDTH), np.int64)
        # Minutes that will be trimmed are quicker to write as one in each quarter-hour.
        gap = 1 if start >= end - (Retention().minute_days + 1) * DAY else QUARTER // MINUTE
        counts[:, ::gap] = rng.poisson(rates * gap, counts[:, ::gap].shape)
        write_minutes(store, names, start, counts, end)
        trim(store, read_clock(store))


async def dashboard(client: httpx.AsyncClient, delays: list[float]) -> None:
    """Asks what the overview page asks, and notes the longest that a commit can have waited to be shown."""
    events: list[dict[str, int]] = []
    news = asyncio.Event()

    async def listen() -> None:
        async with client.stream("GET", "/live") as stream:
            async for line in stream.aiter_lines():
                if line.startswith("data:"):
                    events.append(json.loads(line.removeprefix("data:")))
                    news.set()

    async with asyncio.TaskGroup() as group:
        group.create_task(listen())
        shown: dict[str, int] = {}
        while await news.wait():
            news.clear()
            event = events[-1]  # as in the page, those that came during a request are skipped
            query = {"tick": event["tick"]}
            if event["tick"] != shown.get("tick"):
                (await client.get("/overview", params=query)).raise_for_status()
                delays.append(time.time() - (shown or event)["tick"] / 1000)
            if event["slow_tick"] != shown.get("slow_tick"):
                await client.get("/topics/all/examples", params=query | {"label": "negative", "limit": 1})
            shown = event


async def open_dashboards(
    url: str, count: int, refreshes: int, commit: Callable[[], object]
) -> list[list[float]]:
    """Keeps that many open while posts arrive, until each has had its refreshes. Returns their delays."""
    delays: list[list[float]] = [[] for _ in range(count)]
    # A client each, because one with a large pool is slow. They use no TLS, so need no certificates.
    clients = [httpx.AsyncClient(base_url=url, timeout=60, verify=False, trust_env=False) for _ in delays]
    tasks = [asyncio.create_task(dashboard(client, own)) for client, own in zip(clients, delays, strict=True)]
    while min(map(len, delays)) < refreshes and not any(task.done() for task in tasks):
        commit()
        await asyncio.sleep(COMMIT_SECONDS)
    for task, client in zip(tasks, clients, strict=True):
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        await client.aclose()
    return delays


def announce_posts(store: Store, names: Sequence[str]) -> None:
    """Tells readers that every topic's newest minute has changed."""
    minutes = np.full(len(names), floor_to(int(time.time()), MINUTE) - MINUTE)
    transaction = Transaction(store)
    counts = np.ones((len(names), BUCKET_WIDTH), np.int64)
    publish_update(transaction, names, Sums(np.arange(len(names)), minutes, counts))
    transaction.commit()


def reads_so_far(store: Store) -> int:
    with store.redis() as client:
        stats = client.info("commandstats")
    writers = {f"cmdstat_{name}" for name in ("evalsha", "xadd", "type")}
    return sum(stat["calls"] for name, stat in stats.items() if name not in writers)


def latency_table(store: Store, client: httpx.Client, names: Sequence[str], repeats: int) -> None:
    requests = [f"overview?range={name}" for name in ("auto", "1h", "24h", "7d", "30d")]
    requests += [f"topics/NAME/series?{query}" for query in ("range=auto", "step=minute")]
    requests += [f"topics/NAME/series?range=30d&step={step}" for step in ("quarter", "hour", "day")]
    print("Milliseconds for unshared answers, with every topic changing between requests:\n")
    print("| Request | Median | 95th percentile | First |\n| --- | --- | --- | --- |")
    for request in requests:
        seconds = []
        for name in np.resize(names[:: max(len(names) // repeats, 1)], repeats):
            announce_posts(store, names)
            began = time.perf_counter()
            client.get(f"/{request.replace('NAME', name)}&tz={ZONE}").raise_for_status()
            seconds.append(time.perf_counter() - began)
        median, slow = np.percentile(seconds, [50, 95]) * 1000
        print(f"| `{request}` | {median:.0f} | {slow:.0f} | {seconds[0] * 1000:.0f} |", flush=True)


def load_table(store: Store, names: Sequence[str], url: str, refreshes: int) -> None:
    print("\n| Open dashboards | Redis commands a second | Seconds from commit to page, 95th percentile |")
    print("| --- | --- | --- |")
    for count in 1, 100:
        before, began = reads_so_far(store), time.perf_counter()
        delays = asyncio.run(open_dashboards(url, count, refreshes, lambda: announce_posts(store, names)))
        commands = (reads_so_far(store) - before) / (time.perf_counter() - began)
        print(f"| {count} | {commands:,.0f} | {np.percentile(np.concatenate(delays), 95):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not used: the counts are generated")
    parser.add_argument("--topics", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=60)
    parser.add_argument("--refreshes", type=int, default=25)
    arguments = parser.parse_args()
    names, port = ["all", *(f"topic-{number}" for number in range(1, arguments.topics))], free_port()
    url = f"http://127.0.0.1:{port}/api/v1"
    with TemporaryDirectory() as folder, LocalRedis(Path(folder)) as redis:
        store = Store(RedisSettings(url=SecretStr(redis.url)))
        fill(store, names, floor_to(int(time.time()), MINUTE))
        command = [sys.executable, "-m", "service", "serve", "--port", str(port)]
        with (
            Child(command, env=os.environ | {"MOODWIRE_REDIS__URL": redis.url}, output=sys.stderr.buffer),
            httpx.Client(base_url=url, timeout=120, transport=httpx.HTTPTransport(retries=8)) as client,
        ):
            client.get("/status").raise_for_status()
            latency_table(store, client, names, arguments.repeats)
            load_table(store, names, url, arguments.refreshes)


if __name__ == "__main__":
    main()
