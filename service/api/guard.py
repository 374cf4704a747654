"""Who may use the API, and how much they may send."""

import secrets

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PROBES = ("/healthz", "/readyz")
MAX_BODY_BYTES = 10_000_000


class Guard:
    def __init__(self, app: ASGIApp, token: SecretStr | None) -> None:
        self._app = app
        self._expected = token and f"Bearer {token.get_secret_value()}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] == "http"
            and scope["path"] not in PROBES
            and not self._authorised(Headers(scope=scope))
        ):
            detail = "Send the API token as `Authorization: Bearer TOKEN`."
            await JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            await self._app(scope, _bounded(receive), send)

    def _authorised(self, headers: Headers) -> bool:
        return not self._expected or secrets.compare_digest(
            headers.get("authorization", "").encode(), self._expected
        )


def _bounded(receive: Receive) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may have at most {MAX_BODY_BYTES:,} bytes.")
        return message

    return receive_within_limit
