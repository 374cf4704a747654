"""A live service into Kafka. Its cursor is saved in Redis, and only for what Kafka has acknowledged."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from threading import Event

from prometheus_client import REGISTRY

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.outage import Backoff, Outage
from consumers.store.connection import Store
from consumers.store.cursors import read_cursor, write_cursor
from service.ingest.kafka.producer import Producer, connect
from service.ingest.keying import key_records
from service.ingest.live.feed import Feed
from service.ingest.live.feeds import open_feed
from service.ingest.live.metrics import LiveMetrics
from service.ingest.live.reader import Reader
from service.ingest.row_ids import RowIds, fresh_fingerprint
from service.liveness import all_turning
from service.metrics_server import metrics_server
from service.roles import run_roles
from service.settings import Settings

log = logging.getLogger(__name__)

BATCH_RECORDS = 10_000
SAVE_SECONDS = 1
RETRY_SAVE_SECONDS = 30
# Longer than a producer waits for Kafka.
STUCK_SECONDS = 600


class Relay:
    def __init__(self, feed: Feed, settings: Settings, topic: str) -> None:
        self.metrics = LiveMetrics(feed.name)
        self._feed = feed
        self._settings = settings
        self._topic = topic
        self._stream = f"{feed.name}:{topic}"
        self._store = Store(settings.redis)
        self._decoder = Decoder(Fields())
        self._row_ids = RowIds(fresh_fingerprint())
        self._cursor = self._saved_cursor = 0
        self._save_at = 0.0
        self.turned_at = time.monotonic()

    def run(self, stop: Event) -> None:
        """Until `stop` is set, waiting out any outage. Raises Outage if it stops with records undelivered."""
        kafka, partitions = self._settings.kafka, self._settings.ingest.partitions
        try:
            self._cursor = self._saved_cursor = self._patiently(
                lambda: read_cursor(self._store, self._stream), stop
            )
            producer = self._patiently(lambda: connect(kafka, self._topic, partitions), stop)
        except Outage:
            return  # stopped before anything was read
        with closing(producer), closing(Reader(self._feed, self._cursor, self.metrics)) as reader:
            try:
                while not stop.is_set():
                    self._deliver(reader, producer, stop)
                reader.close()
                while len(reader):
                    self._deliver(reader, producer, stop)
            finally:
                self._save_cursor()

    def _deliver(self, reader: Reader, producer: Producer, stop: Event) -> None:
        self.turned_at = time.monotonic()
        batch = reader.take(BATCH_RECORDS)
        if batch.gap:
            log.error("Posts are missing: %s.", batch.gap.reason)
        if batch.records:
            keyed = key_records(
                batch.records, self._decoder.decode(batch.records), self._decoder, self._row_ids
            )
            producer.add(keyed.keys, keyed.values)
            self._patiently(producer.flush, stop)
        reader.delivered(batch)
        self._cursor = batch.cursor
        if time.monotonic() >= self._save_at:
            self._save_cursor()

    def _save_cursor(self) -> None:
        try:
            if self._cursor != self._saved_cursor:
                write_cursor(self._store, self._stream, self._cursor)
            self._saved_cursor, self._save_at = self._cursor, time.monotonic() + SAVE_SECONDS
        except Outage as outage:
            # An old cursor costs only repeats, which is no reason to hold up the posts.
            log.warning("%s The cursor is not saved for now.", outage)
            self._save_at = time.monotonic() + RETRY_SAVE_SECONDS

    def _patiently[Result](self, attempt: Callable[[], Result], stop: Event) -> Result:
        """Raises the Outage only once `stop` is set."""
        backoff = Backoff(stop)
        while True:
            self.turned_at = time.monotonic()
            try:
                result = attempt()
            except Outage as outage:
                if stop.is_set():
                    raise
                backoff.wait(outage)
            else:
                backoff.succeeded()
                return result


def ingest_live(name: str, settings: Settings, topic: str) -> None:
    relay = Relay(open_feed(name, settings), settings, topic)
    REGISTRY.register(relay.metrics)
    with metrics_server(settings.metrics, all_turning({relay: STUCK_SECONDS})):
        run_roles(relay.run)
