"""Periods as people write them, and as reports show them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from consumers.buckets import DAY, HOUR, MINUTE
from consumers.files.dates import AmbiguousTimeError, read_time
from consumers.files.options import DateOrder
from consumers.formats.times import LATEST_SECONDS
from models.errors import MoodwireError
from service.times import Span, count_as_seconds, moment, with_dashes

UNITS = {"minutes": MINUTE, "mins": MINUTE, "hours": HOUR, "hrs": HOUR, "days": DAY, "weeks": 7 * DAY}
LENGTH = re.compile(r"(\d{1,5}(?:\.\d+)?) ?([a-z]+)")
BETWEEN = re.compile(r"\.{2,}|[/,:–…]| (?:to|-) ")
TIME_OF_DAY = re.compile(r"\d:\d|\dT\d|\d ?[ap]m", re.IGNORECASE)
EPOCH = re.compile(r"\d{9,}(\.\d+)?")
LONGEST_TEXT = 200


@dataclass(frozen=True)
class Calendar:
    """Reads and writes times in one zone. `place` names the option or field that a text came from."""

    zone: ZoneInfo
    date_order: DateOrder | None = None

    def start(self, text: str, place: str) -> int:
        text = text.strip()
        try:
            found = read_time(with_dashes(text), self.zone, self.date_order)
        except AmbiguousTimeError as error:
            raise MoodwireError(f"{place}: {error}, or write it as 2027-01-31.") from None
        except ValueError:
            found = None
        if isinstance(found, datetime):
            seconds = found.timestamp()
        elif EPOCH.fullmatch(text):
            seconds = count_as_seconds(float(text))
        else:
            raise MoodwireError(
                f"{place}: {text[:LONGEST_TEXT]!r} is not a date. Write 2027-01-31 or 2027-01-31T10:00."
            )
        if not 0 <= seconds < LATEST_SECONDS:
            raise MoodwireError(f"{place}: {text!r} is not between the years 1970 and 2200.")
        return int(seconds)

    def end(self, text: str, place: str) -> int:
        """A date with no time includes that day."""
        seconds = self.start(text, place)
        is_date = not TIME_OF_DAY.search(text) and not EPOCH.fullmatch(text.strip())
        return self._shifted(seconds, DAY) if is_date else seconds

    def period(self, start: str, end: str, places: tuple[str, str]) -> Span:
        """`end` may be a length."""
        first, length = self.start(start, places[0]), _length(end)
        last = self.end(end, places[1]) if length is None else self._shifted(first, length)
        if last <= first:
            raise MoodwireError(f"{places[1]} ({end}) must be after {places[0]} ({start}).")
        return Span(first, last)

    def baseline(self, text: str | None, period: Span, place: str) -> Span:
        """Two times, a start, or a length. By default as long as the period, and just before it."""
        if not text:
            return self._before(period.start, self._clock_seconds(period))
        if length := _length(text):
            return self._before(period.start, length)
        for cut in BETWEEN.finditer(text[:LONGEST_TEXT]):
            start, end = text[: cut.start()], text[cut.end() :]
            if cut[0].startswith("..") or (self._is_time(start) and self._is_time(end)):
                return self.baseline_between(start, end, period, (f"{place}'s start", f"{place}'s end"))
        if not self._is_time(text):
            raise MoodwireError(
                f"{place}: {text[:LONGEST_TEXT]!r} is not a period. Write two dates, as in "
                "2027-01-01..2027-01-07, or a length such as 7d, 36h or 2w."
            )
        return self.baseline_between(text, None, period, (place, place))

    def baseline_between(
        self, start: str | None, end: str | None, period: Span, places: tuple[str, str]
    ) -> Span:
        """With no end it runs up to the period; with no start it is as long as the period."""
        if start and end:
            baseline = self.period(start, end, places)
        else:
            last = self.end(end, places[1]) if end else period.start
            baseline = self._before(last, self._clock_seconds(period))
            baseline = Span(self.start(start, places[0]), last) if start else baseline
        # A last date on which the period begins can only mean "up to the period".
        if end and _length(end) is None and self.start(end, places[1]) <= period.start < baseline.end:
            baseline = baseline._replace(end=period.start)
        if baseline.seconds <= 0 or (baseline.start < period.end and period.start < baseline.end):
            raise MoodwireError(
                f"The baseline must not overlap the campaign, which is {self.describe(period)}. "
                f"Change {' or '.join(dict.fromkeys(places))}."
            )
        return baseline

    def describe(self, span: Span) -> str:
        """Whole days are named by their first and last date, both included."""
        start, end = moment(span.start, self.zone), moment(span.end, self.zone)
        if start.time() == end.time() == time() and span.seconds:
            dates = dict.fromkeys([_date(start), _date(end - timedelta(days=1))])
            return " to ".join(dates)
        until = f"{end:%H:%M}" if start.date() == end.date() else self.name(span.end)
        return f"{self.name(span.start)} to {until}"

    def name(self, seconds: float) -> str:
        local = moment(seconds, self.zone)
        return f"{_date(local)} {local:%H:%M}"

    def _is_time(self, text: str) -> bool:
        with suppress(MoodwireError):
            self.start(text, "")
            return True
        return False

    def _before(self, end: int, seconds: int) -> Span:
        return Span(max(self._shifted(end, -seconds), 0), end)

    def _shifted(self, start: int, seconds: int) -> int:
        """Whole days are the calendar's, which may have 23 or 25 hours."""
        if seconds % DAY:
            return start + seconds
        return int((moment(start, self.zone) + timedelta(seconds=seconds)).timestamp())

    def _clock_seconds(self, span: Span) -> int:
        on_the_clock = int((moment(span.end, self.zone) - moment(span.start, self.zone)).total_seconds())
        return span.seconds if on_the_clock % DAY or not on_the_clock else on_the_clock


def _length(text: str) -> int | None:
    found = LENGTH.fullmatch(text.strip().lower())
    unit = found and next((seconds for name, seconds in UNITS.items() if name.startswith(found[2])), None)
    return round(float(found[1]) * unit) if found and unit else None


def _date(local: datetime) -> str:
    return f"{local:%a} {local.day} {local:%b %Y}"
