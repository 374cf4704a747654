"""A file's pieces to whole, numbered lines."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from consumers.files.stream import ENCODING_ADVICE, FileStream

# One line may be a page of many posts, each of which is then a record of its own.
MAX_PAGE_BYTES = 16 << 20


class Lines(NamedTuple):
    first: int  # the number of the first line, from 1
    lines: list[bytes]  # without their ends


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


def as_text(block: Lines, stream: FileStream) -> list[str]:
    try:
        return list(map(bytes.decode, block.lines))
    except UnicodeDecodeError as error:
        line = block.first + block.lines.index(error.object)
        raise stream.fault(f"not UTF-8 text; {ENCODING_ADVICE}", line) from None
