"""Cuts JSON text into its records: lines, the items of an array, or indented objects one after another."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from consumers.files.lines import MAX_PAGE_BYTES, whole_lines
from consumers.files.stream import FileStream

# Only finds where a value ends: the decoder judges the value. Numbers are not worth converting.
SCANNER = json.JSONDecoder(strict=False, parse_int=len, parse_float=len)
BETWEEN_VALUES = re.compile(r"[\s,]*")
SPANS_LINES = re.compile(rb"\s*(\[\s*([{\]\"]|$)|\{[ \t]*\n)")
TOO_DEEP = "nested too deeply"  # the one problem that the next piece can't mend


class Values(NamedTuple):
    records: list[bytes]
    lines: Sequence[int]


def json_values(head: bytes, pieces: Iterable[bytes], stream: FileStream) -> Iterator[Values]:
    return spanning_values(pieces, stream) if spans_lines(head) else line_values(pieces)


def spans_lines(head: bytes) -> bool:
    if SPANS_LINES.match(head):
        return True
    text = head[:MAX_PAGE_BYTES].decode(errors="replace").lstrip()
    try:
        return "\n" in text[: json.JSONDecoder().raw_decode(text)[1]]
    except ValueError, RecursionError:
        return False


def line_values(pieces: Iterable[bytes]) -> Iterator[Values]:
    for first, lines in whole_lines(pieces):
        numbers: Sequence[int] = range(first, first + len(lines))
        if not all(map(bytes.strip, lines)):
            numbers = [number for number in numbers if lines[number - first].strip()]
            lines = [lines[number - first] for number in numbers]
        yield Values(lines, numbers)


def spanning_values(pieces: Iterable[bytes], stream: FileStream) -> Iterator[Values]:
    """Broken JSON ends the file here: unlike a line's end, nothing marks where the next record starts."""
    text, line, in_array = "", 1, False
    # Bytes that aren't UTF-8 pass through, and spoil only their own record.
    for piece in chain(codecs.iterdecode(pieces, "utf-8", "surrogateescape"), [None]):
        text += piece or ""
        records, lines, position, counted, problem = [], [], 0, 0, ""
        while (position := skip_gap(text, position)) < len(text):
            if text[position] == ("]" if in_array else "["):
                in_array, position = not in_array, position + 1
                continue
            try:
                end = SCANNER.raw_decode(text, position)[1]
            except json.JSONDecodeError as error:
                problem = error.msg
                break
            except RecursionError:
                problem = TOO_DEEP
                break
            if piece and end == len(text) and text[-1] not in '}]"':
                break  # a number may go on in the next piece
            line += text.count("\n", counted, position)
            records.append(text[position:end].encode(errors="surrogateescape"))
            lines.append(line)
            counted, position = position, end
        line += text.count("\n", counted, position)
        text = text[position:]
        yield Values(records, lines)
        if len(text) > MAX_PAGE_BYTES:
            raise stream.fault(
                f"the JSON here is broken, or one value of over {MAX_PAGE_BYTES >> 20} MB", line
            )
        if problem == TOO_DEEP or (piece is None and (problem or in_array)):
            raise stream.fault(f"broken JSON: {problem or 'the array is never closed'}", line)


def skip_gap(text: str, position: int) -> int:
    gap = BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position
