"""Files as a source. A file is known by its records, not by its name.

A position says how many bytes of records were counted and gives their digest. A file that begins with those
same bytes is the same file, perhaps grown, and resumes after them. Any other is new.
"""

import hashlib
import sys
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, count
from pathlib import Path

from consumers.files.options import FileOptions
from consumers.files.reader import read_batches
from consumers.sources.source import IDLE_POLL_SECONDS, Chunk, Poll, StoredPositions

WINDOW = "files"
READ_RECORDS = 20_000


class Prefix:
    """The length and digest of a file's first records, each preceded by a line break."""

    def __init__(self) -> None:
        self.length = 0
        self._digest = hashlib.sha256()

    def extend(self, text: bytes) -> None:
        self.length += len(text)
        self._digest.update(text)

    def __str__(self) -> str:
        return f"{self.length}@{self._digest.hexdigest()[:32]}"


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
        origin = f"{path.name} line"
        *_, (known_as, counted) = ("", 0), *known_prefixes(path, self._options, stored).items()
        left = sys.maxsize
        if self._until is not None:
            left = max(known_prefixes(path, self._options, self._until).values(), default=0)
        last = Chunk(known_as, stored[known_as], stored[known_as], WINDOW, origin) if known_as else None
        # New records get a position of their own, so that the shorter file is still known too.
        partition = next(name for number in count(len(stored)) if (name := f"file:{number}") not in stored)
        prefix, position = Prefix(), None
        for batch in read_batches(path, self._options, READ_RECORDS):
            first, end = min(counted, len(batch)), min(left, len(batch))
            counted, left = counted - first, left - end
            prefix.extend(_joined(batch.records[:first]))
            while first < end:
                rows = slice(first, min(first + self._limit, end))
                values = batch.records[rows]
                prefix.extend(_joined(values))
                times = [int(time.time() * 1000)] * len(values)
                yield Chunk(
                    partition, position, str(prefix), WINDOW, origin, values, batch.lines[rows], times
                )
                position, first = str(prefix), rows.stop
                last = Chunk(partition, position, position, WINDOW, origin)
            self._on_progress(path, min(batch.progress or 0, 0.99))
        self._on_progress(path, 1)
        if last:
            self._finished[path] = last


def known_prefixes(path: Path, options: FileOptions, stored: Mapping[str, str]) -> dict[str, int]:
    """The stored positions that this file begins with, shortest first, each with its whole records."""
    known = [(int(at.partition("@")[0]), name) for name, at in stored.items() if name.startswith("file:")]
    known.sort(reverse=True)
    found = {}
    prefix, records = Prefix(), 0
    for batch in read_batches(path, options, READ_RECORDS) if known else ():
        text, began = _joined(batch.records), prefix.length
        while known and known[-1][0] <= began + len(text):
            length, name = known.pop()
            prefix.extend(text[prefix.length - began : length - began])
            if str(prefix) == stored[name]:
                # A last line that was still being written doesn't fit whole, and is read again.
                found[name] = records + _fitting(batch.records, length - began)
        if not known:
            break
        prefix.extend(text[prefix.length - began :])
        records += len(batch.records)
    return found


def _joined(records: Sequence[bytes]) -> bytes:
    return b"\n".join([b"", *records])


def _fitting(records: Sequence[bytes], length: int) -> int:
    return bisect_right(list(accumulate(len(record) + 1 for record in records)), length)
