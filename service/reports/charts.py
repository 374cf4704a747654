"""The geometry of a report's charts. Places are percentages of the plot, from its left and its top."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from consumers.buckets import DAY
from models.labels import LABELS
from service.campaigns.figures import amount, signed
from service.campaigns.result import ChangeView, Point

DATE_LABELS = 7
MOST_STRETCH = 4  # or a few minutes of a day would set the scale


class Tick(NamedTuple):
    place: float
    label: str


class Box(NamedTuple):
    kind: str
    left: float
    width: float
    top: float = 0
    height: float = 100


class Frame(NamedTuple):
    times: list[Tick]
    values: list[Tick]
    periods: list[Box]


class Scale(NamedTuple):
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


class Line(NamedTuple):
    topic: str
    path: str


class Whisker(NamedTuple):
    zero: float
    low: float
    middle: float
    high: float


class Timeline:
    """The first topic is the report's own."""

    def __init__(self, points: Sequence[Point]) -> None:
        self._topics = {topic: list(own) for topic, own in groupby(points, lambda point: point.topic)}
        self.own = next(iter(self._topics.values()))
        self._x = Scale(self.own[0].time.timestamp(), self.own[-1].until.timestamp())

    def volume(self) -> tuple[Frame, list[Box]]:
        """A point that a period's bound cut short is drawn at the rate of a whole step."""
        step = sorted(map(_seconds, self.own))[len(self.own) // 2]
        factors = [min(step / _seconds(point), MOST_STRETCH) for point in self.own]
        tallest = max(point.total * factor for point, factor in zip(self.own, factors, strict=True))
        y, ticks = _axis(0, max(tallest, 4), amount)
        bars = []
        for point, factor in zip(self.own, factors, strict=True):
            left, width, below = *self._across(point, point), 0.0
            for label in LABELS:
                above = below + getattr(point, label) * factor
                if above > below:
                    bars.append(Box(label, left + 0.08 * width, 0.84 * width, y(above), y(below) - y(above)))
                below = above
        return self._frame(ticks), bars

    def net(self) -> tuple[Frame, list[Line], str]:
        """A line for each topic, without rivals' thin points, and the band of the first one's interval."""
        shown = {
            topic: [
                point if point.net is not None and (own is self.own or not point.thin) else None
                for point in own
            ]
            for topic, own in self._topics.items()
        }
        values = [point.net or 0 for own in shown.values() for point in own if point]
        values += [bound or 0 for point in self.own for bound in (point.low, point.high)]
        y, ticks = _axis(min(-0.05, *values), max(0.05, *values), signed)

        def corners(run: Sequence[Point], field: str) -> list[str]:
            return [f"{self.middle(point):.2f},{y(getattr(point, field))}" for point in run]

        runs = {
            topic: [[point for point in run if point] for is_shown, run in groupby(own, bool) if is_shown]
            for topic, own in shown.items()
        }
        # "h0" with round caps draws a point that has no neighbour.
        lines = [
            Line(topic, "".join(f"M{' '.join(corners(run, 'net'))}h0" for run in own))
            for topic, own in runs.items()
        ]
        band = "".join(
            f"M{' '.join(corners(run, 'high') + corners(run[::-1], 'low'))}Z"
            for run in runs[self.own[0].topic]
        )
        return self._frame(ticks), lines, band

    def middle(self, point: Point) -> float:
        left, width = self._across(point, point)
        return left + width / 2

    def slots(self) -> list[tuple[Box, Point]]:
        return [(Box("slot", *self._across(point, point)), point) for point in self.own]

    def _across(self, first: Point, last: Point) -> tuple[float, float]:
        left = self._x(first.time.timestamp())
        return left, round(self._x(last.until.timestamp()) - left, 2)

    def _frame(self, values: list[Tick]) -> Frame:
        runs = [list(run) for _, run in groupby(self.own, lambda point: point.period)]
        periods = [Box(run[0].period, *self._across(run[0], run[-1])) for run in runs]
        times = [point.time for point in self.own]
        midnights = [time for time in times if not (time.hour or time.minute)]
        by_date = len(midnights) >= 3 or self._x.high - self._x.low > 4 * DAY
        marks = midnights if len(midnights) >= 3 else times
        every = math.ceil(len(marks) / DATE_LABELS)
        every = 7 * math.ceil(every / 7) if marks is midnights and every > 4 else every  # the same weekday
        ticks = [Tick(self._x(time.timestamp()), _time_label(time, by_date)) for time in marks[::every]]
        return Frame([tick for tick in ticks if tick.place < 92], values, periods if len(periods) > 1 else [])


def whiskers(changes: Sequence[ChangeView]) -> list[Whisker | None]:
    """On one scale, with zero in the middle."""
    bounds = [abs(bound) for change in changes for bound in (change.low, change.high) if bound is not None]
    reach = 1.08 * max([*bounds, 1e-9])
    x = Scale(-reach, reach)
    return [
        None
        if change.low is None or change.high is None or change.change is None
        else Whisker(x(0), x(change.low), x(change.change), x(change.high))
        for change in changes
    ]


def _axis(low: float, high: float, label: Callable[[float], str]) -> tuple[Scale, list[Tick]]:
    least = (high - low) / 5
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10.0 ** math.floor(math.log10(least))) >= least)
    marks = [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
    scale = Scale(marks[-1], marks[0])
    return scale, [Tick(scale(mark), label(mark) if mark else "0") for mark in marks]


def _seconds(point: Point) -> float:
    return point.until.timestamp() - point.time.timestamp()


def _time_label(time: datetime, by_date: bool) -> str:
    return f"{time.day} {time:%b}" if by_date else f"{time:%a %H:%M}"
