"""Requests that are the same, down to their `tick`, get one answer between them."""

import asyncio
import time
from typing import NamedTuple

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from service.api.held_answers import json_answer, query_value
from service.api.pulse import SLOW_SECONDS

MAX_ANSWERS = 1000
MAX_BYTES = 32_000_000


class Answer(NamedTuple):
    asked_at: float
    body: asyncio.Future[bytes | None]


class Sharing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: dict[tuple[str, bytes], Answer] = {}  # oldest first

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not query_value(scope, "tick"):
            await self._app(scope, receive, send)
            return
        self._forget_old()
        key = scope["path"], scope["query_string"]
        if answer := self._answers.get(key):
            body = await asyncio.shield(answer.body) or await json_answer(self._app, scope, receive, send)
        else:
            answer = self._answers[key] = Answer(time.monotonic(), asyncio.Future())
            body = None
            try:
                body = await json_answer(self._app, scope, receive, send)
            finally:
                answer.body.set_result(body)
        if body is not None:
            await Response(body, media_type="application/json")(scope, receive, send)

    def _forget_old(self) -> None:
        held, oldest_wanted = 0, time.monotonic() - SLOW_SECONDS
        for count, (key, answer) in enumerate(reversed(list(self._answers.items()))):
            held += len(answer.body.result() or b"") if answer.body.done() else 0
            if answer.asked_at < oldest_wanted or count >= MAX_ANSWERS or held > MAX_BYTES:
                del self._answers[key]
