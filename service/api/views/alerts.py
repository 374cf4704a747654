"""An incident as the API gives it."""

from datetime import datetime

from pydantic import BaseModel

from service.alerting.incidents import Ending, Incident, State
from service.alerting.settings import Kind, Severity
from service.alerting.silences import Silence


class AlertView(BaseModel):
    id: str
    topic: str
    kind: Kind
    rule: str | None
    severity: Severity
    state: State
    started_at: datetime
    fired_at: datetime | None
    resolved_at: datetime | None
    ending: Ending | None
    summary: str
    observed: float
    expected: float
    posts: int
    drivers: list[str]
    copied: bool
    post_ids: list[str]
    folded_into: str | None
    channels: list[str]
    silenced: bool


def alert_view(incident: Incident, silences: list[Silence], now: float) -> AlertView:
    silenced = incident.state != "resolved" and any(silence.covers(incident, now) for silence in silences)
    return AlertView(**incident.described(), silenced=silenced)
