"""A topic's counts, in sum and over time."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from consumers.buckets import POSTS, REPOSTS, STORED_STEPS
from consumers.timeline import StepName, read_series, summarise
from models.labels import LABELS, UNRATED, net_sentiment
from service.api.context import Context, KnownTopic
from service.api.ranges import Range
from service.times import moment

router = APIRouter(tags=["counts"])


class Counts(BaseModel):
    negative: int
    neutral: int
    positive: int
    unrated: int
    total: int
    net: float | None
    reposts: int


class Bounds(BaseModel):
    """What was used: the range asked for, widened to the buckets that Redis still holds."""

    topic: str
    start: datetime | None = Field(serialization_alias="from")
    end: datetime | None = Field(serialization_alias="to")
    step: str


class Summary(Counts, Bounds):
    pass


class Point(Counts):
    time: datetime


class Series(Bounds):
    tz: str
    points: list[Point]


def counts_of(bucket: Sequence[int]) -> dict[str, Any]:
    posts = bucket[POSTS]
    derived = {"total": sum(posts), "net": net_sentiment(*posts[:UNRATED]), "reposts": sum(bucket[REPOSTS])}
    return dict(zip(LABELS, posts, strict=True)) | derived


@router.get("/topics/{name}/summary")
def summary(topic: KnownTopic, span: Range, context: Context) -> Summary:
    """All stored time when no range is given."""
    found = summarise(context.store, [topic.name], span.start, span.end)
    start, end = (moment(time, span.zone) if found.end else None for time in (found.start, found.end))
    step = STORED_STEPS[found.step]
    return Summary(topic=topic.name, start=start, end=end, step=step, **counts_of(found.counts[0].tolist()))


@router.get("/topics/{name}/series")
def series(topic: KnownTopic, span: Range, context: Context, step: StepName | None = None) -> Series:
    """Zero-filled. Where the step asked for is no longer kept, a longer one is used and named."""
    found = read_series(context.store, [topic.name], span.start, span.end, step, span.zone)
    times = [moment(edge, found.zone) for edge in found.edges]
    points = [
        Point(time=time, **counts_of(bucket))
        for time, bucket in zip(times, found.counts[0].tolist(), strict=False)
    ]
    start, end = (times[0], times[-1]) if times else (None, None)
    return Series(topic=topic.name, start=start, end=end, step=found.step, tz=str(found.zone), points=points)
