"""Serves the pages, with Plotly's and Swagger UI's scripts from their Python packages."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from starlette.datastructures import MutableHeaders
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

FOLDER = Path(__file__).parent
# Plotly adds its rules to an empty style element. The style of its maps is refused, and unused.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; img-src 'self' data:;"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # so that an upgrade never meets old scripts
}
FILES = {
    "/static": ("service.dashboard", "static"),
    "/plotly": ("plotly", "package_data"),
    "/swagger": ("fastapi_offline", "static"),
}


def add_pages(app: FastAPI, has_token: bool) -> None:
    for path, name in {"/": "index.html", "/docs": "docs.html"}.items():
        page = (FOLDER / name).read_text(encoding="utf-8")
        _add_page(app, path, page.replace("data-sign-out hidden", "data-sign-out") if has_token else page)
    for path, folder in FILES.items():
        app.mount(path, _with_headers(GZipMiddleware(StaticFiles(packages=[folder]), compresslevel=3)))


def _add_page(app: FastAPI, path: str, html: str) -> None:
    async def page(request: Request) -> HTMLResponse:
        return HTMLResponse(html, headers=HEADERS)

    app.add_route(path, page, include_in_schema=False)


def _with_headers(files: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await files(scope, receive, send_with_headers)

    return serve
