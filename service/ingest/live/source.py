"""A live service as the pipeline's source, with no Kafka between. The cursor is committed with the counts."""

import time
from typing import NamedTuple

from consumers.sources.source import Chunk, Gap, Poll, StoredPositions
from service.ingest.live.feed import Feed
from service.ingest.live.metrics import LiveMetrics
from service.ingest.live.reader import Batch, Reader


class Position(NamedTuple):
    records: int  # makes every batch move the position, which the cursor alone might not
    cursor: int

    @classmethod
    def parse(cls, stored: str | None) -> Position:
        return cls(*map(int, (stored or "0@0").split("@")))

    def __str__(self) -> str:
        return f"{self.records}@{self.cursor}"


class LiveSource:
    """A batch is kept until it is committed, because X would not send it again."""

    def __init__(self, feed: Feed, metrics: LiveMetrics, stored_positions: StoredPositions) -> None:
        self._metrics = metrics
        self._feed = feed
        self._partition = f"live:{feed.name}"
        self._stored_positions = stored_positions
        self._reader: Reader | None = None
        self._position: str | None = None  # what Redis is believed to hold
        self._held: Batch | None = None
        self._loss: Gap | None = None
        self._rewound = True

    def poll(self, limit: int) -> Poll:
        resumed = self._rewound
        reader = self._resume() if resumed or self._reader is None else self._reader
        self._rewound = False
        batch = self._held = self._held or reader.take(limit)
        first, count = Position.parse(self._position).records + 1, len(batch.records)
        chunk = Chunk(
            partition=self._partition,
            start=self._position,
            end=self._end_of(batch),
            window=self._partition,
            origin=f"{self._feed.name} record",
            values=batch.records,
            offsets=range(first, first + count),
            times=[int(time.time() * 1000)] * count,
            gap=self._loss or batch.gap,
        )
        return Poll([chunk], {self._partition: len(reader)}, [self._partition], resumed, reader.problem)

    def committed(self) -> None:
        if self._held and self._reader is not None:
            self._reader.delivered(self._held)
            self._position, self._held, self._loss = self._end_of(self._held), None, None

    def rewind(self) -> None:
        self._rewound = True

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()

    def _end_of(self, batch: Batch) -> str:
        return str(Position(Position.parse(self._position).records + len(batch.records), batch.cursor))

    def _resume(self) -> Reader:
        stored = self._stored_positions().get(self._partition)
        if self._held and stored != self._position and stored == self._end_of(self._held):
            self.committed()  # only the reply was lost
        redis_went_back = stored != self._position
        self._position = stored
        if self._reader is None or (redis_went_back and self._feed.replays):
            began = 0 if self._reader is None else self._reader.began_at
            self.close()
            self._held = None
            self._reader = Reader(self._feed, Position.parse(stored).cursor or began, self._metrics)
        elif redis_went_back:
            self._loss = Gap(f"Redis lost posts that {self._feed.name} does not send again", None)
        return self._reader
