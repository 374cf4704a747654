"""A file is known by its rows, not by its name or the options that it is read with.

A position says how many bytes of rows were counted and gives their digest. A file that begins with those
same bytes is the same file, perhaps grown, and resumes after them. Any other is new.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from consumers.files.identity import options_digest, written_rows
from consumers.files.options import FileOptions
from consumers.files.reader import read_batches

PARTITION_START = "file:"
READ_RECORDS = 20_000


class FilePosition(NamedTuple):
    length: int
    digest: str
    options: str  # the digest of those that the rows were read with
    has_posts: bool

    @classmethod
    def parse(cls, stored: str) -> FilePosition:
        length, digest, options, has_posts = stored.split("@")
        return cls(int(length), digest, options, has_posts == "1")

    def __str__(self) -> str:
        return f"{self.length}@{self.digest}@{self.options}@{self.has_posts:d}"


class Prefix:
    """The length and digest of a file's first rows."""

    def __init__(self) -> None:
        self.length = 0
        self._hash = hashlib.sha256()

    def extend(self, text: bytes) -> None:
        self.length += len(text)
        self._hash.update(text)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:32]


def file_positions(stored: Mapping[str, str]) -> dict[str, FilePosition]:
    return {name: FilePosition.parse(at) for name, at in stored.items() if name.startswith(PARTITION_START)}


def known_prefixes(path: Path, options: FileOptions, stored: Mapping[str, str]) -> dict[str, int]:
    """The stored positions that this file begins with, shortest first, each with its whole rows.

    Rows in which other options found no post at all are not known, so that the right options can read them.
    """
    own = options_digest(options)
    known = [(at, name) for name, at in file_positions(stored).items() if at.has_posts or at.options == own]
    known.sort(reverse=True)
    found = {}
    prefix, before = Prefix(), 0
    for batch in read_batches(path, options, READ_RECORDS) if known else ():
        rows = written_rows(batch, options)
        text, began = joined(rows), prefix.length
        while known and known[-1][0].length <= began + len(text):
            at, name = known.pop()
            prefix.extend(text[prefix.length - began : at.length - began])
            if prefix.digest == at.digest:
                # A last line that was still being written doesn't fit whole, and is read again.
                found[name] = before + _fitting(rows, at.length - began)
        if not known:
            break
        prefix.extend(text[prefix.length - began :])
        before += len(rows)
    return found


def joined(rows: Sequence[bytes]) -> bytes:
    return b"\n".join([b"", *rows])


def _fitting(rows: Sequence[bytes], length: int) -> int:
    return bisect_right(list(accumulate(len(row) + 1 for row in rows)), length)
