"""The backup file: a header, then the backup as MessagePack, compressed with zlib."""

import os
import tempfile
import time
from pathlib import Path
from typing import BinaryIO

import msgspec

from consumers.store.backup import Snapshot, read_snapshot
from consumers.store.connection import Store
from models.envelope import Envelope
from models.errors import MoodwireError

ENVELOPE = Envelope(
    b"MOODWIRE-BACKUP\n",
    "backup",
    "moodwire backup",
    largest_content=4 * 2**30,
    compression_level=1,  # most of it is models, which are compressed already
    checksums_packed=True,
)


class Backup(msgspec.Struct):
    created_at: float
    snapshot: Snapshot

    def counts(self) -> dict[str, int]:
        parts = ("labels", "models", "topics", "campaigns", "silences", "incidents")
        return {part: len(getattr(self.snapshot, part)) for part in parts}


def take_backup(store: Store) -> Backup:
    backup = Backup(time.time(), read_snapshot(store))
    if not any(backup.counts().values()):
        raise MoodwireError(
            f"Redis at {store.address} holds nothing to back up. Check redis.url and redis.prefix."
        )
    return backup


def dump_backup(backup: Backup) -> bytes:
    return ENVELOPE.seal(msgspec.msgpack.encode(backup))


def read_backup(stream: BinaryIO, name: str) -> Backup:
    content, _ = ENVELOPE.open(stream, name)
    try:
        return msgspec.msgpack.decode(content, type=Backup)
    except msgspec.DecodeError as error:
        raise MoodwireError(f"{name} is damaged: {error}") from error


def save_backup(backup: Backup, path: Path, overwrite: bool = False) -> None:
    """Only its owner can read the file, and it has its name only once it is whole and on the disk."""
    if path.exists() and not (overwrite and path.is_file()):
        raise MoodwireError(f"{path} exists. Choose another name, or give --overwrite to replace a file.")
    try:
        descriptor, partial = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(dump_backup(backup))
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise MoodwireError(f"Can't write {path}: {error.strerror}.") from error
