"""The deployment's status as the API gives it."""

from datetime import datetime

from pydantic import BaseModel, Field

from consumers.status import Status
from service.times import moment


class GapView(BaseModel):
    partition: str
    reason: str
    records: int | None
    noticed_at: datetime


class StatusView(BaseModel):
    records: int = Field(description="posts + duplicates + skipped + dead_letters")
    posts: int
    duplicates: int
    skipped: int
    dead_letters: int
    caught_up: bool = Field(description="Every partition has a live consumer with nothing left to read")
    consumers: int
    lag: dict[str, int | None] = Field(description="Records left by partition; null where it isn't known")
    model_version: str | None
    freshness_seconds: float | None = Field(description="Since a post was last counted")
    oldest_post_at: datetime | None
    newest_post_at: datetime | None
    generated: bool = Field(description="The posts are the generated sample, not real ones")
    problems: list[str]
    gaps: list[GapView] = Field(description="Where Kafka lost records, so that counts are not exact")


def status_view(status: Status, now: float) -> StatusView:
    clock = status.clock
    return StatusView(
        records=status.outcomes.records,
        **status.outcomes._asdict(),
        caught_up=status.caught_up,
        consumers=len(status.consumers),
        lag=status.lags,
        model_version=status.config.model,
        freshness_seconds=status.last_post_at and round(max(now - status.last_post_at, 0), 3),
        oldest_post_at=None if clock.oldest is None else moment(clock.oldest),
        newest_post_at=None if clock.newest is None else moment(clock.newest),
        generated=bool(status.config.generated),
        problems=status.problems,
        gaps=[
            GapView(
                partition=gap.partition,
                reason=gap.reason,
                records=gap.records,
                noticed_at=moment(gap.noticed_at),
            )
            for gap in status.gaps
        ],
    )
