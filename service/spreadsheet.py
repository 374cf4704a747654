"""Keeps users' text as text in a CSV file that a spreadsheet will open."""

import csv
import io
import re
from typing import Any

import msgspec

Row = dict[str, Any]

FORMULA = re.compile(r"[\t\r]|[\s\x00\ufeff]*+[-+=@－＋＝＠]")
NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")


def as_text_cell(cell: str) -> str:
    """An apostrophe goes before whatever would start a formula. A signed number stays a number."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def as_csv(rows: list[Row]) -> bytes:
    flat = list(map(_cells, rows))
    columns = list(dict.fromkeys(column for row in flat for column in row))
    text = io.StringIO()
    if flat:
        writer = csv.writer(text)
        writer.writerow(map(as_text_cell, columns))
        writer.writerows(map(row.get, columns) for row in flat)
    return text.getvalue().encode("utf-8-sig")


def _cells(row: Row, prefix: str = "") -> Row:
    """An object's keys become columns such as `change.net`. A list stays JSON, in one cell."""
    cells: Row = {}
    for key, value in row.items():
        if type(value) is int or value is None:
            cells[prefix + key] = value
        elif isinstance(value, str):
            cells[prefix + key] = as_text_cell(value)
        elif isinstance(value, dict):
            cells |= _cells(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = msgspec.json.encode(value).decode()
    return cells
