"""A file or standard input, unpacked and read a bounded piece at a time."""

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
from pathlib import Path
from typing import cast

from models.errors import MoodwireError

STANDARD_INPUT = Path("-")
GZIP = b"\x1f\x8b"
ENCODING_ADVICE = "name its encoding with --encoding, such as cp1252 (Excel on Windows) or utf-16"


class FileStream:
    def __init__(self, name: str, raw: BufferedReader) -> None:
        self.name = name
        self.raw = raw
        self._content: BufferedIOBase = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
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
            while part := self._content.read1(size - held):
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
def open_stream(path: Path) -> Iterator[FileStream]:
    if path == STANDARD_INPUT:
        raw = sys.stdin.buffer
        buffered = raw if isinstance(raw, BufferedReader) else BufferedReader(cast(BufferedReader, raw))
        yield FileStream("standard input", buffered)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise MoodwireError(f"{path}: {error.strerror}") from None
    with file:
        yield FileStream(str(path), file)
