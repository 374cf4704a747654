"""The outside of a model or backup file: a header, then content that is compressed and checksummed."""

import struct
import zlib
from dataclasses import dataclass
from hashlib import sha256
from typing import BinaryIO

from models.errors import MoodwireError

FORMAT = 1
# After the magic: the format, the content's size packed and unpacked, and its SHA-256.
HEADER = struct.Struct("<IQQ32s")


@dataclass(frozen=True)
class Envelope:
    magic: bytes
    holds: str  # "model", for messages
    made_by: str  # a command, likewise
    largest_content: int
    compression_level: int
    checksums_packed: bool = False  # rather than the unpacked content
    error: type[MoodwireError] = MoodwireError

    def seal(self, content: bytes) -> bytes:
        packed = zlib.compress(content, self.compression_level)
        header = HEADER.pack(FORMAT, len(packed), len(content), self._checksum(packed, content))
        return self.magic + header + packed

    def open(self, stream: BinaryIO, name: str) -> tuple[bytes, bytes]:
        """The content and its checksum. Of a foreign file only the start is read."""
        header_size = len(self.magic) + HEADER.size
        header = stream.read(header_size)
        if not header or not self.magic.startswith(header[: len(self.magic)]):
            what = "not" if header else "empty, not"
            raise self.error(f"{name} is {what} a Moodwire {self.holds}; `{self.made_by}` makes one")
        if len(header) < header_size:
            raise self.error(f"{name} is cut short: it has only {len(header)} bytes; copy it again")
        file_format, packed_size, size, digest = HEADER.unpack_from(header, len(self.magic))
        if file_format > FORMAT:
            raise self.error(
                f"{name} has {self.holds} format {file_format}, newer than {FORMAT}; upgrade Moodwire"
            )
        packed = stream.read()
        if len(packed) < packed_size:
            found, expected = header_size + len(packed), header_size + packed_size
            raise self.error(f"{name} is cut short: it has {found:,} of {expected:,} bytes; copy it again")
        try:
            content = zlib.decompressobj().decompress(packed, min(size, self.largest_content) + 1)
        except zlib.error:
            content = b""
        if (len(packed), len(content), self._checksum(packed, content)) != (packed_size, size, digest):
            raise self.error(f"{name} is damaged: its content does not match its checksum; copy it again")
        return content, digest

    def _checksum(self, packed: bytes, content: bytes) -> bytes:
        return sha256(packed if self.checksums_packed else content).digest()
