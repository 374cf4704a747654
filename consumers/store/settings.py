"""The `[redis]` settings, and what they are called in redis-py."""

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from consumers.probing import Address
from consumers.tls import TlsSettings

DEFAULT_PORT = 6379
URL_FORM = (
    "must look like redis://user:password@host:6379/0, or rediss://… for TLS. "
    "Percent-encode any of / ? # @ % [ ] & in the password, or set redis.password instead"
)


class RedisSettings(TlsSettings):
    url: SecretStr = SecretStr("redis://localhost:6379/0")
    username: str | None = None
    password: SecretStr | None = None
    cluster: bool = False
    # With these, the URL's host is the name under which Sentinel knows the master.
    sentinels: tuple[Annotated[str, Field(pattern=r"^.+:\d+$")], ...] = ()
    sentinel_password: SecretStr | None = None
    prefix: str = Field(default="moodwire", pattern=r"^[\w.:-]+$")

    @field_validator("url")
    @classmethod
    def _password_cannot_be_taken_for_the_host(cls, secret: SecretStr) -> SecretStr:
        """A bare / ? or # would end the host early, and the password's start would be shown as the host."""
        url = secret.get_secret_value()
        try:
            parts, options = urlsplit(url), _options_in(url)
        except ValueError:
            raise ValueError(URL_FORM) from None
        if "@" in parts.path + parts.query or parts.fragment or not options.keys() & {"host", "path"}:
            raise ValueError(URL_FORM)
        return secret

    @model_validator(mode="after")
    def _not_half_set(self) -> Self:
        if self.cluster and self.sentinels:
            raise ValueError("cluster and sentinels can't both be set")
        if self.has_certificates and not self.uses_tls:
            raise ValueError("certificates need a url that begins with rediss://")
        return self

    @property
    def uses_tls(self) -> bool:
        return urlsplit(self.url.get_secret_value()).scheme == "rediss"

    @property
    def address(self) -> str:
        """Safe to show."""
        parts = urlsplit(self.url.get_secret_value())
        return parts.netloc.rpartition("@")[2] or parts.path

    @property
    def first_contacts(self) -> list[Address]:
        """The Sentinels, or else the URL's server unless it is a Unix socket."""
        if self.sentinels:
            return [(host, int(port)) for host, _, port in (each.rpartition(":") for each in self.sentinels)]
        options = self.client_options()
        return [(options["host"], options.get("port", DEFAULT_PORT))] if "host" in options else []

    def client_options(self) -> dict[str, Any]:
        options = _options_in(self.url.get_secret_value())
        options.pop("connection_class", None)
        if "path" in options:
            options["unix_socket_path"] = options.pop("path")
        ours = {
            "username": self.username,
            "password": self.password and self.password.get_secret_value(),
            "ssl": self.uses_tls,
            "ssl_ca_certs": self.ssl_cafile and str(self.ssl_cafile),
            "ssl_certfile": self.ssl_certfile and str(self.ssl_certfile),
            "ssl_keyfile": self.ssl_keyfile and str(self.ssl_keyfile),
            "ssl_password": self.ssl_password and self.ssl_password.get_secret_value(),
        }
        return options | {name: value for name, value in ours.items() if value}


def _options_in(url: str) -> dict[str, Any]:
    from redis.connection import parse_url  # slow to import, and `score` reads settings too

    return dict(parse_url(url))  # type: ignore[no-untyped-call]
