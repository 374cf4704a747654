"""How a process comes to hold the active model, and what the model in its settings does to it."""

import logging
import time
from dataclasses import dataclass

from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.models import (
    Entry,
    Origin,
    activate_model,
    add_model,
    read_model_file,
    read_swaps,
    trim_models,
    way_back,
    write_base_model,
)
from consumers.store.transaction import Transaction
from models.model import Model
from models.model_file import ModelFileError, parse_model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedModel:
    model: Model
    file: bytes

    @classmethod
    def parse(cls, file: bytes, name: str) -> LoadedModel:
        return cls(parse_model(file, name), file)

    @property
    def version(self) -> str:
        return self.model.version

    def add_to(self, transaction: Transaction, origin: Origin, base: str | None = None) -> None:
        add_model(transaction, Entry(self.version, origin, len(self.file), time.time(), base), self.file)


def fetch_model(store: Store, version: str | None) -> LoadedModel:
    """Raises ModelFileError if the stored file is missing, damaged or another model."""
    file = read_model_file(store, version) if version else None
    loaded = LoadedModel.parse(file or b"", f"model {version} in Redis")
    if loaded.version != version:
        raise ModelFileError(f"The file stored as model {version} is model {loaded.version}.")
    return loaded


def offer_base(store: Store, base: LoadedModel, named: bool) -> None:
    """At a start. A base that Redis already knows changes nothing, so a restart undoes no promotion.

    A new one that the user `named` in the settings becomes active. A new shipped one replaces only the old
    base: a retrained or pushed model stays, and the retrain worker tries the labels on the new base.
    """
    while (config := read_config(store)).base_model != base.version or not config.model:
        transaction = Transaction(store)
        base.add_to(transaction, "base")
        write_base_model(transaction, base.version)
        if named or config.model in (None, config.base_model):
            reason = "named by model.path" if named else "the shipped model"
            activate_model(transaction, base.version, config.model, reason, time.time())
        if transaction.commit():
            trim_models(store)
            return


def write_back(store: Store, base: LoadedModel, held: LoadedModel) -> None:
    """To an emptied Redis. The held model also replaces a base that a new process has put there since."""
    config = read_config(store)
    transaction = Transaction(store)
    if not config.base_model:
        base.add_to(transaction, "base")
        write_base_model(transaction, base.version)
    if config.model in (None, config.base_model):
        held.add_to(transaction, "restored")
        activate_model(transaction, held.version, config.model, "written back", time.time())
    transaction.commit()


def active_model(store: Store, held: LoadedModel, standby: LoadedModel | None = None) -> LoadedModel:
    """The active model. A damaged one is refused for everybody, and the one before it is made active."""
    at_hand = {loaded.version: loaded for loaded in (held, standby) if loaded}
    while (version := read_config(store).model) not in at_hand:
        try:
            return fetch_model(store, version)
        except ModelFileError as error:
            sound = _last_sound_model(store, held)
            log.error("%s Keeping model %s.", error, sound.version)
            transaction = Transaction(store)
            sound.add_to(transaction, "restored")
            activate_model(transaction, sound.version, version, f"refused: {error}", time.time(), undoes=True)
            transaction.commit()
            at_hand[sound.version] = sound
    return at_hand[version]


def _last_sound_model(store: Store, held: LoadedModel) -> LoadedModel:
    """A process that has just started holds only the base, which may be several promotions back."""
    for version in way_back(read_swaps(store)):
        if version == held.version:
            break
        try:
            return fetch_model(store, version)
        except ModelFileError:
            continue
    return held
