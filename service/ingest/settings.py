"""The `[ingest]`, `[bluesky]` and `[x]` settings."""

import re

from pydantic import Field, HttpUrl, SecretStr, WebsocketUrl, field_validator

from consumers.section import Section


class IngestSettings(Section):
    partitions: int = Field(default=4, ge=1)  # of a topic that ingest has to create
    patience_seconds: float = Field(default=60, gt=0)  # how long a file waits for a Kafka that went away


class BlueskySettings(Section):
    url: WebsocketUrl = WebsocketUrl(
        "wss://jetstream.us-east.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents"
    )
    idle_seconds: float = Field(default=30, gt=0)


class XSettings(Section):
    bearer_token: SecretStr | None = None
    url: HttpUrl = HttpUrl("https://api.x.com/2/tweets/search/stream")
    idle_seconds: float = Field(default=22, gt=0)  # keep-alives come every 20 s
    backfill: bool = False  # X refuses it without Enterprise access

    @field_validator("bearer_token")
    @classmethod
    def _fits_in_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        # The HTTP client's own complaint would quote the token.
        if token is None:
            return None
        if not re.fullmatch(r"[!-~]+", bare := token.get_secret_value().strip()):
            raise ValueError("give the token alone, with no spaces and no 'Bearer' before it")
        return SecretStr(bare)

    @field_validator("url")
    @classmethod
    def _keeps_the_token_private(cls, url: HttpUrl) -> HttpUrl:
        if url.scheme != "https" and url.host not in ("localhost", "127.0.0.1", "[::1]"):
            raise ValueError("must be https, because the token is sent to it")
        return url
