"""Reads the incidents that the alerter has stored."""

import msgspec

from consumers.store import alerts
from consumers.store.connection import Store
from consumers.store.topics import read_topic
from models.errors import MoodwireError
from service.alerting.incidents import Incident, State


def read_open_incidents(store: Store) -> list[Incident]:
    return [msgspec.json.decode(saved, type=Incident) for saved in alerts.read_open(store).values()]


def read_incidents(
    store: Store,
    topic: str | None = None,
    start: float | None = None,
    end: float | None = None,
    state: State | None = None,
) -> list[Incident]:
    """Those that overlap the range, open or resolved, newest first."""
    opened = read_open_incidents(store)
    history = alerts.read_resolved(store, start or 0) if state in (None, "resolved") else []
    resolved = [msgspec.json.decode(saved, type=Incident) for saved in history]
    found = {incident.id: incident for incident in (*opened, *resolved)}.values()
    wanted = (
        i
        for i in found
        if topic in (None, i.topic) and state in (None, i.state) and (end is None or i.started_at < end)
    )
    return sorted(wanted, key=lambda incident: incident.fired_at or incident.started_at, reverse=True)


def read_history(store: Store, topic: str | None) -> list[Incident]:
    """A removed topic keeps its history, but a mistyped one must not pass for a calm one."""
    incidents = read_incidents(store, topic)
    if topic and not incidents and not read_topic(store, topic):
        raise MoodwireError(f"There is no topic {topic!r}. See `moodwire topics list`.")
    return incidents


def find_incident(store: Store, identity: str) -> Incident | None:
    saved = alerts.read_incident(store, identity)
    return msgspec.json.decode(saved, type=Incident) if saved else None
