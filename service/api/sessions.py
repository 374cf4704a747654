"""Signing in from a browser. The cookie proves that its holder knew the token, and doesn't contain it."""

import base64
import hashlib
import hmac
import re
import time
from importlib.resources import files
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

LIFETIME_SECONDS = 90 * 86_400
WRONG_TOKEN = '<p role="alert">That is not the token. Try again.</p>'

PAGE = files("service.dashboard").joinpath("sign-in.html").read_text(encoding="utf-8")
STYLE = re.findall(r"(?s)<style>(.*)</style>", PAGE)[0]
STYLE_DIGEST = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
POLICY = (
    f"default-src 'none'; style-src 'sha256-{STYLE_DIGEST}';"
    " img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def sign_in_page(problem: str = "") -> Response:
    """Whole in itself, as nothing else answers yet."""
    headers = {"WWW-Authenticate": "Bearer", "Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    return HTMLResponse(PAGE.replace("<!-- problem -->", problem), 401, headers)


async def sign_in(request: Request, token: bytes) -> Response:
    """Answers the page's form, which posts to the address that was asked for."""
    form = parse_qs((await request.body()).decode(errors="replace"))
    if not hmac.compare_digest(form.get("token", [""])[0].encode(), token):
        return sign_in_page(WRONG_TOKEN)
    response = RedirectResponse(f".{request.scope['path']}?{request.url.query}".rstrip("?"), 303)
    expiry = str(int(time.time()) + LIFETIME_SECONDS)
    response.set_cookie(
        _cookie_name(request),
        f"{expiry}.{_signature(expiry, token)}",
        max_age=LIFETIME_SECONDS,
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
        httponly=True,
    )
    return response


def sign_out(request: Request) -> Response:
    response = RedirectResponse("./", 303)
    response.delete_cookie(_cookie_name(request))
    return response


def is_signed_in(request: Request, token: bytes) -> bool:
    expiry, _, signature = request.cookies.get(_cookie_name(request), "").partition(".")
    genuine = hmac.compare_digest(signature.encode(), _signature(expiry, token).encode())
    return genuine and time.time() < int(expiry)


def _signature(expiry: str, token: bytes) -> str:
    return hmac.new(token, f"session until {expiry}".encode(), "sha256").hexdigest()


def _cookie_name(request: Request) -> str:
    # Browsers keep one set of cookies for all of a host's ports.
    return "moodwire" + "".join(re.findall(r":(\d+)$", request.headers.get("host", "")))
