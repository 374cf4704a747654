"""What open dashboards cost Redis, and how soon they show a commit."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import httpx
import numpy as np

from consumers.buckets import BUCKET_WIDTH, MINUTE, Sums, floor_to
from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from consumers.store.updates import publish_update

COMMIT_SECONDS = 0.1
REFRESHES = 10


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


def load_rows(store: Store, names: Sequence[str], url: str) -> Iterator[tuple[str, float]]:
    for count in 1, 100:
        before, began = reads_so_far(store), time.perf_counter()
        delays = asyncio.run(open_dashboards(url, count, REFRESHES, lambda: announce_posts(store, names)))
        commands = (reads_so_far(store) - before) / (time.perf_counter() - began)
        slow = float(np.percentile(np.concatenate(delays), 95))
        yield f"{count} open: from commit to page, 95th percentile", 1000 * slow
        yield f"{count} open: Redis commands a second (a count)", commands
