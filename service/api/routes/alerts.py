"""Incidents and silences."""

import time
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from consumers.store.alerts import count_waiting
from service.alerting.incident_log import find_incident, read_incidents
from service.alerting.incidents import State
from service.alerting.settings import Kind, Severity
from service.alerting.silences import Silence, add_silence, current_silences, remove_silence
from service.api.context import Context
from service.api.ranges import Range
from service.api.views.alerts import AlertView, alert_view
from service.times import epoch_seconds, moment

router = APIRouter(tags=["alerts"])


class AlertList(BaseModel):
    alerts: list[AlertView]
    total: int


class SilenceView(BaseModel):
    id: str
    topic: str
    kind: Kind | None
    starts_at: datetime
    ends_at: datetime
    reason: str


class SilenceList(BaseModel):
    silences: list[SilenceView]


class NewSilence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: str = Field(description="A topic's name, or * for every topic")
    minutes: float = Field(gt=0, allow_inf_nan=False)
    kind: Kind | None = None
    starts_at: datetime | None = None
    reason: str = ""


class ChannelView(BaseModel):
    name: str
    type: str
    topics: list[str]
    severities: list[Severity]
    waiting: int


class ChannelList(BaseModel):
    channels: list[ChannelView]


def silence_view(silence: Silence) -> SilenceView:
    return SilenceView(
        id=silence.id,
        topic=silence.topic,
        kind=silence.kind,
        starts_at=moment(silence.starts_at),
        ends_at=moment(silence.ends_at),
        reason=silence.reason,
    )


@router.get("/alerts")
def alerts(
    context: Context,
    span: Range,
    topic: str | None = None,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 200,
) -> AlertList:
    """Incidents that overlap the range, newest first."""
    now = time.time()
    found = read_incidents(context.store, topic, span.start, span.end, state)
    silences = current_silences(context.store, now)
    return AlertList(
        alerts=[alert_view(incident, silences, now) for incident in found[:limit]], total=len(found)
    )


@router.get("/alerts/{id}")
def alert(context: Context, id: str) -> AlertView:
    if incident := find_incident(context.store, id):
        now = time.time()
        return alert_view(incident, current_silences(context.store, now), now)
    raise HTTPException(404, f"There is no alert {id!r}. See /api/v1/alerts.")


@router.get("/channels")
def channels(context: Context) -> ChannelList:
    """Where alerts go, without the addresses, and how many messages wait for each."""
    configured = context.settings.alerts.channels
    waiting = count_waiting(context.store, list(configured))
    return ChannelList(
        channels=[
            ChannelView(
                name=name,
                waiting=waiting[name],
                **channel.model_dump(include={"type", "topics", "severities"}),
            )
            for name, channel in configured.items()
        ]
    )


@router.get("/silences")
def silences(context: Context) -> SilenceList:
    return SilenceList(
        silences=[silence_view(silence) for silence in current_silences(context.store, time.time())]
    )


@router.post("/silences", status_code=201)
def silence(context: Context, new: NewSilence) -> SilenceView:
    starts_at = epoch_seconds(new.starts_at) if new.starts_at else None
    return silence_view(
        add_silence(context.store, new.topic, new.minutes * 60, time.time(), new.kind, new.reason, starts_at)
    )


@router.delete("/silences/{id}", status_code=204)
def unsilence(context: Context, id: str) -> None:
    if not remove_silence(context.store, id):
        raise HTTPException(404, f"There is no silence {id!r}. See /api/v1/silences.")
