"""Gives any JSON answer as CSV, when a GET asks for `format=csv`."""

from collections.abc import Iterator

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from service.api.held_answers import json_answer, query_value
from service.spreadsheet import Row, as_csv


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
    return Response(as_csv(rows), headers=headers, media_type="text/csv")


def _tables(answer: Row, prefix: str = "") -> Iterator[tuple[str, list[Row]]]:
    for key, value in answer.items():
        if isinstance(value, dict):
            yield from _tables(value, f"{prefix}{key}.")
        elif isinstance(value, list) and all(isinstance(row, dict) for row in value):
            yield prefix + key, value
