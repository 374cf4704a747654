"""Silences hold pages back. Detection and history go on, and what still fires at their end is paged then."""

from uuid import uuid4

import msgspec

from consumers.store.alerts import change_silences, read_silences
from consumers.store.connection import Store
from consumers.store.topics import read_topic
from models.errors import MoodwireError
from service.alerting.incidents import Incident
from service.alerting.settings import Kind

EVERY_TOPIC = "*"
MAX_SILENCES = 1000
MAX_REASON_LENGTH = 500
LONGEST_SECONDS = 366 * 86_400


class Silence(msgspec.Struct):
    id: str
    topic: str
    kind: Kind | None
    starts_at: float
    ends_at: float
    reason: str

    def covers(self, incident: Incident, now: float) -> bool:
        is_about = self.topic in (EVERY_TOPIC, incident.topic) and self.kind in (None, incident.kind)
        return is_about and self.starts_at <= now < self.ends_at


def current_silences(store: Store, now: float) -> list[Silence]:
    """Those in force or yet to begin, soonest to end first."""
    return sorted((silence for silence in _stored(store) if silence.ends_at > now), key=lambda s: s.ends_at)


def add_silence(
    store: Store,
    topic: str,
    seconds: float,
    now: float,
    kind: Kind | None = None,
    reason: str = "",
    starts_at: float | None = None,
) -> Silence:
    start = now if starts_at is None else starts_at
    if topic != EVERY_TOPIC and read_topic(store, topic) is None:
        raise MoodwireError(f"There is no topic {topic!r}. Name one, or {EVERY_TOPIC} for every topic.")
    if not (seconds > 0 and now < start + seconds <= now + LONGEST_SECONDS):
        raise MoodwireError("A silence must end in the future, and within a year.")
    if len(reason) > MAX_REASON_LENGTH:
        raise MoodwireError(f"A silence's reason has at most {MAX_REASON_LENGTH} characters.")
    stored = _stored(store)
    expired: dict[str, bytes | None] = {silence.id: None for silence in stored if silence.ends_at <= now}
    if len(stored) - len(expired) >= MAX_SILENCES:
        raise MoodwireError(f"There are {MAX_SILENCES:,} silences already, which is the limit. Remove some.")
    silence = Silence(uuid4().hex[:8], topic, kind, start, start + seconds, reason)
    change_silences(store, expired | {silence.id: msgspec.json.encode(silence)})
    return silence


def remove_silence(store: Store, identity: str) -> bool:
    """Whether there was one."""
    found = any(silence.id == identity for silence in _stored(store))
    if found:
        change_silences(store, {identity: None})
    return found


def _stored(store: Store) -> list[Silence]:
    return [msgspec.json.decode(silence, type=Silence) for silence in read_silences(store)]
