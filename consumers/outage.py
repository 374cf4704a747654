"""Waiting out a server that is away."""

import logging
from threading import Event

from models.errors import MoodwireError

log = logging.getLogger(__name__)

FIRST_WAIT_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 3.0


class Outage(MoodwireError):
    """Kafka or Redis can't serve just now. Roles wait and try again; one-off commands report it."""


class Backoff:
    def __init__(self, stop: Event) -> None:
        self._stop = stop
        self._seconds = 0.0

    def wait(self, outage: Outage) -> None:
        """Sleeps longer after each failure in a row, and returns at once on a stop."""
        self._seconds = min(max(2 * self._seconds, FIRST_WAIT_SECONDS), LONGEST_WAIT_SECONDS)
        log.warning("%s Trying again in %.1f s.", outage, self._seconds)
        self._stop.wait(self._seconds)

    def succeeded(self) -> None:
        if self._seconds:
            log.info("The connection is back.")
        self._seconds = 0.0
