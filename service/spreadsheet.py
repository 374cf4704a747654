"""Keeps users' text as text in a CSV file that a spreadsheet will open."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import msgspec

Row = dict[str, Any]

FORMULA = re.compile(r"[\t\r]|[\s\x00\ufeff]*+[-+=@－＋＝＠]")
NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")


def as_text_cell(cell: str) -> str:
    """An apostrophe goes before whatever would start a formula. A signed number stays a number."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def as_csv(rows: list[Row]) -> bytes:
    flat = [dict(_cells(row)) for row in rows]
    columns = list(dict.fromkeys(column for row in flat for column in row))
    text = io.StringIO()
    lines = [columns, *([row.get(column, "") for column in columns] for row in flat)] if flat else []
    csv.writer(text).writerows(map(as_text_cell, line) for line in lines)
    return text.getvalue().encode("utf-8-sig")


def _cells(row: Row, prefix: str = "") -> Iterator[tuple[str, str]]:
    """An object's keys become columns such as `change.net`. A list stays JSON, in one cell."""
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif value is None or isinstance(value, str):
            yield prefix + key, value or ""
        else:
            yield prefix + key, msgspec.json.encode(value).decode()
