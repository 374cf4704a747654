"""Finds a table's header below whatever title or export details stand above it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from consumers.files.names import find_columns

HEADER_WITHIN_ROWS = 50
TITLE_ROWS = 4  # above a single column, where nothing else tells a title from a post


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
    headers = [header for header in candidates if "text" in header.columns and stands_out(header, rows)]
    return max(headers, key=lambda header: header.merit, default=None)


def stands_out(header: Header, rows: Sequence[list[str]]) -> bool:
    """A row of data may hold the word `tweet`, but it is no fuller than the real header above it."""
    above = [count for row in rows[: header.row] if (count := filled(row))]
    if len(header.columns) > 1 or not above:
        return True
    return filled(header.names) > max(above) or (max(above) == 1 and len(above) <= TITLE_ROWS)


def filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def likeliest_header(rows: Sequence[list[str]]) -> list[str]:
    """For a message about a table whose header was not recognised."""
    return max(rows[:HEADER_WITHIN_ROWS], key=filled, default=[])
