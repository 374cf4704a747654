"""Times as services and spreadsheets write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import groupby
from math import nan

import numpy as np

from consumers.formats.posts import NO_TIME
from models.arrays import Integers

# 1973 to 2200. In this span a number's size tells its unit.
EARLIEST_EPOCH_SECONDS = 1e8
LATEST_SECONDS = 7_258_118_400

MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate(
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"), 1
    )
}
TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
EPOCH = re.compile(r"-?(0|\d{9,19})(\.\d+)?")


def parse_time(written: str) -> datetime | float | None:
    """ISO 8601, Twitter's form or a count from 1970. None for anything else."""
    written = written.strip()
    if EPOCH.fullmatch(written):
        return float(written)
    if twitter := TWITTER.fullmatch(written):
        month, day, clock, offset, year = twitter.groups()
        written = f"{year}-{MONTHS.get(month)}-{day}T{clock}{offset}"
    with suppress(ValueError):
        return datetime.fromisoformat(written.upper().replace(" UTC", "Z"))
    return None


def counted_seconds(count: float) -> float:
    """Seconds, from a count of seconds, milliseconds, microseconds or nanoseconds; NaN if it is none."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if EARLIEST_EPOCH_SECONDS * per_second <= count < LATEST_SECONDS * per_second:
            return count / per_second
    return nan


def milliseconds(times: Sequence[datetime | float | None], zone: tzinfo) -> Integers:
    """NO_TIME for a time that is missing, before 1970 or absurdly late."""
    # In a busy stream neighbours mostly share their second, and comparing is far quicker than converting.
    runs = [(time, len(list(same))) for time, same in groupby(times)]
    seconds = np.array(
        [
            nan
            if time is None
            else (time if time.tzinfo else time.replace(tzinfo=zone)).timestamp()
            if isinstance(time, datetime)
            else counted_seconds(time)
            for time, _ in runs
        ],
        np.float64,
    ).repeat([length for _, length in runs])
    plausible = (seconds > 0) & (seconds < LATEST_SECONDS)
    # Rounded before it is cut, as the nearest float may lie just below a whole millisecond.
    return np.where(plausible, np.rint(seconds * 1e6), 1000 * NO_TIME).astype(np.int64) // 1000
