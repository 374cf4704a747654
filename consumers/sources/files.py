"""Files as a source. Each resumes after the rows that were counted before: see `file_positions`."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from consumers.files.identity import options_digest, written_rows
from consumers.files.options import FileOptions
from consumers.files.reader import read_batches
from consumers.sources.file_positions import (
    PARTITION_START,
    READ_RECORDS,
    FilePosition,
    Prefix,
    file_positions,
    joined,
    known_prefixes,
)
from consumers.sources.source import IDLE_POLL_SECONDS, Chunk, Poll, StoredPositions

log = logging.getLogger(__name__)

WINDOW = "files"


class FileSource:
    def __init__(
        self,
        paths: Sequence[Path],
        options: FileOptions,
        stored_positions: StoredPositions,
        on_progress: Callable[[Path, float], None],
        until: Mapping[str, str] | None = None,
    ) -> None:
        """With `until`, a file is read only as far as those positions reach into it."""
        self._until = until
        self._paths = paths
        self._options = options
        self._stored_positions = stored_positions
        self._on_progress = on_progress
        self._chunks: Iterator[Chunk] | None = None
        self._finished: dict[Path, Chunk] = {}  # an empty chunk at the end of each file that was read
        self._limit = 0
        self._idle = False

    def poll(self, limit: int) -> Poll:
        self._limit = limit
        resumed = self._chunks is None
        self._chunks = self._chunks or self._read_all()
        if chunk := next(self._chunks, None):
            return Poll([chunk], {WINDOW: None}, [WINDOW], resumed)
        if self._idle:
            time.sleep(IDLE_POLL_SECONDS)
        self._idle = True
        return Poll(list(self._finished.values()), {WINDOW: 0}, [WINDOW], resumed)

    def committed(self) -> None:
        pass

    def rewind(self) -> None:
        self._chunks = None

    def close(self) -> None:
        self._chunks = None

    def _read_all(self) -> Iterator[Chunk]:
        self._idle = False
        for path in self._paths:
            stored = self._stored_positions()
            end = self._finished.get(path)
            if end is None or stored.get(end.partition) != end.start:
                self._finished.pop(path, None)
                yield from self._read(path, stored)

    def _read(self, path: Path, stored: dict[str, str]) -> Iterator[Chunk]:
        origin, options, positions = (
            f"{path.name} line",
            options_digest(self._options),
            file_positions(stored),
        )
        *_, (known_as, counted) = ("", 0), *known_prefixes(path, self._options, stored).items()
        if counted and positions[known_as].options != options:
            log.warning(
                "%s: %s rows were counted with other options, and stay as they were counted. "
                "To count them with these options, use another --data-dir.",
                path,
                f"{counted:,}",
            )
        left = sys.maxsize
        if self._until is not None:
            left = max(known_prefixes(path, self._options, self._until).values(), default=0)
        last = Chunk(known_as, stored[known_as], stored[known_as], WINDOW, origin) if known_as else None
        # New rows get a position of their own, so that the shorter file is still known too.
        partition = f"{PARTITION_START}{len(positions)}"
        prefix, position, has_posts = Prefix(), None, False
        for batch in read_batches(path, self._options, READ_RECORDS):
            first, end = min(counted, len(batch)), min(left, len(batch))
            counted, left = counted - first, left - end
            written = written_rows(batch, self._options)
            has_posts = has_posts or bool(batch.decode().posts)
            prefix.extend(joined(written[:first]))
            while first < end:
                rows = slice(first, min(first + self._limit, end))
                values = batch.records[rows]
                prefix.extend(joined(written[rows]))
                reached = str(FilePosition(prefix.length, prefix.digest, options, has_posts))
                times = [int(time.time() * 1000)] * len(values)
                yield Chunk(partition, position, reached, WINDOW, origin, values, batch.lines[rows], times)
                position, first = reached, rows.stop
                last = Chunk(partition, position, position, WINDOW, origin)
            self._on_progress(path, min(batch.progress or 0, 0.99))
        self._on_progress(path, 1)
        if last:
            self._finished[path] = last
