"""The query parameters that choose a range of time."""

import math
import re
from datetime import UTC, datetime, tzinfo
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Query
from pydantic import BeforeValidator

from service.times import epoch_seconds

LAST_SECOND = int(datetime(9000, 1, 1, tzinfo=UTC).timestamp())
TIME_FORMS = "ISO 8601, or epoch seconds or milliseconds"
# In a URL, the plus of an offset that was not escaped arrives as a space.
SPACE_FOR_PLUS = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


def _as_meant(written: str | None) -> str | None:
    return SPACE_FOR_PLUS.sub(r"\1+", written) if written else None


Bound = Annotated[datetime | None, BeforeValidator(_as_meant)]


class TimeRange(NamedTuple):
    start: int | None
    end: int | None
    zone: tzinfo


async def _zone(
    tz: Annotated[
        str, Query(max_length=64, description="For days, hours and times that name no zone")
    ] = "UTC",
) -> tzinfo:
    try:
        return UTC if tz == "UTC" else ZoneInfo(tz)
    except (KeyError, ValueError, OSError) as error:
        raise HTTPException(
            422, f"tz: there is no time zone {tz!r}. Use a name such as Europe/Paris."
        ) from error


Zone = Annotated[tzinfo, Depends(_zone)]


async def _range(
    zone: Zone,
    start: Annotated[Bound, Query(alias="from", description=f"Inclusive; {TIME_FORMS}")] = None,
    end: Annotated[Bound, Query(alias="to", description=f"Exclusive; {TIME_FORMS}")] = None,
) -> TimeRange:
    return TimeRange(
        None if start is None else _within_bounds(math.floor(epoch_seconds(start, zone))),
        None if end is None else _within_bounds(math.ceil(epoch_seconds(end, zone))),
        zone,
    )


def _within_bounds(seconds: int) -> int:
    return min(max(seconds, 0), LAST_SECOND)


Range = Annotated[TimeRange, Depends(_range)]
