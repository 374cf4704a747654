"""Some consecutive rows of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from consumers.files.header import Header
from consumers.formats.decoder import Decoder
from consumers.formats.limits import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from consumers.formats.outcomes import ERROR_KEY, Post
from consumers.formats.posts import Decoded

ENCODER = msgspec.json.Encoder()
START_KEPT = 200


@dataclass
class FileBatch:
    """Where a file is cut into batches may vary; its records never do. Empty rows have no record."""

    name: str  # of the file, for messages
    lines: Sequence[int]  # where each record starts
    progress: float | None  # from 0 to 1; None for a pipe
    decoder: Decoder
    # Rows that are posts already are encoded only if someone asks for the records.
    content: Sequence[Post | bytes]
    is_all_posts: bool = False
    # The rows as the file has them: a table's cells, or JSON.
    header: Header | None = None
    cells: Sequence[list[str]] = ()
    objects: Sequence[bytes] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def records(self) -> list[bytes]:
        """One for each row, which any Decoder reads as that row's post, or rejects with the row's fault."""
        return [row if isinstance(row, bytes) else ENCODER.encode(row) for row in self.content]

    def decode(self) -> Decoded:
        return self._decoded

    @cached_property
    def _decoded(self) -> Decoded:
        if not self.is_all_posts:
            return self.decoder.decode(self.records)
        return self.decoder.from_posts(self.content)  # type: ignore[arg-type]


def fault_record(reason: str, row: str | bytes) -> bytes:
    start = row[:START_KEPT]
    return ENCODER.encode(
        {ERROR_KEY: reason, "row": start if isinstance(start, str) else start.decode(errors="replace")}
    )


def are_within_limits(cells: Mapping[str, Sequence[str]]) -> bool:
    """If not, the rows go through the decoder, which rejects the ones at fault."""
    return all(
        max(map(len, column), default=0) <= (MAX_TEXT_CHARACTERS if role == "text" else MAX_NAME_CHARACTERS)
        for role, column in cells.items()
    )
