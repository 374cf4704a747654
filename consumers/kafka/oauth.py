"""Tokens for SASL/OAUTHBEARER, from a file or from an OAuth server's client-credentials grant."""

import logging
import re
import ssl
import time
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from urllib.parse import quote_plus

import httpx
from kafka.net.sasl.oauth import AbstractTokenProvider
from pydantic import SecretStr

from consumers.outage import Outage
from models.errors import MoodwireError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
RENEW_AT_SHARE = 0.5
ASSUMED_LIFE_SECONDS = 60
ASK_AGAIN_SECONDS = 2
STATED_LIFE_SECONDS = 5
BEARER_TOKEN = re.compile(r"[\w.~+/=-]+", re.ASCII)


class TokenFile(NamedTuple):
    path: Path

    def fetch(self) -> tuple[str, float]:
        """The token and its life in seconds: none, as another program may replace the file at any time."""
        try:
            token = self.path.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise Outage(f"kafka.oauth_token_file can't be read: {error.strerror}.") from error
        if not token:
            raise Outage("kafka.oauth_token_file is empty.")
        if not BEARER_TOKEN.fullmatch(token):
            raise MoodwireError("kafka.oauth_token_file must hold one token and nothing else.")
        return token, 0


class TokenEndpoint(NamedTuple):
    url: str
    client_id: str
    client_secret: SecretStr
    scope: str | None
    cafile: Path | None

    def fetch(self) -> tuple[str, float]:
        server = f"The OAuth server at {httpx.URL(self.url).netloc.decode()}"
        trusted = ssl.create_default_context()
        if self.cafile:
            trusted.load_verify_locations(self.cafile)
        try:
            answer = httpx.post(
                self.url,
                data={"grant_type": "client_credentials"} | ({"scope": self.scope} if self.scope else {}),
                auth=(quote_plus(self.client_id), quote_plus(self.client_secret.get_secret_value())),
                verify=trusted,
                timeout=TIMEOUT_SECONDS,
            )
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise MoodwireError(
                    f"{server} has a certificate that is not trusted. Add its authority to kafka.ssl_cafile."
                ) from error
            raise Outage(f"{server} is not available: {error}.") from error
        # Its words are never shown, as they may repeat what it was sent.
        if answer.is_server_error or answer.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            raise Outage(f"{server} is not available: HTTP {answer.status_code}.")
        try:
            grant = answer.raise_for_status().json()
            return str(grant["access_token"]), float(grant.get("expires_in") or ASSUMED_LIFE_SECONDS)
        except httpx.HTTPError, ValueError, KeyError, TypeError:
            raise MoodwireError(
                f"{server} gave no token (HTTP {answer.status_code}). "
                "Check kafka.oauth_token_url, oauth_client_id, oauth_client_secret and oauth_scope."
            ) from None


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Renews its token halfway through its life. Safe to share among threads."""

    def __init__(self, origin: TokenFile | TokenEndpoint, extensions: Mapping[str, str]) -> None:
        self._origin = origin
        self._extensions = dict(extensions)
        self._lock = Lock()
        self._token = ""
        self._renew_at = 0.0
        self._retry_at = 0.0

    def renew_if_due(self) -> None:
        with self._lock:
            if (now := time.monotonic()) >= self._renew_at:
                self._token, life = self._origin.fetch()
                self._renew_at = now + RENEW_AT_SHARE * life

    def token(self) -> str:
        """For the libraries, which can't pass an error on. The token in hand may well be good still."""
        if time.monotonic() >= self._retry_at:
            try:
                self.renew_if_due()
            except MoodwireError as error:
                self._retry_at = time.monotonic() + ASK_AGAIN_SECONDS
                log.warning("%s Keeping the last token.", error)
        return self._token

    def extensions(self) -> dict[str, str]:
        return self._extensions

    def for_librdkafka(self, _config: object) -> tuple[str, float, str, dict[str, str]]:
        """It asks again near the end of the life that we state, so a short one leaves renewing to us."""
        return self.token(), time.time() + STATED_LIFE_SECONDS, "moodwire", self._extensions


@cache
def shared_tokens(origin: TokenFile | TokenEndpoint, extensions: tuple[tuple[str, str], ...]) -> Tokens:
    """One for all of a process's connections."""
    return Tokens(origin, dict(extensions))
