"""Reads all that can't be replayed at one instant, and the writes that only a restore needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from consumers.store import alerts, labels, models
from consumers.store.campaigns import CAMPAIGNS
from consumers.store.config import CONFIG
from consumers.store.connection import Store
from consumers.store.topics import TOPICS
from consumers.store.transaction import Argument, Transaction

Hash = dict[str, bytes]

HASHES = (
    *(CONFIG, TOPICS, CAMPAIGNS, alerts.SILENCES, alerts.RESOLVED, models.ENTRIES),
    *(labels.LABELS, labels.TALLIES, labels.LABEL_POSITIONS, labels.STATE),
)
LISTS = (models.SWAPS, labels.DECISIONS)


class StoredModel(msgspec.Struct):
    entry: models.Entry
    file: bytes
    notes: Hash


class Snapshot(msgspec.Struct):
    """Values are as stored. Part of the backup file's format: a new field needs a default."""

    generated: bool
    topics: Hash
    campaigns: Hash
    silences: Hash
    incidents: Hash
    labels: Hash
    label_changes: int
    label_positions: Hash
    models: list[StoredModel]
    active_model: str | None
    base_model: str | None
    swaps: list[bytes]  # newest first
    decisions: list[bytes]  # newest first
    retrain_state: bytes | None


def read_snapshot(store: Store) -> Snapshot:
    """A script must name its keys beforehand, so it is run again if a model came or went meanwhile."""
    while True:
        entries = models.read_entries(store)
        kinds = dict.fromkeys([*HASHES, *map(models.notes_key, entries)], "hash")
        kinds |= dict.fromkeys(LISTS, "list") | dict.fromkeys(map(models.file_key, entries), "string")
        replies = store.run_script("snapshot", list(map(store.key, kinds)), list(kinds.values()))
        found: dict[str, Any] = {
            key: _as_hash(reply) if kind == "hash" else reply
            for (key, kind), reply in zip(kinds.items(), replies, strict=True)
        }
        if found[models.ENTRIES].keys() == entries.keys():
            return _snapshot(found, list(entries.values()))


def _as_hash(reply: list[bytes]) -> Hash:
    return dict(zip(map(bytes.decode, reply[::2]), reply[1::2], strict=True))


def _snapshot(found: Mapping[str, Any], entries: list[models.Entry]) -> Snapshot:
    config = {name: value.decode() for name, value in found[CONFIG].items()}
    return Snapshot(
        generated="generated" in config,
        topics=found[TOPICS],
        campaigns=found[CAMPAIGNS],
        silences=found[alerts.SILENCES],
        incidents=found[alerts.RESOLVED],
        labels=found[labels.LABELS],
        label_changes=int(found[labels.TALLIES].get(labels.CHANGES, 0)),
        label_positions=found[labels.LABEL_POSITIONS],
        models=[
            StoredModel(
                entry, found[models.file_key(entry.version)] or b"", found[models.notes_key(entry.version)]
            )
            for entry in entries
        ],
        active_model=config.get("model"),
        base_model=config.get("base_model"),
        swaps=found[models.SWAPS],
        decisions=found[labels.DECISIONS],
        retrain_state=found[labels.STATE].get("state"),
    )


def add_stored_model(transaction: Transaction, model: StoredModel) -> None:
    """In place of the entry that a consumer may have written back, which doesn't say how it was made."""
    transaction.write("HDEL", models.ENTRIES, model.entry.version)
    models.add_model(transaction, model.entry, model.file)
    for name, note in model.notes.items():
        models.write_note(transaction, model.entry.version, name, note)


def replace_swaps(transaction: Transaction, swaps: Sequence[models.Swap]) -> None:
    _replace_list(transaction, models.SWAPS, list(map(msgspec.json.encode, swaps[: models.MAX_SWAPS])))


def replace_decisions(transaction: Transaction, decisions: Sequence[bytes]) -> None:
    _replace_list(transaction, labels.DECISIONS, decisions[: labels.MAX_DECISIONS])


def add_label_positions(transaction: Transaction, positions: Hash) -> None:
    """So that labels which were removed are not read from Kafka again. A stored position stays."""
    for partition, position in positions.items():
        transaction.write("HSETNX", labels.LABEL_POSITIONS, partition, position)


def _replace_list(transaction: Transaction, key: str, items: Sequence[Argument]) -> None:
    transaction.write("UNLINK", key)
    transaction.write_many("LPUSH", key, items[::-1])
