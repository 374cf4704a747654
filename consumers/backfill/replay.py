"""Sources that can give their records a second time."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

from consumers.files.identity import options_digest
from consumers.files.options import FileOptions
from consumers.kafka.client import Partition, connect
from consumers.kafka.placement import Position
from consumers.kafka.settings import KafkaSettings
from consumers.sources.file_positions import file_positions, known_prefixes
from consumers.sources.files import FileSource
from consumers.sources.kafka import KafkaSource
from consumers.sources.source import Chunk, Source, StoredPositions
from consumers.store.backfill import NAME_START
from consumers.store.connection import Store
from consumers.store.positions import read_gaps, read_positions


class Replay(Protocol):
    """`until` holds the live positions at the start of the backfill."""

    def retains(self, store: Store, since: float) -> bool:
        """Whether it still has every record from that time on."""

    def open(self, stored_positions: StoredPositions, until: Mapping[str, str]) -> Source: ...

    def counted_live(self, chunk: Chunk, until: Mapping[str, str]) -> int:
        """How many of the chunk's records lie before `until`. The rest are read only for their deletes."""


class KafkaReplay:
    def __init__(self, settings: KafkaSettings) -> None:
        own_group = {"group_id": f"{settings.group_id}-backfill", "start": "earliest"}
        self._settings = settings.model_copy(update=own_group)

    def retains(self, store: Store, since: float) -> bool:
        with closing(connect(self._settings)) as client:
            facts = {topic: client.facts(topic) for topic in self._settings.topics}
            partitions = [
                Partition(t, n) for t, known in facts.items() if known for n in range(known.partitions)
            ]
            bounds, found = client.bounds(partitions), client.offsets_at(partitions, int(since * 1000))
        # After a gap, a log that begins at 0 may be a new one.
        never_recreated = not read_gaps(store)
        holding = {partition: (first, end) for partition, (first, end) in bounds.items() if end > first}
        return bool(holding) and all(
            (first == 0 and never_recreated) or found[partition] != first
            for partition, (first, _) in holding.items()
        )

    def open(self, stored_positions: StoredPositions, until: Mapping[str, str]) -> Source:
        return KafkaSource(self._settings, stored_positions)

    def counted_live(self, chunk: Chunk, until: Mapping[str, str]) -> int:
        live = Position.parse(until.get(chunk.partition, "0"))
        return (
            bisect_left(chunk.offsets, live.offset)
            if live.topic_id == Position.parse(chunk.end).topic_id
            else 0
        )


class FileReplay:
    def __init__(self, paths: Sequence[Path], options: FileOptions) -> None:
        self._paths = paths
        self._options = options

    def retains(self, store: Store, since: float) -> bool:
        """Only if these files hold all the posts that any run has counted, and are read in the same way."""
        stored = read_positions(store)
        found = {name for path in self._paths for name in known_prefixes(path, self._options, stored)}
        options = options_digest(self._options)
        held = {
            name
            for name, at in file_positions(stored).items()
            if not at.has_posts or (name in found and at.options == options)
        }
        return all(name in held or name.startswith(NAME_START) for name in stored)

    def open(self, stored_positions: StoredPositions, until: Mapping[str, str]) -> Source:
        return FileSource(self._paths, self._options, stored_positions, lambda path, share: None, until)

    def counted_live(self, chunk: Chunk, until: Mapping[str, str]) -> int:
        return len(chunk.values)
