"""Every topic at a glance."""

import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from consumers.buckets import POSTS
from consumers.store.clock import read_clock
from consumers.store.topics import read_topics
from service.analysis.intervals import net_interval
from service.analysis.overview import Glance, glance
from service.analysis.ranges import RangeChoice, RangeName, fitting_ranges
from service.api.context import Context
from service.api.ranges import Zone
from service.api.views.counts import ChangeView, Counts, as_json, counts_of
from service.times import moment

router = APIRouter(tags=["counts"])


class Sparkline(BaseModel):
    start: datetime = Field(alias="from")
    step_seconds: int
    total: list[int]
    net: list[float | None]
    thin: list[bool]


class Heading(BaseModel):
    topic: str
    range: RangeName
    start: datetime = Field(alias="from")
    end: datetime = Field(alias="to")


class Row(Counts, Heading):
    change: ChangeView
    sparkline: Sparkline


class Overview(BaseModel):
    topics: list[Row] = Field(description="Empty until a post has been counted")


@router.get("/overview", response_model=Overview)
def overview(
    context: Context, zone: Zone, named: Annotated[RangeChoice, Query(alias="range")] = "auto"
) -> Response:
    """Ranges end at the newest post. With `auto`, each topic has the one that suits its volume."""
    store, clock = context.store, read_clock(context.store)
    if clock.newest is None:
        return as_json({"topics": []})
    names = list(read_topics(store))
    with context.remembered_counts.reading() as read:
        ranges = fitting_ranges(read, names, clock, time.time()) if named == "auto" else [named] * len(names)
        groups: dict[RangeName, list[str]] = defaultdict(list)
        for name, range_name in zip(names, ranges, strict=True):
            groups[range_name].append(name)
        rows = {
            row["topic"]: row
            for range_name, group in groups.items()
            for row in _rows(group, range_name, glance(read, group, range_name, clock, zone), zone)
        }
    return as_json({"topics": [rows[name] for name in names]})


def _rows(names: list[str], range_name: RangeName, found: Glance, zone: tzinfo) -> Iterator[dict[str, Any]]:
    bounds = {"range": range_name, "from": moment(found.start, zone), "to": moment(found.end, zone)}
    spacing = {"from": moment(found.spark_start, zone), "step_seconds": found.spark_step}
    interval = net_interval(found.sparks)
    lines = found.sparks[..., POSTS].sum(axis=2), np.round(interval.net, 3), interval.thin
    for name, counts, change, total, net, thin in zip(
        names, counts_of(found.counts), found.changes, *(line.tolist() for line in lines), strict=True
    ):
        sparkline = spacing | {"total": total, "net": net, "thin": thin}
        yield {"topic": name, **bounds, **counts, "change": change._asdict(), "sparkline": sparkline}
