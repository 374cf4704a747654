"""Times as people and the API write them."""

import re
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from models.errors import MoodwireError

DIGITS_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
# As in posts. It is the year 5138 in seconds, and 1973 in milliseconds.
LEAST_MILLISECONDS = 1e11


class Span(NamedTuple):
    start: int
    end: int

    @property
    def seconds(self) -> int:
        return self.end - self.start


def moment(seconds: float, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(seconds, zone)


def epoch_seconds(time: datetime, zone: tzinfo = UTC) -> float:
    """A time with no zone of its own is in `zone`."""
    return time.replace(tzinfo=time.tzinfo or zone).timestamp()


def count_as_seconds(count: float) -> float:
    """A count from 1970 is in seconds if it has up to 11 digits, and else in milliseconds."""
    return count if count < LEAST_MILLISECONDS else count / 1000


def with_dashes(written: str) -> str:
    """20270131 is a date, not a moment in 1970. Any other text stays as it is."""
    digits = DIGITS_DATE.fullmatch(written)
    return "-".join(digits.groups()) if digits else written


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise MoodwireError(f"There is no time zone {name!r}. Use a name such as Europe/Paris.") from None
