"""Times in a file's cells. What could be read in two ways is refused."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser
from pydantic import ValidationError

from consumers.files.options import DateOrder
from consumers.formats.fields import Fields
from consumers.formats.times import parse_time
from models.errors import MoodwireError

MISSING = {"", "-", "na", "n/a", "nan", "nat", "none", "null"}
YEAR_LAST = re.compile(r"(\d\d?)[/.-] ?(\d\d?)[/.-] ?(\d{4}|\d\d)(?!\d),?(?: +(\d\d?):)?(.*)", re.DOTALL)
SERIAL_DAY = re.compile(r"[2-7]\d{4}([.,]\d+)?")
SERIAL_START = datetime(1899, 12, 30)
DECIMAL_EPOCH = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
# dateutil reads the sign in "GMT+2" the POSIX way, which is the reverse of what people mean.
# A zone's name after the offset adds nothing.
BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([^()]*\)$|(?<=[+-]\d{4}) [A-Z]{3,5}$")
LONGEST = 100


class AmbiguousTimeError(Exception):
    """The whole file needs an option, unlike a ValueError, which is one row's fault."""


def chosen_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(Fields(timezone=name).timezone)
    except ValidationError:
        raise MoodwireError(f"--timezone: '{name}' is not a zone; use a name such as Europe/Paris") from None


@lru_cache(maxsize=4096)
def read_time(written: str, zone: ZoneInfo, order: DateOrder | None) -> datetime | float | None:
    """A time with its zone, or a count from 1970. None for an empty cell."""
    time = parse_time(written)
    if time is None:
        written = written.strip()
        if written.lower() in MISSING:
            return None
        try:
            time = read_unusual(written, zone, order)
        except ValueError, ArithmeticError:
            raise ValueError(
                f"{written[:LONGEST]!r} is not a date and time; write it as 2027-01-31 10:00, "
                "or see --time-column and --date-order"
            ) from None
    if isinstance(time, datetime):
        # Records carry offsets in whole minutes, which old local times don't have.
        offset = (time if time.tzinfo else time.replace(tzinfo=zone)).utcoffset() or timedelta()
        return time.replace(tzinfo=fixed_zone(offset))
    return time


@lru_cache(maxsize=256)
def fixed_zone(offset: timedelta) -> tzinfo:
    return timezone(timedelta(minutes=int(offset.total_seconds() / 60)))


def read_unusual(written: str, zone: ZoneInfo, order: DateOrder | None) -> datetime | float:
    if len(written) > LONGEST:
        raise ValueError
    if SERIAL_DAY.fullmatch(written):
        return SERIAL_START + timedelta(seconds=round(float(written.replace(",", ".")) * 86400))
    if DECIMAL_EPOCH.fullmatch(written):
        raise ValueError  # rounded by a spreadsheet, by up to days
    if year_last := YEAR_LAST.fullmatch(written):
        written = year_first(year_last, order)
        if time := parse_time(written):
            return time
    return read_words(written, zone)


def year_first(found: re.Match[str], order: DateOrder | None) -> str:
    first, second, year, hour, rest = found.groups()
    if order is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise AmbiguousTimeError(
            f"{found[0]!r} could have the day or the month first; "
            "say which with --date-order day-first or --date-order month-first"
        )
    is_day_first = order is DateOrder.DAY_FIRST if order else int(first) > 12
    day, month = (first, second) if is_day_first else (second, first)
    if int(month) > 12:
        raise ValueError
    century = "" if len(year) == 4 else "20" if year < "70" else "19"
    return f"{century}{year}-{month:0>2}-{day:0>2}" + (f" {hour:0>2}:" if hour else "") + rest


def read_words(written: str, zone: ZoneInfo) -> datetime:
    """Such as `31 Jan 2027, 3:04 PM`, `2027/01/31` or `Mon Apr 06 22:19:45 PDT 2009`."""

    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name is None:
            return None
        for month in (1, 7):
            if (season := datetime(2024, month, 1, tzinfo=zone)).tzname() == name:
                return timezone(season.utcoffset() or timedelta())
        raise AmbiguousTimeError(
            f"{written!r} has a zone's abbreviation, and those are not unique; name the zone with --timezone"
        )

    text = BEFORE_OFFSET.sub("", written)
    # dateutil fills in what is missing and settles what is unclear: two readings show if it did either.
    time = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=zone_named)
    is_year_first = text[:4].isdecimal()
    if time != parser.parse(
        text, default=datetime(2004, 3, 3), tzinfos=zone_named, dayfirst=not is_year_first
    ):
        raise ValueError
    return time
