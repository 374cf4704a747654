"""The backup file: a header, then the backup as MessagePack, compressed with zlib."""

import hashlib
import os
import struct
import tempfile
import time
import zlib
from pathlib import Path
from typing import BinaryIO

import msgspec

from consumers.store.backup import Snapshot, read_snapshot
from consumers.store.connection import Store
from models.errors import MoodwireError

MAGIC = b"MOODWIRE-BACKUP\n"
FORMAT = 1
# The magic, the format, the sizes of the rest as it is and unpacked, and the SHA-256 digest of the rest.
HEADER = struct.Struct(f"<{len(MAGIC)}sIQQ32s")
LARGEST_CONTENT = 4 * 2**30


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
    content = msgspec.msgpack.encode(backup)
    packed = zlib.compress(content, level=1)  # most of it is models, which are compressed already
    return HEADER.pack(MAGIC, FORMAT, len(packed), len(content), hashlib.sha256(packed).digest()) + packed


def read_backup(stream: BinaryIO, name: str) -> Backup:
    header = stream.read(HEADER.size)
    if not header or not MAGIC.startswith(header[: len(MAGIC)]):
        raise MoodwireError(f"{name} is not a Moodwire backup; `moodwire backup` makes one.")
    if len(header) < HEADER.size:
        raise MoodwireError(f"{name} is cut short: it has only {len(header)} bytes. Copy it again.")
    _, file_format, packed_size, size, digest = HEADER.unpack(header)
    if file_format > FORMAT:
        raise MoodwireError(f"{name} has backup format {file_format}, newer than {FORMAT}. Upgrade Moodwire.")
    packed = stream.read()
    if len(packed) < packed_size:
        found, expected = HEADER.size + len(packed), HEADER.size + packed_size
        raise MoodwireError(f"{name} is cut short: it has {found:,} of {expected:,} bytes. Copy it again.")
    if hashlib.sha256(packed).digest() != digest or size > LARGEST_CONTENT:
        raise MoodwireError(f"{name} is damaged: its content does not match its checksum. Copy it again.")
    try:
        return msgspec.msgpack.decode(zlib.decompressobj().decompress(packed, size + 1), type=Backup)
    except (zlib.error, msgspec.DecodeError) as error:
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
