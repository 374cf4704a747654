"""Finds a table's header below whatever title or export details stand above it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from consumers.files.names import find_columns

HEADER_WITHIN_ROWS = 50


class Header(NamedTuple):
    row: int  # counted from 0; -1 if the user gave the names
    names: list[str]
    columns: dict[str, int]

    @property
    def merit(self) -> tuple[int, int]:
        return len(self.columns), -self.row


class Rows(NamedTuple):
    """A stretch of a table."""

    cells: list[list[str]]
    lines: list[int]  # where each row starts
    faults: dict[int, str]  # why a row can't be read, by its line
    progress: float | None


def find_header(rows: Sequence[list[str]], named: Mapping[str, str]) -> Header | None:
    """The first of the rows that name a text column and the most other known columns."""
    candidates = (
        Header(index, [name.strip() for name in row], find_columns(row, named))
        for index, row in enumerate(rows[:HEADER_WITHIN_ROWS])
    )
    headers = [header for header in candidates if "text" in header.columns]
    return max(headers, key=lambda header: header.merit, default=None)


def likeliest_header(rows: Sequence[list[str]]) -> list[str]:
    """For a message about a table whose header was not recognised."""
    return max(rows[:HEADER_WITHIN_ROWS], key=lambda row: sum(map(bool, row)), default=[])
