"""What a person can do with the stored models: push, pull, promote and roll back."""

import time

from msgspec.structs import replace

from consumers.pipeline.shared_model import LoadedModel, fetch_model
from consumers.pipeline.standby import prepare_consumers
from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.models import Entry, activate_model, trim_models
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from service.retraining.records import write_state
from service.retraining.registry import Registry, read_registry
from service.retraining.schedule import read_standing


def push(store: Store, loaded: LoadedModel) -> None:
    transaction = Transaction(store)
    loaded.add_to(transaction, "pushed")
    transaction.commit()
    trim_models(store)


def pull(store: Store, name: str) -> LoadedModel:
    """Raises ModelFileError if the stored file is damaged."""
    return fetch_model(store, read_registry(store).find(name).version)


def promote(store: Store, name: str) -> None:
    """Whatever the gate said of it."""
    registry = read_registry(store)
    _swap(store, registry, registry.find(name), rolling_back=False)


def roll_back(store: Store) -> None:
    registry = read_registry(store)
    if not registry.previous:
        raise MoodwireError("There is no earlier model to go back to.")
    _swap(store, registry, registry.entries[registry.previous], rolling_back=True)


def _swap(store: Store, registry: Registry, entry: Entry, rolling_back: bool) -> None:
    loaded = fetch_model(store, entry.version)
    prepare_consumers(store, loaded.file)
    while read_config(store).model == registry.active:
        standing = read_standing(store)
        state = replace(standing.state, rolled_back=rolling_back)
        if rolling_back:
            state = replace(state, at=time.time(), changes=standing.changes, requested=False)
        transaction = Transaction(store)
        write_state(transaction, standing.written, state)
        # In case the registry was trimmed meanwhile.
        loaded.add_to(transaction, entry.origin, entry.base)
        reason = "rolled back" if rolling_back else "promoted by hand"
        activate_model(transaction, entry.version, registry.active, reason, time.time(), rolling_back)
        if transaction.commit():
            return
    raise MoodwireError("The active model changed meanwhile, so nothing was done. Look again, then repeat.")
