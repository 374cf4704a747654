"""A file or standard input as a stream of UTF-8 with `\\n` line ends, read a bounded piece at a time."""

import codecs
import gzip
import os
import select
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, UnsupportedOperation
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from models.errors import MoodwireError

STANDARD_INPUT = Path("-")
GZIP = b"\x1f\x8b"
# One line may be a page of many posts, each of which is then a record of its own.
MAX_PAGE_BYTES = 16 << 20
ENCODING_ADVICE = "name its encoding with --encoding, such as cp1252 (Excel on Windows) or utf-16"


class Lines(NamedTuple):
    first: int  # the number of the first line, from 1
    lines: list[bytes]  # without their ends


class Source:
    def __init__(self, name: str, raw: BufferedReader) -> None:
        self.name = name
        self.raw = raw
        self.stream: BufferedIOBase = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
        self.size: int | None = None
        self.is_pipe = False
        try:
            status = os.fstat(raw.fileno())
        except UnsupportedOperation:
            return
        self.is_pipe = not stat.S_ISREG(status.st_mode)
        self.size = None if self.is_pipe else status.st_size

    @property
    def progress(self) -> float | None:
        return min(self.raw.tell() / self.size, 1.0) if self.size else None

    def fault(self, cause: str, line: int | None = None) -> MoodwireError:
        return MoodwireError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def pieces(self, size: int) -> Iterator[bytes]:
        """Up to `size` bytes each. Waits for the first byte of a piece, never for the rest."""
        parts: list[bytes] = []
        held = 0
        try:
            while part := self.stream.read1(size - held):
                parts.append(part)
                held += len(part)
                if held >= size or (self.is_pipe and not select.select([self.raw], [], [], 0.002)[0]):
                    yield b"".join(parts)
                    parts, held = [], 0
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            yield b"".join(parts)
            raise self.fault(f"the gzip data is damaged or cut short ({error})") from None
        if parts:
            yield b"".join(parts)

    def transcode(self, pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
        try:
            yield from (text.encode() for text in codecs.iterdecode(pieces, text_encoding(encoding)))
        except UnicodeError as error:
            raise self.fault(f"not {encoding} text ({error}); {ENCODING_ADVICE}") from None


def text_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise MoodwireError(
            f"--encoding: '{name}' is not an encoding; try cp1252, latin-1 or utf-16"
        ) from None
    return name


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    if path == STANDARD_INPUT:
        raw = sys.stdin.buffer
        buffered = raw if isinstance(raw, BufferedReader) else BufferedReader(cast(BufferedReader, raw))
        yield Source("standard input", buffered)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise MoodwireError(f"{path}: {error.strerror}") from None
    with file:
        yield Source(str(path), file)


def with_plain_line_ends(pieces: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for piece in pieces:
        rest = piece.removeprefix(b"\n") if after_return else piece
        after_return = piece.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def peek_line(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The start, with no byte-order mark and at least its first line if that is short; and the whole."""
    head = b""
    for piece in pieces:
        head += piece
        if b"\n" in head.lstrip(codecs.BOM_UTF8 + b" \t\n") or len(head) > 1 << 16:
            break
    head = head.removeprefix(codecs.BOM_UTF8)
    return head, chain([head], pieces)


def whole_lines(pieces: Iterable[bytes]) -> Iterator[Lines]:
    """A line past MAX_PAGE_BYTES is cut short, and is still too long for any reader to accept."""
    number, unfinished = 1, b""
    for piece in pieces:
        lines = piece.split(b"\n")
        lines[0] = unfinished if len(unfinished) > MAX_PAGE_BYTES else unfinished + lines[0]
        unfinished = lines.pop()
        if lines:
            yield Lines(number, lines)
            number += len(lines)
    if unfinished:
        yield Lines(number, [unfinished])


def as_text(block: Lines, source: Source) -> list[str]:
    try:
        return list(map(bytes.decode, block.lines))
    except UnicodeDecodeError as error:
        line = block.first + block.lines.index(error.object)
        raise source.fault(f"not UTF-8 text; {ENCODING_ADVICE}", line) from None
