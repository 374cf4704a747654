"""The worker's loop: wait until a retrain is due, and try."""

import logging
import time
from contextlib import suppress
from threading import Event

from consumers.outage import Backoff, Outage
from consumers.pipeline.shared_model import offer_base
from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.labels import mark_worker_alive
from service.consuming import base_model
from service.retraining import metrics
from service.retraining.attempt import RetrainFailed, Stopped, attempt
from service.retraining.recipe import recipe_digest
from service.retraining.records import Decision
from service.retraining.schedule import is_due, read_standing
from service.settings import Settings

log = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
# Labels that are still pouring in are waited for this long, so that one import is one retrain.
LONGEST_WAIT_SECONDS = 30.0


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.turned_at = time.monotonic()
        self._settings = settings
        self._store = Store(settings.redis)
        self._started_at = time.time()
        self._due_since: float | None = None
        self._changes_seen = 0

    def run(self, stop: Event) -> None:
        backoff = Backoff(stop)
        while not stop.wait(CHECK_SECONDS):
            self.turned_at = time.monotonic()
            try:
                self.step(time.time(), stop)
                backoff.succeeded()
            except Outage as outage:
                backoff.wait(outage)
            except RetrainFailed as failure:
                log.error("%s", failure)
            except Stopped:
                return

    def step(self, now: float, stop: Event) -> Decision | None:
        settings, standing = self._settings.retrain, read_standing(self._store)
        metrics.note_labels(standing.by_label, standing.new)
        recipe = recipe_digest(settings, read_config(self._store).base_model)
        pouring_in, self._changes_seen = standing.changes != self._changes_seen, standing.changes
        if not is_due(standing, recipe, settings, now, self._started_at):
            self._due_since = None
            return None
        self._due_since = self._due_since or now
        if pouring_in and now < self._due_since + LONGEST_WAIT_SECONDS:
            return None
        self._due_since = None
        return self.try_once(stop)

    def try_once(self, stop: Event) -> Decision | None:
        """None if somebody else changed the model or published first."""
        # Consumers say what the base is. The worker's settings only fill a Redis that has none.
        if not read_config(self._store).model:
            offer_base(self._store, base_model(self._settings), named=bool(self._settings.model.path))
        try:
            with metrics.RETRAIN_SECONDS.time():
                decision = attempt(self._store, self._settings, stop)
        except RetrainFailed:
            metrics.RETRAINS.labels("failed").inc()
            raise
        if decision:
            metrics.RETRAINS.labels("promoted" if decision.promoted else "refused").inc()
            log.info("%s%s", f"Model {decision.version}: " if decision.version else "", decision.reason)
        return decision

    def report_alive(self, stop: Event) -> None:
        """On a thread of its own, so that it goes on during training."""
        while not stop.is_set():
            with suppress(Outage):
                mark_worker_alive(self._store)
            stop.wait(CHECK_SECONDS)
