"""Who may use the API, and how much they may send. Plain ASGI, as it stands before every request."""

import secrets
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.api.origins import is_from_another_site, names_this_machine
from service.api.sessions import is_signed_in, sign_in, sign_in_page, sign_out
from service.settings import ApiSettings

PROBES = ("/healthz", "/readyz")
PAGES = ("/", "/docs")
MAX_BODY_BYTES = 10_000_000


class Guard:
    def __init__(self, app: ASGIApp, settings: ApiSettings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().encode() if settings.token else None
        self._is_our_host = lru_cache(16)(lambda host: names_this_machine(host, settings.host))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] == "http" and scope["path"] not in PROBES:
            receive = _bounded(receive)
            request = Request(scope, receive)
            try:
                answer = await self._with_token(request, self._token) if self._token else self._open(request)
            except HTTPException as error:
                answer = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        await (answer or self._app)(scope, receive, send)

    def _open(self, request: Request) -> Response | None:
        if not self._is_our_host(request.headers.get("host", "localhost")):
            raise HTTPException(
                403, "Use localhost, or set MOODWIRE_API__TOKEN to answer under another name."
            )
        _refuse_other_sites(request)
        return None

    async def _with_token(self, request: Request, token: bytes) -> Response | None:
        """An answer of the guard's own, or None to let the request through."""
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(given.encode("latin-1"), token):
            return None
        path = request.scope["path"]
        if request.method == "POST" and path in PAGES:
            _refuse_other_sites(request)
            return await sign_in(request, token)
        if is_signed_in(request, token):
            _refuse_other_sites(request)
            return sign_out(request) if (request.method, path) == ("POST", "/sign-out") else None
        if request.method == "GET" and path in PAGES:
            return sign_in_page()
        detail = "Send the API token as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _refuse_other_sites(request: Request) -> None:
    if is_from_another_site(request.method, request.headers):
        raise HTTPException(403, "Requests from another site's pages are refused.")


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
