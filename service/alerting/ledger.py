"""The alerter's memory in Redis. A turn's state, incidents and messages are written as one."""

import hashlib
from dataclasses import dataclass, field

import msgspec

from consumers.store import alerts
from consumers.store.connection import Store
from service.alerting.detectors.state import RULE, TOPIC
from service.alerting.incidents import Incident
from service.alerting.watch import Watch

# Detectors saved by a release that laid them out otherwise are learned again from the stored counts.
LAYOUT = hashlib.sha256(str(TOPIC.descr + RULE.descr).encode()).hexdigest()[:8]


class MatchMark(msgspec.Struct):
    """How far a topic's matches have been notified."""

    seen: dict[int, int]  # the count of each recent minute
    waiting: int = 0  # new posts that the rate limit holds back
    since: int = 0  # the minute of the first of those
    notified_at: float = 0


class Shared(msgspec.Struct):
    layout: str = LAYOUT
    live_minutes: list[int] = []  # the first two in which fresh posts were seen
    health: dict[str, Incident] = {}  # open incidents of the feed and the consumers, by kind
    matches: dict[str, MatchMark] = {}


@dataclass
class Outcome:
    """What a turn adds."""

    resolved: list[Incident] = field(default_factory=list)
    messages: list[tuple[str, Incident]] = field(default_factory=list)


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.revision = alerts.read_revision(store)
        shared, self._saved_watches = alerts.read_state(store)
        self._saved_open = alerts.read_open(store)
        self.shared = msgspec.json.decode(shared, type=Shared) if shared else Shared()
        self._saved_shared = msgspec.json.encode(self.shared)
        self.watches = {
            name: msgspec.msgpack.decode(saved, type=Watch) for name, saved in self._saved_watches.items()
        }

    def open_incidents(self) -> list[Incident]:
        watched = (incident for watch in self.watches.values() for incident in watch.open.values())
        return [*watched, *self.shared.health.values()]

    def commit(self, outcome: Outcome) -> bool:
        """False if another alerter got there first. The ledger is then stale, as after an error."""
        shared = msgspec.json.encode(self.shared)
        watches = {name: msgspec.msgpack.encode(watch) for name, watch in self.watches.items()}
        opened = {incident.id: msgspec.json.encode(incident) for incident in self.open_incidents()}
        changed = _changes(self._saved_watches, watches)
        if not (changed or outcome.resolved or outcome.messages or shared != self._saved_shared):
            return True
        transaction, revision = alerts.begin_revision(self._store, self.revision, shared)
        alerts.write_watches(transaction, changed)
        alerts.write_open(transaction, _changes(self._saved_open, opened))
        for incident in outcome.resolved:
            alerts.write_resolved(
                transaction, incident.id, msgspec.json.encode(incident), incident.resolved_at or 0
            )
        for channel, incident in outcome.messages:
            alerts.enqueue(transaction, channel, msgspec.json.encode(incident))
        if not transaction.commit():
            return False
        self.revision, self._saved_shared = revision, shared
        self._saved_watches, self._saved_open = watches, opened
        if outcome.resolved:
            alerts.trim_resolved(self._store)
        return True


def _changes(before: dict[str, bytes], after: dict[str, bytes]) -> dict[str, bytes | None]:
    return {
        name: after.get(name) for name in before.keys() | after.keys() if before.get(name) != after.get(name)
    }
