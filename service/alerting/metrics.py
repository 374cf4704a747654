"""The alerter's Prometheus metrics."""

from collections import Counter as Tally
from collections.abc import Iterable
from typing import get_args

from prometheus_client import Counter, Gauge

from service.alerting.incidents import Incident
from service.alerting.settings import Kind

FIRING = Gauge("moodwire_alerts_firing", "Incidents that are firing", ["kind"])
TURNED_AT = Gauge("moodwire_alerter_turn_timestamp_seconds", "When the alerter last finished a turn")
READ_UNTIL = Gauge(
    "moodwire_alerter_read_timestamp_seconds", "The event time that the detectors have reached"
)
DELIVERIES = Counter("moodwire_alert_deliveries", "Attempts to deliver a message", ["channel", "result"])
WAITING = Gauge("moodwire_alert_messages_waiting", "Messages not yet delivered", ["channel"])


def note_turn(incidents: Iterable[Incident], read_until: int, now: float) -> None:
    firing = Tally(incident.kind for incident in incidents if incident.state == "firing")
    for kind in get_args(Kind):
        FIRING.labels(kind).set(firing[kind])
    READ_UNTIL.set(read_until)
    TURNED_AT.set(now)
