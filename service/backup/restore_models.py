"""Restores the models, which of them is active, and the record of retraining."""

import time

import msgspec
from msgspec.structs import replace

from consumers.pipeline.shared_model import LoadedModel
from consumers.store.backup import Snapshot, add_stored_model, replace_decisions, replace_swaps
from consumers.store.config import expect_models, read_config
from consumers.store.connection import Store
from consumers.store.models import Swap, activate_model, write_base_model
from consumers.store.transaction import Transaction
from service.backup.merge import Merged
from service.retraining.records import Decision, State, read_decisions, write_state
from service.retraining.registry import Registry, read_registry
from service.retraining.schedule import read_standing


def check_models(saved: Snapshot) -> None:
    """Raises ModelFileError if this release can't use the backup's active model."""
    for model in saved.models:
        if model.entry.version == saved.active_model:
            LoadedModel.parse(model.file, f"model {model.entry.version} in the backup")


def restore_models(store: Store, saved: Snapshot, overwrite: bool) -> tuple[Merged, Merged]:
    """Says what became of the models, and of the backup's active one."""
    swaps = [msgspec.json.decode(swap, type=Swap) for swap in saved.swaps]
    while True:
        registry, transaction = read_registry(store), Transaction(store)
        expect_models(transaction, registry.active, registry.base)
        models = Merged()
        for model in saved.models:
            entry = registry.entries.get(model.entry.version)
            if entry is None or (entry.origin == "restored" and entry != model.entry):
                add_stored_model(transaction, model)
                models.added.append(model.entry.version)
        later = [swap for swap in registry.swaps if swap not in swaps]
        replace_swaps(transaction, sorted([*later, *swaps], key=lambda swap: -swap.at))
        if saved.base_model and not registry.base:
            write_base_model(transaction, saved.base_model)
        active = _choose_active(saved, registry, bool(later), overwrite)
        for version in active.written:
            activate_model(transaction, version, registry.active, "restored from a backup", time.time())
        if transaction.commit():
            return models, active


def _choose_active(saved: Snapshot, registry: Registry, swapped_since: bool, overwrite: bool) -> Merged:
    version = saved.active_model
    if version is None or version == registry.active:
        return Merged()
    if registry.active is None:
        return Merged(added=[version])
    # A base is only what a consumer starts with, so it gives way to a model that was chosen.
    is_unchosen = registry.active == registry.base and not swapped_since
    if overwrite or (is_unchosen and version != saved.base_model):
        return Merged(replaced=[version])
    return Merged(kept=[version])


def restore_history(store: Store, saved: Snapshot) -> None:
    """After the labels. Those that the worker had seen don't count as new, so a rollback still holds."""
    decisions = {msgspec.json.decode(decision, type=Decision) for decision in saved.decisions}
    while True:
        standing, transaction = read_standing(store), Transaction(store)
        state = standing.state
        if saved.retrain_state and not standing.written and read_config(store).model == saved.active_model:
            state = msgspec.json.decode(saved.retrain_state, type=State)
            unseen = saved.label_changes - state.changes
            state = replace(state, changes=min(standing.changes, len(saved.labels)) - unseen)
        stored = set(read_decisions(store))
        if state == standing.state and decisions <= stored:
            return
        write_state(transaction, standing.written, state)
        ordered = sorted(decisions | stored, key=lambda decision: -decision.at)
        replace_decisions(transaction, list(map(msgspec.json.encode, ordered)))
        if transaction.commit():
            return
