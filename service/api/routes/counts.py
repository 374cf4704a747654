"""A topic's counts, in sum and over time."""

import time
from datetime import datetime, tzinfo
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from consumers.buckets import POSTS, STORED_STEPS, Clock
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.counts import read_counts
from consumers.store.models import read_swaps
from consumers.timeline import RangeError, StepName, read_series, summarise
from service.analysis.beginnings import first_bucket
from service.analysis.change import changes
from service.analysis.ranges import RangeChoice, RangeName, bounds_of, fitting_ranges, fitting_step
from service.api.context import Context, KnownTopic
from service.api.ranges import Range, TimeRange
from service.api.views.counts import ChangeView, Counts, as_json, counts_of
from service.times import moment

router = APIRouter(tags=["counts"])

NamedRange = Annotated[
    RangeChoice | None,
    Query(alias="range", description="Ends at the newest post. `auto` follows the topic's volume."),
]


class Bounds(BaseModel):
    """What was used: the range asked for, widened to the buckets that Redis still holds."""

    topic: str
    start: datetime | None = Field(alias="from")
    end: datetime | None = Field(alias="to")
    step: str
    range: RangeName | None


class Summary(Counts, Bounds):
    change: ChangeView | None = Field(description="Only with `compare=true`")


class Point(Counts):
    time: datetime


class SwapMark(BaseModel):
    time: datetime
    version: str
    previous: str
    reason: str


class Series(Bounds):
    tz: str
    points: list[Point]
    data_begins_at: datetime | None = Field(description="The topic has no post before this")
    model_swaps: list[SwapMark]


@router.get("/topics/{name}/summary", response_model=Summary)
def summary(
    topic: KnownTopic, span: Range, context: Context, named: NamedRange = None, compare: bool = False
) -> Response:
    """All stored time when no range is given."""
    store, clock = context.store, read_clock(context.store)
    range_name, span = _resolved(store, topic.name, named, span, clock)
    found = summarise(store, [topic.name], span.start, span.end)
    change = None
    if compare:
        change = changes(
            partial(read_counts, store), [topic.name], found.counts, found.start, found.end, clock
        )[0]._asdict()
    bounds = _bounds(topic.name, [found.start, found.end] if found.end else [], span.zone, range_name)
    return as_json(
        bounds | {"step": STORED_STEPS[found.step], **counts_of(found.counts)[0], "change": change}
    )


@router.get("/topics/{name}/series", response_model=Series)
def series(
    topic: KnownTopic, span: Range, context: Context, step: StepName | None = None, named: NamedRange = None
) -> Response:
    """Zero-filled. Where the step asked for is no longer kept, a longer one is used and named.

    With `range` and no `step`, the step follows the topic's volume.
    """
    store, clock = context.store, read_clock(context.store)
    range_name, span = _resolved(store, topic.name, named, span, clock)
    if named and not step and span.start is not None:
        posts = int(summarise(store, [topic.name], span.start, span.end).counts[0, POSTS].sum())
        step = fitting_step((span.end or clock.newest or 0) - span.start, posts)
    found = read_series(store, [topic.name], span.start, span.end, step, span.zone)
    edges, zone = found.edges, found.zone
    begins = first_bucket(partial(read_counts, store), topic.name, clock)
    points = zip(edges, counts_of(found.counts[0]), strict=False)
    swaps = [swap for swap in reversed(read_swaps(store)) if edges and edges[0] <= swap.at < edges[-1]]
    return as_json(
        _bounds(topic.name, edges, zone, range_name)
        | {
            "step": found.step,
            "tz": str(zone),
            "points": [{"time": moment(edge, zone), **counts} for edge, counts in points],
            "data_begins_at": None if begins is None else moment(begins, zone),
            "model_swaps": [
                {"time": moment(s.at, zone), "version": s.version, "previous": s.previous, "reason": s.reason}
                for s in swaps
            ],
        }
    )


def _resolved(
    store: Store, topic: str, named: RangeChoice | None, span: TimeRange, clock: Clock
) -> tuple[RangeName | None, TimeRange]:
    """`auto` gives way to `from` and `to`, and then chooses only the step."""
    if span.start is not None or span.end is not None:
        if named not in (None, "auto"):
            raise RangeError("Give either `range`, or `from` and `to`.")
        return None, span
    if named is None or clock.newest is None:
        return None, span
    name = (
        fitting_ranges(partial(read_counts, store), [topic], clock, time.time())[0]
        if named == "auto"
        else named
    )
    return name, TimeRange(*bounds_of(name, clock, span.zone), span.zone)


def _bounds(topic: str, edges: list[int], zone: tzinfo, range_name: RangeName | None) -> dict[str, Any]:
    start, end = (moment(edges[0], zone), moment(edges[-1], zone)) if edges else (None, None)
    return {"topic": topic, "from": start, "to": end, "range": range_name}
