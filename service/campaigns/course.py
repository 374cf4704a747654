"""The counts behind a result: exact totals, and their course over time."""

import math
from collections.abc import Sequence
from datetime import UTC, tzinfo
from itertools import pairwise

from consumers.buckets import DAY, HOUR, MINUTE, POSTS, QUARTER, REPOSTS
from consumers.timeline import StepName, edges_of
from models.labels import LABELS, UNRATED, net_sentiment
from service.analysis.intervals import net_interval
from service.campaigns.coverage import Used
from service.campaigns.record import Record
from service.campaigns.result import PeriodName, Point, Totals
from service.times import Span, moment

# A step's name, its length, and the step that it is made of.
STEPS: list[tuple[str, int, StepName]] = [
    ("minute", MINUTE, "minute"),
    ("quarter", QUARTER, "quarter"),
    ("hour", HOUR, "hour"),
    ("6 hours", 6 * HOUR, "hour"),
    ("day", DAY, "day"),
    ("week", 7 * DAY, "day"),
]
MOST_POINTS, FEWEST_POINTS, POSTS_A_POINT = 120, 8, 30


def totals_of(record: Record, names: Sequence[str], used: Used) -> list[Totals]:
    spans: dict[PeriodName, Span] = {"baseline": used.baseline, "campaign": used.period}
    return [
        Totals(
            topic=name,
            period=period,
            total=sum(counts[POSTS]),
            **dict(zip(LABELS, counts[POSTS], strict=True)),
            reposts=sum(counts[REPOSTS]),
            net=net_sentiment(*counts[:UNRATED]),
        )
        for name in names
        for period, span in spans.items()
        for counts in record.between(name, span).tolist()
        if span.seconds
    ]


def points_of(record: Record, names: Sequence[str], used: Used, zone: tzinfo) -> tuple[str, list[Point]]:
    """At a step that suits the topic's volume. A period's bound always begins a new point."""
    whole = used.whole
    if not whole.seconds:
        return "day", []
    bucket = record.ceil(record.ceil(whole.start) + 1) - record.ceil(whole.start)
    wanted = min(MOST_POINTS, max(record.posts(names[0], whole) / POSTS_A_POINT, 3 * FEWEST_POINTS))
    step, seconds, unit = next((s for s in STEPS if s[1] >= max(bucket, whole.seconds / wanted)), STEPS[-1])
    fine = edges_of(*whole, unit, UTC if bucket == DAY else zone)
    if step == "6 hours":
        fine = [edge for edge in fine if moment(edge, zone).hour % 6 == 0]
    elif step == "week":
        fine = [edge for edge in fine if (edge - used.period.start + DAY // 2) % seconds < DAY]
    bounds = [bound for span in (used.baseline, used.period) if span.seconds for bound in span]
    edges = sorted({*bounds, *(record.nearest(edge) for edge in fine if whole.start < edge < whole.end)})
    points = []
    for name in names:
        counts = record.between(name, edges)
        nets = zip(*(column.tolist() for column in net_interval(counts)), strict=True)
        for (start, end), posts, (*net, thin) in zip(
            pairwise(edges), counts[:, POSTS].tolist(), nets, strict=True
        ):
            value, low, high = (None if math.isnan(each) else each for each in net)
            points.append(
                Point(
                    time=moment(start, zone),
                    until=moment(end, zone),
                    period=_period_at(start, used),
                    topic=name,
                    total=sum(posts),
                    **dict(zip(LABELS, posts, strict=True)),
                    net=value,
                    low=low,
                    high=high,
                    thin=thin,
                )
            )
    return step, points


def _period_at(time: int, used: Used) -> PeriodName:
    if used.period.start <= time < used.period.end:
        return "campaign"
    return "baseline" if used.baseline.start <= time < used.baseline.end else "between"
