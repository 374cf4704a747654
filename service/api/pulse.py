"""One reader of Redis's changes, for however many dashboards are open."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool

from consumers.status import read_status
from consumers.store.connection import Store
from consumers.store.updates import latest_update_id, read_updates
from models.errors import MoodwireError
from service.alerting.incident_log import read_incidents
from service.alerting.silences import current_silences
from service.api.views.alerts import alert_view
from service.api.views.status import status_view

BEAT_SECONDS = 0.4
QUIET_SECONDS = 1  # the longest between two events
SLOW_SECONDS = 5


class Reader:
    """Turns what has changed into events. A tick names a moment: what is read after it is at least as new."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_update: str | None = None
        self._setup: object = None
        self._tick = self._slow_tick = 0
        self._sent_at = 0.0

    def next_event(self, now: float) -> dict[str, Any] | None:
        try:
            event = self._read(now)
        except MoodwireError as error:
            self._last_update = self._setup = None
            return {"error": str(error)}
        if event["tick"] != _tick_at(now) and now < self._sent_at + QUIET_SECONDS:
            return None
        self._sent_at = now
        return event

    def _read(self, now: float) -> dict[str, Any]:
        after = self._last_update or latest_update_id(self._store)
        updates = read_updates(self._store, after)
        self._last_update = updates[-1].id if updates else after
        status = read_status(self._store, now)
        firing = self._firing(now)
        setup = status.config, [alert["id"] for alert in firing]
        if setup != self._setup or _tick_at(now - SLOW_SECONDS) >= self._slow_tick:
            self._setup, self._tick, self._slow_tick = setup, _tick_at(now), _tick_at(now)
        elif updates:
            self._tick = _tick_at(now)
        return {
            "tick": self._tick,
            "slow_tick": self._slow_tick,
            "changed": sorted({topic for update in updates for topic in update.changes}),
            "firing": firing,
            "status": status_view(status, now).model_dump(mode="json"),
        }

    def _firing(self, now: float) -> list[dict[str, Any]]:
        incidents = read_incidents(self._store, state="firing")
        silences = current_silences(self._store, now) if incidents else []
        return [alert_view(incident, silences, now).model_dump(mode="json") for incident in incidents]


class Pulse:
    """Reads only while someone listens. A slow listener misses events rather than piling them up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._listeners: set[asyncio.Event] = set()
        self._latest = b""
        self._beating: asyncio.Task[None] | None = None
        self._closed = False

    def close(self) -> None:
        """Ends every stream, which would otherwise hold up the server's exit. Call from any thread."""
        self._closed = True
        if beating := self._beating:
            beating.get_loop().call_soon_threadsafe(self._wake_listeners)

    async def events(self) -> AsyncIterator[bytes]:
        news = asyncio.Event()
        self._listeners.add(news)
        if self._beating is None:
            self._beating = asyncio.create_task(self._beat())
        elif self._latest:
            news.set()
        try:
            while not self._closed:
                await news.wait()
                news.clear()
                yield self._latest
        finally:
            self._listeners.remove(news)

    async def _beat(self) -> None:
        reader = Reader(self._store)
        try:
            while self._listeners:
                if event := await run_in_threadpool(reader.next_event, time.time()):
                    self._latest = b"retry: 1000\ndata: %b\n\n" % msgspec.json.encode(event)
                    self._wake_listeners()
                await asyncio.sleep(BEAT_SECONDS)
        finally:
            self._beating, self._latest = None, b""

    def _wake_listeners(self) -> None:
        for news in self._listeners:
            news.set()


def _tick_at(seconds: float) -> int:
    return int(seconds * 1000)
