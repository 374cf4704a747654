"""Takes the POSTs to one path straight to their function, where routing would take longer than the work."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send


class Shortcut:
    """The function is also one of `api`'s routes, which puts it in the API's description."""

    def __init__(
        self, app: ASGIApp, api: FastAPI, path: str, endpoint: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._app = app
        self._path = path
        self._endpoint = endpoint
        self._answer_or_explain = ExceptionMiddleware(self._answer, api.exception_handlers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_ours = scope.get("method") == "POST" and scope["path"] == self._path
        await (self._answer_or_explain if is_ours else self._app)(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._endpoint(Request(scope, receive))
        await response(scope, receive, send)
