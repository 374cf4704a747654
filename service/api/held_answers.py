"""Catches a route's JSON answer on its way out, for the layers that share it or rewrite it."""

from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def query_value(scope: Scope, name: str) -> str | None:
    """Of a GET request. Other requests pass at the cost of a comparison."""
    if scope.get("method") != "GET" or name.encode() not in scope["query_string"]:
        return None
    return QueryParams(scope["query_string"]).get(name)


async def json_answer(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> bytes | None:
    """The body of a successful JSON answer. Any other answer is sent on as it is, and None returned."""
    parts: list[bytes] | None = None

    async def hold(message: Message) -> None:
        nonlocal parts
        if message["type"] == "http.response.start":
            kind = Headers(raw=message["headers"]).get("content-type")
            parts = [] if (message["status"], kind) == (200, "application/json") else None
        if parts is None:
            await send(message)
        else:
            parts.append(message.get("body", b""))

    await app(scope, receive, hold)
    return None if parts is None else b"".join(parts)
