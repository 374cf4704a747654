"""Ids for rows that have none, the same each time a file is read, under any name and however it has grown.

A row's id is a running hash of the file's fingerprint and of every record up to the row. So identical rows
are separate posts, and so are the first rows of two files that only begin alike.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b

from platformdirs import user_state_path

FINGERPRINT_RECORDS = 100
ID_BYTES = 12


class RowIds:
    def __init__(self, fingerprint: bytes) -> None:
        self._hash = blake2b(fingerprint, digest_size=ID_BYTES)

    def pass_over(self, records: Sequence[bytes]) -> None:
        self._hash.update(b"\n".join([b"", *records]))

    def make(self, records: Sequence[bytes]) -> list[str]:
        ids = []
        for record in records:
            self._hash.update(b"\n" + record)
            ids.append(self._hash.hexdigest())
        return ids


def fresh_fingerprint() -> bytes:
    return os.urandom(ID_BYTES)


def fingerprint_of(first_records: Sequence[bytes]) -> bytes:
    """The hash of the first FINGERPRINT_RECORDS.

    That of a shorter file would change as it grows. So each fingerprint is noted in the user's state folder,
    and a file that begins with the whole of a noted one takes over its fingerprint.
    """
    folder = user_state_path("moodwire") / "fingerprints"
    prefixes = RowIds(b"").make(first_records[:FINGERPRINT_RECORDS])
    if not prefixes:
        return b""
    # Links, because one is made whole or not at all. The folder may be read-only, as in a container.
    fingerprint = prefixes[-1]
    with suppress(OSError):
        noted = (folder / prefix for prefix in reversed(prefixes))
        fingerprint = next((str(note.readlink()) for note in noted if note.is_symlink()), fingerprint)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / prefixes[-1]).symlink_to(fingerprint)
    return fingerprint.encode()
