"""The alerter's turn: read the complete minutes, decide who is told, and commit all of it at once."""

import logging
import time
from functools import partial
from threading import Event

from msgspec.structs import replace

from consumers.buckets import MINUTE
from consumers.outage import Backoff, Outage
from consumers.status import Status, read_status
from consumers.store.alerts import read_revision
from consumers.store.connection import Store
from consumers.store.models import read_swaps
from consumers.store.topics import Topics, read_topics
from consumers.timeline import summarise
from consumers.topics.topic import ALL
from service.alerting import metrics
from service.alerting.health import check_health
from service.alerting.history import LEARNED_SECONDS, catch_up, new_watch
from service.alerting.incidents import Incident
from service.alerting.ledger import LAYOUT, Ledger, Outcome
from service.alerting.matches import new_matches
from service.alerting.paging import announce, explains, is_due
from service.alerting.progress import Progress
from service.alerting.reasons import add_reasons
from service.alerting.settings import AlertSettings
from service.alerting.silences import Silence, current_silences

log = logging.getLogger(__name__)

TURN_SECONDS = 2.0
DRIVERS_A_TURN = 20  # they take time, and when everything fires at once the pages must not wait


class Alerter:
    """Any number may run. Each turn is committed by one of them, and the others take up its result."""

    def __init__(self, store: Store, settings: AlertSettings) -> None:
        self._store, self._settings = store, settings
        self._ledger: Ledger | None = None
        self._progress: Progress | None = None
        self.turned_at = time.monotonic()

    def run(self, stop: Event) -> None:
        backoff = Backoff(stop)
        while not stop.is_set():
            self.turned_at = time.monotonic()
            try:
                self.turn(time.time())
            except Outage as outage:
                self._progress = None  # what it could not see was no stall
                backoff.wait(outage)
            else:
                backoff.succeeded()
                stop.wait(TURN_SECONDS)

    def turn(self, now: float) -> None:
        ledger, self._ledger = self._ledger, None  # kept only if the turn is committed
        if ledger is None or ledger.revision != read_revision(self._store):
            ledger = Ledger(self._store)
        progress = self._progress = self._progress or Progress(self._settings, now)
        status, outcome = read_status(self._store, now), Outcome()
        silences = current_silences(self._store, now)

        if (end := progress.complete_until(status, now)) is not None:
            outcome.resolved += self._follow_topics(ledger, read_topics(self._store), status, end)
            outcome.resolved += self._read_minutes(ledger, status, end)
        feed = ledger.watches.get(ALL.name) or new_watch(ALL, 0)
        outcome.resolved += check_health(ledger.shared, feed, status, progress, now, self._settings)
        outcome.messages += [(channel, ended) for ended in outcome.resolved for channel in ended.channels]
        told = self._page(ledger, outcome, silences, now)
        told += [ended for ended in outcome.resolved if ended.announced]
        for notice in new_matches(self._store, ledger.shared, silences, now, self._settings):
            add_reasons(self._store, notice, int(now) + MINUTE, with_drivers=False)
            outcome.messages += announce(notice, [], partial(self._same_trouble, int(now)), self._settings)
            told.append(notice)
            # It goes straight into the history: there is no end to tell of.
            outcome.resolved.append(replace(notice, resolved_at=notice.fired_at))

        if ledger.commit(outcome):
            self._ledger = ledger
            metrics.note_turn(ledger.open_incidents(), feed.through, now)
            for incident in told:
                log.info(
                    "Alert %s (%s, %s): %s.", incident.state, incident.topic, incident.kind, incident.summary
                )

    def _follow_topics(self, ledger: Ledger, topics: Topics, status: Status, end: int) -> list[Incident]:
        ended = []
        for name, watch in list(ledger.watches.items()):
            topic = topics.get(name)
            is_edited = topic and (
                topic.filling or (topic.changed_at, topic.filled_at) != (watch.changed_at, watch.filled_at)
            )
            is_outdated = ledger.shared.layout != LAYOUT or end - watch.through > LEARNED_SECONDS
            if is_edited or is_outdated or not topic:
                ended += ledger.watches.pop(name).close("rule changed" if is_edited else "no longer watched")
        ledger.shared.layout = LAYOUT
        earliest = max(status.clock.oldest or 0, end - LEARNED_SECONDS)
        for name, topic in topics.items():
            if name not in ledger.watches and not topic.filling:
                ledger.watches[name] = new_watch(topic, earliest)
        return ended

    def _read_minutes(self, ledger: Ledger, status: Status, end: int) -> list[Incident]:
        behind = [watch for watch in ledger.watches.values() if watch.through < end]
        if not behind:
            return []
        swaps = [swap.at for swap in read_swaps(self._store)]
        resolved = catch_up(self._store, behind, end, status.clock, swaps, self._settings)
        # A topic's gaps only keep its detectors from learning. `check_health` tells of the feed's.
        for watch in behind:
            watch.open.pop("silent", None)
        return [incident for incident in resolved if incident.kind != "silent"]

    def _page(self, ledger: Ledger, outcome: Outcome, silences: list[Silence], now: float) -> list[Incident]:
        """Returns the incidents that were announced for the first time."""
        firing = [incident for incident in ledger.open_incidents() if incident.state == "firing"]
        announced: list[Incident] = []
        for incident in sorted(firing, key=lambda incident: incident.topic == ALL.name):
            watch = None if incident.kind in ledger.shared.health else ledger.watches[incident.topic]
            seen_until = watch.through if watch else now
            is_backfilled = watch and (incident.fired_at or 0) < watch.filled_at
            if not is_backfilled and is_due(incident, seen_until, silences, now, self._settings):
                if not incident.announced:
                    add_reasons(self._store, incident, int(seen_until), len(announced) < DRIVERS_A_TURN)
                    announced.append(incident)
                outcome.messages += announce(
                    incident, firing, partial(self._same_trouble, int(seen_until)), self._settings
                )
        return announced

    def _same_trouble(self, end: int, whole: Incident, part: Incident) -> bool:
        start = min(int(whole.started_at), end - MINUTE)
        summary = summarise(self._store, [whole.topic, part.topic], start, end)
        return explains(whole, part, summary.counts, (summary.end - summary.start) / MINUTE)
