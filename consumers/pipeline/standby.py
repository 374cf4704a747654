"""Loading the next model beside the consumer's loop, so that a swap costs the loop nothing."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from consumers.pipeline.shared_model import LoadedModel
from consumers.store import announcement
from consumers.store.connection import Store
from consumers.store.heartbeats import LIVE_SECONDS, read_heartbeats
from models.errors import MoodwireError

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.25
# A consumer that is not ready by then loads the model in its loop, after a refused commit.
PATIENCE_SECONDS = 3.0


def prepare_consumers(store: Store, file: bytes) -> None:
    """Call before a swap. Returns once every live consumer has loaded the file, or patience runs out."""
    since = time.time() - LIVE_SECONDS
    if consumers := sum(heartbeat.at > since for heartbeat in read_heartbeats(store).values()):
        announcement.announce(store, file)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while announcement.count_ready(store) < consumers and time.monotonic() < deadline:
            time.sleep(CHECK_SECONDS / 5)


class Standby:
    def __init__(self, store: Store) -> None:
        self.loaded: LoadedModel | None = None  # the announced model, until the announcement expires
        self._store = store
        self._announcement_id: str | None = None

    def check(self) -> None:
        """Raises ModelFileError, once, for a damaged file."""
        found = announcement.read_announcement_id(self._store)
        if found == self._announcement_id:
            return
        file = announcement.read_announced_file(self._store)
        self._announcement_id, self.loaded = found, None
        if found:
            loaded = LoadedModel.parse(file, "the announced model")
            loaded.model.warm_up()
            self.loaded = loaded
            announcement.report_ready(self._store, found)

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = Event()
        Thread(target=self._watch, args=(done,), name="standby", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, done: Event) -> None:
        while not done.wait(CHECK_SECONDS):
            try:
                self.check()
            except MoodwireError as error:
                log.debug("No model is on standby: %s", error)
