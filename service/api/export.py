"""Gives any JSON answer as CSV, when a GET asks for `format=csv`."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from service.api.held_answers import json_answer, query_value
from service.spreadsheet import as_text_cell

Row = dict[str, Any]


class CsvExport:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if query_value(scope, "format") != "csv":
            await self._app(scope, receive, send)
        elif body := await json_answer(self._app, scope, receive, send):
            response = await run_in_threadpool(_as_csv, body, query_value(scope, "table"))
            await response(scope, receive, send)


def _as_csv(body: bytes, wanted: str | None) -> Response:
    answer = msgspec.json.decode(body)
    tables = dict(_tables(answer))
    names = wanted.split(",") if wanted else list(tables)[:1]
    if unknown := set(names) - tables.keys():
        detail = (
            f"table: there is no {min(unknown)!r} in this answer, which has {', '.join(tables) or 'none'}."
        )
        return JSONResponse({"detail": detail}, 422)
    if len(names) > 1:
        rows = [{"table": name} | row for name in names for row in tables[name]]
    else:
        rows = tables[names[0]] if names else [answer]
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return Response(_csv_text(rows).encode("utf-8-sig"), headers=headers, media_type="text/csv")


def _tables(answer: Row, prefix: str = "") -> Iterator[tuple[str, list[Row]]]:
    for key, value in answer.items():
        if isinstance(value, dict):
            yield from _tables(value, f"{prefix}{key}.")
        elif isinstance(value, list) and all(isinstance(row, dict) for row in value):
            yield prefix + key, value


def _csv_text(rows: list[Row]) -> str:
    flat = [dict(_cells(row)) for row in rows]
    columns = list(dict.fromkeys(column for row in flat for column in row))
    text = io.StringIO()
    lines = [columns, *([row.get(column, "") for column in columns] for row in flat)] if flat else []
    csv.writer(text).writerows(map(as_text_cell, line) for line in lines)
    return text.getvalue()


def _cells(row: Row, prefix: str = "") -> Iterator[tuple[str, str]]:
    """An object's keys become columns such as `change.net`. A list stays JSON, in one cell."""
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif value is None or isinstance(value, str):
            yield prefix + key, value or ""
        else:
            yield prefix + key, msgspec.json.encode(value).decode()
