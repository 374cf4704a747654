"""Delivers one channel's messages, in order, and tries each until it is accepted."""

import logging
import time
from threading import Event

import msgspec

from consumers.outage import Outage
from consumers.store.alerts import acknowledge, count_waiting, delivery_lease, first_waiting
from consumers.store.connection import Store
from consumers.store.examples import read_examples
from service.alerting.delivery.channels import Alertmanager, Channel, DeliveryError
from service.alerting.delivery.messages import Example, Message, compose
from service.alerting.incident_log import read_open_incidents
from service.alerting.incidents import Incident
from service.alerting.metrics import DELIVERIES, WAITING

log = logging.getLogger(__name__)

POLL_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 30.0
LEASE_SECONDS = 45  # longer than a send's time-outs together
REPEAT_SECONDS = 60


class Courier:
    def __init__(self, store: Store, name: str, channel: Channel, dashboard_url: str) -> None:
        self._store, self._name, self._channel, self._dashboard_url = store, name, channel, dashboard_url
        self._repeated_at = -float("inf")
        self.turned_at = time.monotonic()

    def run(self, stop: Event) -> None:
        wait = POLL_SECONDS
        while not stop.is_set():
            try:
                while self.deliver_one() and not stop.is_set():
                    pass
                if time.monotonic() - self._repeated_at >= REPEAT_SECONDS:
                    self.repeat_firing()
                wait = POLL_SECONDS
            except DeliveryError as error:
                wait = min(2 * wait, LONGEST_WAIT_SECONDS)
                DELIVERIES.labels(self._name, "failed").inc()
                log.warning("Channel %s: %s. Trying again in %.0f s.", self._name, error, wait)
            except Outage:
                wait = min(2 * wait, LONGEST_WAIT_SECONDS)  # the alerter logs it
            stop.wait(wait)

    def deliver_one(self) -> bool:
        """Whether one was delivered. It leaves the queue only then, so a crash just before repeats it."""
        self.turned_at = time.monotonic()
        waiting = count_waiting(self._store, [self._name])[self._name]
        WAITING.labels(self._name).set(waiting)
        if not waiting:
            return False
        with delivery_lease(self._store, self._name, LEASE_SECONDS) as held:
            saved = first_waiting(self._store, self._name) if held else None
            if saved is None:
                return False
            self._channel.send(self._message(msgspec.json.decode(saved, type=Incident)))
            acknowledge(self._store, self._name, saved)
        DELIVERIES.labels(self._name, "delivered").inc()
        return True

    def repeat_firing(self) -> None:
        """Alertmanager forgets its alerts in a restart, and expects to be told again and again."""
        if isinstance(self._channel, Alertmanager):
            # Under the lease, so that no other courier sends an incident's end between this read and send.
            with delivery_lease(self._store, self._name, LEASE_SECONDS) as held:
                told = [
                    incident
                    for incident in read_open_incidents(self._store)
                    if self._name in incident.channels
                ]
                if held and told:
                    self._channel.send_all([self._message(incident) for incident in told])
        self._repeated_at = time.monotonic()

    def _message(self, incident: Incident) -> Message:
        return compose(incident, examples_of(self._store, incident), self._dashboard_url)


def examples_of(store: Store, incident: Incident) -> list[Example]:
    """Looked up at each delivery, so a post that has been deleted meanwhile is not sent."""
    return [Example(post.id, post.text) for post in read_examples(store, incident.post_ids) if post]
