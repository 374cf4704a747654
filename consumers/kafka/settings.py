"""The `[kafka]` settings, and what they are called in each client library."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from consumers.tls import TlsSettings

if TYPE_CHECKING:
    from consumers.kafka.oauth import Tokens

SERVER = re.compile(r"\s*(\w+://)?(\[[\w:.%]+\]|[\w.-]+)(:\d{1,5})?\s*")
SAFE_TOKEN_URL = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/\S*)?")


class KafkaSettings(TlsSettings):
    bootstrap_servers: str = "localhost:9092"
    topics: Annotated[tuple[str, ...], NoDecode] = Field(default=("tweets",), min_length=1)
    group_id: str = "moodwire"
    start: Literal["earliest", "latest"] | datetime = "earliest"
    client: Literal["kafka-python", "confluent-kafka"] = "kafka-python"
    session_timeout_seconds: float = Field(default=8, gt=0)
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    sasl_username: str | None = None
    sasl_password: SecretStr | None = None
    oauth_token_url: str | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_scope: str | None = None
    oauth_token_file: FilePath | None = None
    oauth_extensions: dict[str, str] = Field(default={})
    options: dict[str, Any] = Field(default={}, repr=False)  # passed to the client as they are

    @field_validator("topics", mode="before")
    @classmethod
    def _one_string_is_a_list(cls, value: object) -> object:
        """From the environment, as `a,b` or as `["a", "b"]`."""
        return re.findall(r'[^\s,"\[\]]+', value) if isinstance(value, str) else value

    @field_validator("bootstrap_servers", mode="before")
    @classmethod
    def _a_list_is_one_string(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list) else value

    @field_validator("bootstrap_servers")
    @classmethod
    def _only_addresses(cls, servers: str) -> str:
        """They are named in logs and errors, so they must not hold a password."""
        if not all(map(SERVER.fullmatch, servers.split(","))):
            raise ValueError("must look like host:9092,other:9092")
        return servers

    @model_validator(mode="after")
    def _security_is_not_half_set(self) -> Self:
        uses_sasl = self.security_protocol.startswith("SASL")
        if self.sasl_mechanism == "OAUTHBEARER":
            self._check_oauth()
        elif self.oauth_token_url or self.oauth_token_file:
            raise ValueError("the oauth settings need sasl_mechanism OAUTHBEARER")
        elif uses_sasl and not (self.sasl_mechanism and self.sasl_username and self.sasl_password):
            raise ValueError(
                f"{self.security_protocol} needs sasl_mechanism, sasl_username and sasl_password"
            )
        if (self.sasl_mechanism or self.sasl_password) and not uses_sasl:
            raise ValueError("signing in needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if self.has_certificates and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates need security_protocol SSL or SASL_SSL")
        return self

    def _check_oauth(self) -> None:
        if bool(self.oauth_token_url) == bool(self.oauth_token_file):
            raise ValueError("OAUTHBEARER needs either oauth_token_url or oauth_token_file")
        if self.oauth_token_url and not (self.oauth_client_id and self.oauth_client_secret):
            raise ValueError("oauth_token_url needs oauth_client_id and oauth_client_secret")
        if self.oauth_token_url and not SAFE_TOKEN_URL.fullmatch(self.oauth_token_url):
            raise ValueError("oauth_token_url must be https, except on loopback, with no password in it")


# Our name: (kafka-python's, confluent-kafka's)
CONNECTION_OPTIONS = {
    "bootstrap_servers": ("bootstrap_servers", "bootstrap.servers"),
    "security_protocol": ("security_protocol", "security.protocol"),
    "ssl_cafile": ("ssl_cafile", "ssl.ca.location"),
    "ssl_certfile": ("ssl_certfile", "ssl.certificate.location"),
    "ssl_keyfile": ("ssl_keyfile", "ssl.key.location"),
    "ssl_password": ("ssl_password", "ssl.key.password"),
    "sasl_mechanism": ("sasl_mechanism", "sasl.mechanism"),
    "sasl_username": ("sasl_plain_username", "sasl.username"),
    "sasl_password": ("sasl_plain_password", "sasl.password"),
}


def connection_options(settings: KafkaSettings) -> dict[str, Any]:
    """How to reach the cluster, for a consumer, producer or admin client of the chosen library.

    With OAUTHBEARER it gets a token first, and raises Outage if none can be had just now.
    """
    options: dict[str, Any] = {}
    confluent = settings.client == "confluent-kafka"
    for name, spellings in CONNECTION_OPTIONS.items():
        value = getattr(settings, name)
        if value is not None:
            spelling = spellings[confluent]
            options[spelling] = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
    if confluent and settings.ssl_certfile:
        options.setdefault("ssl.key.location", str(settings.ssl_certfile))
    if settings.sasl_mechanism == "OAUTHBEARER":
        tokens = _tokens(settings)
        tokens.renew_if_due()
        options |= {"oauth_cb": tokens.for_librdkafka} if confluent else {"sasl_oauth_token_provider": tokens}
    return options | settings.options


def _tokens(settings: KafkaSettings) -> Tokens:
    # Every command loads the settings, and few need these libraries.
    from consumers.kafka.oauth import TokenEndpoint, TokenFile, shared_tokens

    extensions = tuple(settings.oauth_extensions.items())
    if settings.oauth_token_file:
        return shared_tokens(TokenFile(settings.oauth_token_file), extensions)
    endpoint = TokenEndpoint(
        settings.oauth_token_url or "",
        settings.oauth_client_id or "",
        settings.oauth_client_secret or SecretStr(""),
        settings.oauth_scope,
        settings.ssl_cafile,
    )
    return shared_tokens(endpoint, extensions)
