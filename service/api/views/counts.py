"""Buckets of counts as the API gives them."""

from typing import Any

import msgspec
import numpy as np
from fastapi import Response
from pydantic import BaseModel, Field

from consumers.buckets import POSTS, REPOSTS
from models.arrays import Integers
from models.labels import LABELS
from service.analysis.intervals import THIN_POSTS, net_interval

DECIMALS = 4


class Counts(BaseModel):
    negative: int
    neutral: int
    positive: int
    unrated: int
    total: int
    net: float | None
    net_low: float | None = Field(description="The 95% interval of `net`, which reposts never narrow")
    net_high: float | None
    thin: bool = Field(description=f"Fewer than {THIN_POSTS} rated posts that are not reposts")
    reposts: int


class ChangeView(BaseModel):
    """Against the period of the same length just before."""

    volume: float | None = Field(description="0.5 is half as many again; null if that period wasn't counted")
    net: float | None
    clear: bool = Field(description="The two periods' intervals of `net` don't overlap")


def counts_of(buckets: Integers) -> list[dict[str, Any]]:
    """The fields of `Counts` for each of [buckets, BUCKET_WIDTH], with NaN for null."""
    interval = net_interval(buckets)
    columns = (
        *buckets[:, POSTS].T,
        buckets[:, POSTS].sum(axis=1),
        interval.net,
        np.round(interval.low, DECIMALS),
        np.round(interval.high, DECIMALS),
        interval.thin,
        buckets[:, REPOSTS].sum(axis=1),
    )
    names = (*LABELS, "total", "net", "net_low", "net_high", "thin", "reposts")
    return [dict(zip(names, row, strict=True)) for row in zip(*(c.tolist() for c in columns), strict=True)]


def as_json(answer: dict[str, Any]) -> Response:
    """For answers with thousands of figures, which take pydantic several times as long. NaN becomes null."""
    return Response(msgspec.json.encode(answer), media_type="application/json")
