"""A consumer group's member as a source. Kafka hands out the partitions; Redis says where each one starts."""

import logging
import time
from collections import deque
from datetime import UTC, datetime

from consumers.kafka.client import (
    METADATA_SECONDS,
    Client,
    OutOfRange,
    Partition,
    Records,
    TopicFacts,
    connect,
)
from consumers.kafka.placement import Log, Position, resume_at
from consumers.kafka.settings import KafkaSettings
from consumers.sources.source import (
    IDLE_POLL_SECONDS,
    LIVE_BATCH_SECONDS,
    MAX_BATCH_BYTES,
    Chunk,
    Gap,
    Poll,
    StoredPositions,
)

log = logging.getLogger(__name__)

POSITION_PREFIX = "kafka:"
BACKLOG_BATCH_SECONDS = 0.5
BACKLOG_RECORDS = 2000
OFFSET_COMMIT_SECONDS = 1.0
RECORDS_AT_ONCE = 1000  # so that the client's own objects are made and freed within the processor's cache


class KafkaSource:
    def __init__(self, settings: KafkaSettings, stored_positions: StoredPositions) -> None:
        self._settings = settings
        self._stored_positions = stored_positions
        self._client: Client | None = None
        self._positions: dict[Partition, Position] = {}  # as of the last poll
        self._placed_at: int | None = None  # the client's count of rebalances when we last sought
        self._topics: dict[str, TopicFacts] = {}
        self._described_at = self._closed_at = 0.0
        # Positions that Kafka would not fetch from, each with the cut if it gave one.
        self._refused: dict[tuple[Partition, Position], int | None] = {}
        self._heard_ends: dict[Partition, Position] = {}
        self._uncommitted: deque[dict[Partition, int]] = deque()  # the offsets after each poll
        self._unreported: dict[Partition, int] = {}
        self._reported: dict[Partition, int] = {}
        self._reported_at = 0.0

    def poll(self, limit: int) -> Poll:
        client = self._client = self._client or connect(self._settings)
        if self._placed_at == client.rebalances:
            try:
                before = self._topics
                fetched = self._fetch(client, limit)
                chunks = [
                    self._advance(client, partition, fetched.get(partition)) for partition in self._positions
                ]
                # Clients fetch by name, so only asking afterwards shows that the records are the old topic's.
                if fetched or time.monotonic() > self._described_at + METADATA_SECONDS:
                    self._describe(client)
                if self._placed_at == client.rebalances and self._topics == before:
                    return self._poll_of(client, chunks, resumed=False)
            except OutOfRange as error:
                held = error.cuts.keys() & self._positions.keys()
                self._refused |= {(p, self._positions[p]): error.cuts[p] for p in held}
        return self._poll_of(client, self._place(client), resumed=True)

    def committed(self) -> None:
        self._refused.clear()
        self._unreported = self._uncommitted.popleft()
        if time.monotonic() > self._reported_at + OFFSET_COMMIT_SECONDS:
            self._report_offsets()

    def rewind(self) -> None:
        self._placed_at = None
        self._uncommitted.clear()

    def close(self) -> None:
        if self._client:
            self._report_offsets()
            self._client.close()

    def _fetch(self, client: Client, limit: int) -> dict[Partition, Records]:
        """Waits for a first record, then gathers more until the batch is full or due."""
        fetched: dict[Partition, Records] = {}
        count = size = 0
        polled = client.poll(IDLE_POLL_SECONDS, min(limit, RECORDS_AT_ONCE))
        began = time.monotonic()
        while polled and self._placed_at == client.rebalances:
            for partition, records in polled.items():
                for column, more in zip(
                    fetched.setdefault(partition, Records([], [], [])), records, strict=True
                ):
                    column += more  # type: ignore[operator]
                size += sum(map(len, filter(None, records.values)))
            taken = sum(len(records.values) for records in polled.values())
            count += taken
            if count >= limit or size >= MAX_BATCH_BYTES:
                break
            wait = self._wait_for_more(client, began, has_more=taken >= RECORDS_AT_ONCE)
            polled = {} if wait is None else client.poll(wait, min(limit - count, RECORDS_AT_ONCE))
        if fetched:
            self._closed_at = time.monotonic()
        return fetched

    def _wait_for_more(self, client: Client, began: float, has_more: bool) -> float | None:
        """Seconds, or None to close the batch."""
        now = time.monotonic()
        # From the last batch's close, since records have waited while that one was counted.
        if (live := self._closed_at + LIVE_BATCH_SECONDS - now) > 0:
            return live
        if (backlog := began + BACKLOG_BATCH_SECONDS - now) <= 0:
            return None
        if _is_behind(self._lags(client)):
            return backlog
        return 0 if has_more else None

    def _advance(self, client: Client, partition: Partition, records: Records | None) -> Chunk:
        start = self._positions[partition]
        past_records = records.offsets[-1] + 1 if records and records.offsets else 0
        offset = max(start.offset, past_records, client.position(partition) or 0)
        if offset > start.offset:
            self._positions[partition] = Position(offset, start.topic_id, client.leader_epoch(partition))
        return _chunk(partition, str(start), self._positions[partition], records)

    def _place(self, client: Client) -> list[Chunk]:
        """Seeks to the stored positions. The chunks are empty, and record any position that had to change."""
        self._placed_at = None
        rebalances = client.rebalances
        assigned = client.assigned()
        stored = self._stored_positions()
        self._describe(client)
        chunks, positions = [], {}
        for topic in sorted({partition.topic for partition in assigned} & self._topics.keys()):
            for partition, (position, gap) in self._places_in(client, topic, assigned, stored).items():
                chunks.append(_chunk(partition, stored.get(_name(partition)), position, gap=gap))
                if partition in assigned:
                    client.seek(partition, position.offset, position.leader_epoch)
                    positions[partition] = position
        if positions.keys() != self._positions.keys():
            log.info("Reading %s.", ", ".join(map(str, positions)) or "no partitions")
        self._positions, self._placed_at = positions, rebalances
        return chunks

    def _places_in(
        self, client: Client, topic: str, assigned: list[Partition], stored: dict[str, str]
    ) -> dict[Partition, tuple[Position, Gap | None]]:
        facts = self._topics[topic]
        everyone = [Partition(topic, number) for number in range(facts.partitions)]
        if not any(_name(partition) in stored for partition in everyone):
            # All are placed at once, so that a partition with no position is known to be a later addition.
            return {
                p: (Position(at, facts.id), None) for p, at in self._first_offsets(client, everyone).items()
            }
        places = {}
        for partition, (first, end) in client.bounds([p for p in assigned if p.topic == topic]).items():
            was = Position.parse(stored.get(_name(partition), str(first)))
            found = Log(
                facts.id, first, end, (partition, was) in self._refused, self._refused.get((partition, was))
            )
            places[partition] = resume_at(was, found, self._heard_ends.get(partition))
        return places

    def _first_offsets(self, client: Client, partitions: list[Partition]) -> dict[Partition, int]:
        start = self._settings.start
        bounds = client.bounds(partitions)
        if not isinstance(start, datetime):
            return {partition: bounds[partition][start == "latest"] for partition in partitions}
        found = client.offsets_at(
            partitions, int(start.replace(tzinfo=start.tzinfo or UTC).timestamp() * 1000)
        )
        return {partition: bounds[partition][1] if at is None else at for partition, at in found.items()}

    def _describe(self, client: Client) -> None:
        self._topics = {topic: facts for topic in self._settings.topics if (facts := client.facts(topic))}
        self._described_at = time.monotonic()

    def _lags(self, client: Client) -> dict[str, int | None]:
        lags: dict[str, int | None] = {}
        for partition in self._positions:
            end, position = client.high_water(partition), client.position(partition)
            lags[str(partition)] = None if end is None or position is None else max(end - position, 0)
        return lags

    def _poll_of(self, client: Client, chunks: list[Chunk], resumed: bool) -> Poll:
        partitions = [
            str(Partition(t, n)) for t, facts in self._topics.items() for n in range(facts.partitions)
        ]
        missing = [topic for topic in self._settings.topics if topic not in self._topics]
        problem = (
            f"Kafka has no topic {', '.join(missing)}. Create it, or check kafka.topics." if missing else None
        )
        lags = dict.fromkeys(map(str, self._positions)) if resumed else self._lags(client)
        for partition, position in self._positions.items():
            if (lag := lags[str(partition)]) is not None:
                self._heard_ends[partition] = position._replace(offset=position.offset + lag)
        self._uncommitted.append({partition: at.offset for partition, at in self._positions.items()})
        return Poll(chunks, lags, partitions, resumed, problem, _is_behind(lags))

    def _report_offsets(self) -> None:
        if self._client and self._unreported and self._unreported != self._reported:
            self._client.commit(self._unreported)
            self._reported, self._reported_at = self._unreported, time.monotonic()


def _is_behind(lags: dict[str, int | None]) -> bool:
    return sum(lag or 0 for lag in lags.values()) > BACKLOG_RECORDS


def _name(partition: Partition) -> str:
    return f"{POSITION_PREFIX}{partition}"


def _chunk(
    partition: Partition,
    start: str | None,
    end: Position,
    records: Records | None = None,
    gap: Gap | None = None,
) -> Chunk:
    values, offsets, times = records or ((), (), ())
    return Chunk(
        _name(partition),
        start,
        str(end),
        _name(partition),
        f"{partition} offset",
        values,
        offsets,
        times,
        gap,
    )
