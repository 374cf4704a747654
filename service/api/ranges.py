"""The query parameters that choose a range of time."""

import math
import re
from datetime import UTC, datetime, tzinfo
from typing import Annotated, NamedTuple

from fastapi import Depends, Query
from pydantic import BeforeValidator

from service.times import count_as_seconds, epoch_seconds, moment, with_dashes, zone_named

LAST_SECOND = int(datetime(9000, 1, 1, tzinfo=UTC).timestamp())
TIME_FORMS = "ISO 8601, or epoch seconds, or from 12 digits on milliseconds"
COUNT = re.compile(r"\d+(\.\d*)?")
# In a URL, the plus of an offset that was not escaped arrives as a space.
SPACE_FOR_PLUS = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


def _as_meant(written: str | None) -> datetime | str | None:
    if not written:
        return None
    written = with_dashes(written)
    if COUNT.fullmatch(written):  # pydantic would take 99999999999 for milliseconds
        return moment(min(count_as_seconds(float(written)), LAST_SECOND))
    return SPACE_FOR_PLUS.sub(r"\1+", written)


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
    return UTC if tz == "UTC" else zone_named(tz)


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
