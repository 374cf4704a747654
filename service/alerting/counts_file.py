"""Reads a CSV of `timestamp,value` or `timestamp,negative,neutral,positive`."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from consumers.files.dates import AmbiguousTimeError, chosen_zone, read_time
from consumers.files.delimited import DELIMITERS, Parser, split_loosely
from consumers.files.header import HEADER_WITHIN_ROWS
from consumers.files.lines import as_text, whole_lines, with_plain_line_ends
from consumers.files.names import USUAL_NAMES, fold
from consumers.files.options import FileOptions
from consumers.files.stream import FileStream, open_stream
from consumers.formats.posts import NO_TIME
from consumers.formats.times import milliseconds
from models.arrays import Doubles
from models.labels import LABELS, SENTIMENTS, UNRATED
from service.alerting.detectors.state import Series, series_of

MAX_BUCKETS = 5_000_000
JITTER = 0.1  # of a step
VOLUME_NAMES = ("value", "count", "total", "posts", "volume")
PLAIN_NUMBER = re.compile(r"\+?\d{1,12}([.,]\d*)?([eE][+-]?0?\d)?")
GROUPED_NUMBER = re.compile(r"\d{1,3}([, '’\xa0\u202f]\d{3}){1,3}(\.\d*)?")
TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Counts(NamedTuple):
    series: Series
    zones: list[tuple[float, tzinfo]]  # the offset that times were written in, from each change on


class Layout(NamedTuple):
    row: int
    delimiter: str
    names: list[str]
    time: int
    labels: dict[int, int]  # the column of each label; a plain volume counts as unrated


def read_counts_file(path: Path, options: FileOptions) -> Counts:
    """Rows may come in any order. A missing row is a step without posts."""
    zone = chosen_zone(options.timezone or "UTC")
    with open_stream(path) as stream:
        pieces = stream.pieces(1 << 20)
        if options.encoding:
            pieces = stream.transcode(pieces, options.encoding)
        blocks = whole_lines(with_plain_line_ends(pieces))
        lines = list(islice((line for block in blocks for line in as_text(block, stream)), MAX_BUCKETS + 1))
        if len(lines) > MAX_BUCKETS:
            raise stream.fault(f"more than the limit of {MAX_BUCKETS:,} rows; use a longer step")
        rows = list(_rows(lines, _find_layout(lines, stream), zone, options, stream))
    if len(rows) < 2:
        raise stream.fault("a backtest needs at least two rows of counts below the header")
    numbers, times, counts = zip(*rows, strict=True)
    stamps = milliseconds(times, zone)
    if stamps.min() == NO_TIME:
        raise stream.fault("the time is missing, or not between 1970 and 2200", numbers[stamps.argmin()])
    order = np.argsort(stamps, kind="stable")
    seconds = stamps[order] / 1000
    step, places = _places(seconds, np.array(numbers)[order].tolist(), stream)
    posts = np.zeros((places[-1] + 1, len(LABELS)))
    posts[places] = np.array(counts)[order]
    in_order = [times[row] for row in order.tolist()]
    return Counts(series_of(seconds[0], step, posts), _zones(seconds.tolist(), in_order, zone))


def _zones(
    seconds: list[float], times: list[datetime | float | None], usual: tzinfo
) -> list[tuple[float, tzinfo]]:
    zones: list[tuple[float, tzinfo]] = []
    for second, time in zip(seconds, times, strict=True):
        written = (time.tzinfo if isinstance(time, datetime) else None) or usual
        if not zones or zones[-1][1] != written:
            zones.append((second, written))
    return zones


def _find_layout(lines: list[str], stream: FileStream) -> Layout:
    for row, line in enumerate(lines[:HEADER_WITHIN_ROWS]):
        for delimiter in DELIMITERS:
            names = [fold(name) for name in split_loosely(line, delimiter)]
            time = next((name for name in map(fold, USUAL_NAMES["time"]) if name in names), None)
            volume = next((name for name in VOLUME_NAMES if name in names), None)
            labels = {label: names.index(name) for label, name in enumerate(LABELS) if name in names}
            if time and labels.keys() - {UNRATED} and (missing := set(SENTIMENTS) - set(names)):
                raise stream.fault(f"the header has no column {' or '.join(sorted(missing))}", row + 1)
            if time and (volume or len(labels) >= len(SENTIMENTS)):
                used = labels if len(labels) >= len(SENTIMENTS) else {UNRATED: names.index(volume or "")}
                if twice := [
                    names[at] for at in (names.index(time), *used.values()) if names.count(names[at]) > 1
                ]:
                    raise stream.fault(f"the header has the column {twice[0]} twice", row + 1)
                return Layout(row, delimiter, names, names.index(time), used)
    raise stream.fault(
        "no header; the first row should be timestamp,value or timestamp,negative,neutral,positive"
    )


def _rows(
    lines: list[str], layout: Layout, zone: ZoneInfo, options: FileOptions, stream: FileStream
) -> Iterator[tuple[int, datetime | float | None, list[float]]]:
    table = Parser(layout.delimiter).feed(lines[layout.row + 1 :], None, is_last=True)
    width = max(layout.time, *layout.labels.values()) + 1
    for cells, number in zip(table.cells, table.lines, strict=True):
        line = layout.row + 1 + number
        if not any(map(str.strip, cells)) or (
            cells[-1][-1:].isalpha() and list(map(fold, cells)) == layout.names
        ):
            continue
        if len(cells) < width or any(map(str.strip, cells[len(layout.names) :])):
            raise stream.fault(f"the row has {len(cells)} cells and the header {len(layout.names)}", line)
        counts = [0.0] * len(LABELS)
        try:
            time = read_time(cells[layout.time], zone, options.date_order)
            for label, column in layout.labels.items():
                counts[label] = _count(cells[column].strip(), layout.delimiter)
        except (ValueError, AmbiguousTimeError) as error:
            raise stream.fault(str(error).replace("--time-column and ", ""), line) from None
        yield line, time, counts


@lru_cache(maxsize=4096)  # the same counts come again and again
def _count(written: str, delimiter: str) -> float:
    # Where commas separate the cells, the point is the decimal mark.
    if TWO_READINGS.fullmatch(written) and delimiter != ",":
        raise ValueError(f"{written!r} could hold thousands or decimals; write counts as plain digits")
    if GROUPED_NUMBER.fullmatch(written):
        return float(re.sub(r"[^\d.]", "", written))
    if PLAIN_NUMBER.fullmatch(written):
        return float(written.replace(",", "."))
    raise ValueError(f"{written[:40]!r} is not a count; write a number that is 0 or more")


def _places(seconds: Doubles, lines: list[int], stream: FileStream) -> tuple[float, list[int]]:
    """The step, and which bucket each row is."""
    gaps = np.diff(seconds)
    if not gaps.all():
        first, second = lines[gaps.argmin()], lines[gaps.argmin() + 1]
        raise stream.fault(
            f"the same time as on line {first}; give one row a step, in UTC or with offsets", second
        )
    lengths, frequencies = np.unique(gaps, return_counts=True)
    step = float(lengths[frequencies.argmax()])
    if step < 1:
        raise stream.fault("the step is less than a second; sum the counts by second or longer")
    # Where rows without posts are left out, the commonest gap may be several steps.
    if lengths[0] % 60 == 0 and not (lengths % lengths[0]).any():
        step = float(lengths[0])
    steps = (seconds - seconds[0]) / step
    if steps[-1] >= MAX_BUCKETS:
        raise stream.fault(
            f"the times span more than the limit of {MAX_BUCKETS:,} steps", lines[gaps.argmax() + 1]
        )
    places = np.rint(steps).astype(np.int64)
    odd = (np.abs(steps - places) > JITTER) | (np.diff(places, prepend=-1) == 0)
    if odd.any():
        raise stream.fault(f"the time is off the regular step of {step:g} seconds", lines[odd.argmax()])
    return step, places.tolist()
