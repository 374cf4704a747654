"""Reads a file, gives every post a key, and sends it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from threading import Event

import numpy as np

from consumers.files.batch import FileBatch
from consumers.files.identity import written_rows
from consumers.files.options import FileOptions
from consumers.files.reader import read_batches
from consumers.files.stream import STANDARD_INPUT
from consumers.outage import Backoff, Outage
from models.arrays import Integers
from models.errors import MoodwireError
from service.ingest.files.pace import Pace
from service.ingest.kafka.producer import Producer, connect
from service.ingest.keying import Keyed, key_records
from service.ingest.row_ids import FINGERPRINT_RECORDS, RowIds, fingerprint_of, fresh_fingerprint
from service.settings import Settings

log = logging.getLogger(__name__)

READ_RECORDS = 20_000
FAULTS_SHOWN = 5
LONG_PAUSE_SECONDS = 30


@dataclass
class Sent:
    """What Kafka has acknowledged."""

    posts: int = 0
    skipped: int = 0
    unreadable: int = 0
    first_faults: list[str] = field(default_factory=list)

    @property
    def records(self) -> int:
        return self.posts + self.skipped + self.unreadable

    def add(self, batch: FileBatch, keyed: Keyed) -> None:
        self.posts += len(keyed.decoded.posts)
        self.skipped += keyed.decoded.skipped
        self.unreadable += len(keyed.decoded.rejected)
        for record, reason in keyed.decoded.rejected[: FAULTS_SHOWN - len(self.first_faults)]:
            self.first_faults.append(f"{batch.name} line {batch.lines[keyed.origins[record]]}: {reason}")


def ingest_file(
    path: Path,
    options: FileOptions,
    settings: Settings,
    topic: str,
    speed: float | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> Sent:
    """Returns only if Kafka acknowledged every record."""
    row_ids, batches = _open(path, replace(options, fields=settings.fields))
    sent = Sent()
    pace = Pace(speed) if speed else None
    with closing(connect(settings.kafka, topic, settings.ingest.partitions)) as producer:
        began = time.monotonic()
        for batch in batches:
            written = written_rows(batch, options)
            keyed = key_records(batch.records, batch.decode(), batch.decoder, row_ids, written)
            due = pace.due(keyed.decoded.posts, len(keyed.keys)) if pace else None
            for rows in [slice(None)] if due is None else _when_due(due, began):
                producer.add(keyed.keys[rows], keyed.values[rows])
                _flush(producer, settings.ingest.patience_seconds)
            sent.add(batch, keyed)
            if batch.progress is not None:
                on_progress(batch.progress)
    if pace and pace.first_time is None:
        log.warning("No post has a time, so --speed had no pace to follow. See --time-column.")
    return sent


def _open(path: Path, options: FileOptions) -> tuple[RowIds, Iterator[FileBatch]]:
    batches = read_batches(path, options, READ_RECORDS)
    if path == STANDARD_INPUT or path.is_fifo():  # a pipe can't be known again, nor waited for
        return RowIds(fresh_fingerprint()), batches
    first: list[FileBatch] = []
    while sum(map(len, first)) < FINGERPRINT_RECORDS and (batch := next(batches, None)):
        first.append(batch)
    fingerprint = fingerprint_of([row for batch in first for row in written_rows(batch, options)])
    return RowIds(fingerprint), chain(first, batches)


def _when_due(due: Integers, began: float) -> Iterator[slice]:
    start = 0
    while start < len(due):
        pause = began + due[start] / 1000 - time.monotonic()
        if pause > LONG_PAUSE_SECONDS:
            log.info("At this speed the next post is due in %.0f s.", pause)
        time.sleep(max(pause, 0))
        end = max(start + 1, int(np.searchsorted(due, (time.monotonic() - began) * 1000, "right")))
        yield slice(start, end)
        start = end


def _flush(producer: Producer, patience: float) -> None:
    backoff, deadline = Backoff(Event()), time.monotonic() + patience
    while True:
        try:
            producer.flush()
            return backoff.succeeded()
        except Outage as outage:
            if time.monotonic() > deadline:
                raise MoodwireError(
                    f"{outage} Not every record was delivered. Ingesting the same file again is safe."
                ) from outage
            backoff.wait(outage)
