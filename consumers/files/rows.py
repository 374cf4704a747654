"""The cells of rows, from a table or from JSON objects, to plain posts."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from itertools import repeat
from zoneinfo import ZoneInfo

from consumers.files.dates import AmbiguousTimeError, read_time
from consumers.files.names import CLOCK
from consumers.files.options import FileOptions
from consumers.files.stream import FileStream
from consumers.formats.decoder import Decoder
from consumers.formats.limits import MAX_NAME_CHARACTERS
from consumers.formats.outcomes import Post
from consumers.formats.posts import TOPIC_SEPARATOR
from consumers.topics.topic import MAX_NAME_LENGTH

# A spreadsheet keeps 15 digits of a number. A few real ids look like this too, so they can't just be dropped.
ZEROED = re.compile(r"\d{15}0+|\d{16,}[.,]0+|\d{1,3}([,. ']\d{3}){5,}([.,]0+)?")
WHOLE_NUMBER = re.compile(r"\d{1,15}\.0")
# In place of a lost id: a placeholder, a cell too narrow, a formula's error, a float's few digits.
NO_ID = re.compile(r"-|n/?a|nan|none|null|#+|#n/a|#[a-z/0]+[!?]|\d[.,]\d+e\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """What the readers of one file share."""

    stream: FileStream
    options: FileOptions
    decoder: Decoder
    zone: ZoneInfo
    for_counting: bool


def posts_from_cells(
    cells: Mapping[str, Sequence[str]], lines: Sequence[int], reading: Reading
) -> tuple[list[Post], dict[int, str]]:
    """`cells` has a column for each role that the file has. Also gives, by row, why a time can't be read."""

    def stripped(role: str) -> Sequence[str | None]:
        return list(map(str.strip, cells[role])) if role in cells else [None] * len(lines)

    texts, ids, authors = cells["text"], stripped("id"), stripped("author")
    if "id" in cells and "." in "".join(cells["id"]):
        ids = [each[:-2] if each and WHOLE_NUMBER.fullmatch(each) else each for each in ids]
    times: Sequence[datetime | float | None] = [None] * len(lines)
    faults: dict[int, str] = {}
    if reading.for_counting:
        if "time" in cells:
            times, faults = read_times(cells, lines, reading)
        if "id" in cells:
            ids = list(map(distinct_id, ids, texts, times, authors, strict=False))
    topics = map(topic_names, cells["topic"]) if "topic" in cells else repeat("")
    return list(map(Post, texts, ids, times, stripped("language"), authors, topics, strict=False)), faults


def read_times(
    cells: Mapping[str, Sequence[str]], lines: Sequence[int], reading: Reading
) -> tuple[list[datetime | float | None], dict[int, str]]:
    written = cells["time"]
    if CLOCK in cells:
        written = list(map(with_clock, written, cells[CLOCK], strict=False))
    times, faults = [], {}
    for row, cell in enumerate(written):
        try:
            times.append(read_time(cell, reading.zone, reading.options.date_order))
        except AmbiguousTimeError as error:
            raise reading.stream.fault(str(error), lines[row]) from None
        except ValueError as error:
            times.append(None)
            faults[row] = str(error)
    return times, faults


def with_clock(date: str, clock: str) -> str:
    day = date.strip().removesuffix("T00:00:00")
    return f"{day} {clock.strip()}" if day and ":" in clock and ":" not in day else date


def distinct_id(
    written: str | None, text: str, time: datetime | float | None, author: str | None
) -> str | None:
    """An id that may have been rounded also gets a digest of its post, so only true repeats share it."""
    if not written or NO_ID.fullmatch(written):
        return None
    if written.endswith("0") and ZEROED.fullmatch(written):
        digest = blake2b(f"{text}\0{time}\0{author}".encode(), digest_size=8)
        return f"{written}~{digest.hexdigest()}"
    return written


@lru_cache(maxsize=64)
def topic_names(cell: str) -> str:
    """Each name in a form that a topic may have, so that no post is left out of its topic."""
    if len(cell) > MAX_NAME_CHARACTERS:
        return cell  # for the decoder to refuse
    written = unicodedata.normalize("NFKC", cell).replace("/", "-")
    names = (
        "".join(filter(str.isprintable, " ".join(name.split())))[:MAX_NAME_LENGTH].strip()
        for name in written.split(TOPIC_SEPARATOR)
    )
    return TOPIC_SEPARATOR.join(filter(None, names))
