"""The model that the API scores with: the one that the consumers use."""

import logging
from threading import Event

from consumers.pipeline.shared_model import fetch_model
from consumers.store.config import read_config
from consumers.store.connection import Store
from models.errors import MoodwireError
from models.model import Model

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.5


class ActiveModel:
    def __init__(self, store: Store, base: Model) -> None:
        self.current = base
        self._store = store

    def refresh(self) -> None:
        version = read_config(self._store).model
        if version and version != self.current.version:
            model = fetch_model(self._store, version).model
            model.warm_up()
            self.current = model

    def follow(self, stop: Event) -> None:
        """Keeps the model in hand while Redis is away or holds a damaged one."""
        self.current.warm_up()
        while not stop.is_set():
            try:
                self.refresh()
            except MoodwireError as error:
                log.debug("Keeping model %s: %s", self.current.version, error)
            stop.wait(CHECK_SECONDS)
