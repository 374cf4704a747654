"""The `[kafka]` settings, and what they are called in each client library."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from consumers.section import Section


class KafkaSettings(Section):
    bootstrap_servers: str = "localhost:9092"
    topics: Annotated[tuple[str, ...], NoDecode] = Field(default=("tweets",), min_length=1)
    group_id: str = "moodwire"
    start: Literal["earliest", "latest"] | datetime = "earliest"
    client: Literal["kafka-python", "confluent-kafka"] = "kafka-python"
    session_timeout_seconds: float = Field(default=8, gt=0)
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    ssl_cafile: FilePath | None = None
    ssl_certfile: FilePath | None = None
    ssl_keyfile: FilePath | None = None
    ssl_password: SecretStr | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    sasl_username: str | None = None
    sasl_password: SecretStr | None = None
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

    @model_validator(mode="after")
    def _security_is_not_half_set(self) -> Self:
        uses_sasl = self.security_protocol.startswith("SASL")
        if uses_sasl and not (self.sasl_mechanism and self.sasl_username and self.sasl_password):
            raise ValueError(
                f"{self.security_protocol} needs sasl_mechanism, sasl_username and sasl_password"
            )
        if self.sasl_mechanism and not uses_sasl:
            raise ValueError("sasl_mechanism needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if (self.ssl_cafile or self.ssl_certfile) and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates need security_protocol SSL or SASL_SSL")
        return self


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
    """How to reach the cluster, for a consumer, producer or admin client of the chosen library."""
    options = {}
    for name, spellings in CONNECTION_OPTIONS.items():
        value = getattr(settings, name)
        if value is not None:
            spelling = spellings[settings.client == "confluent-kafka"]
            options[spelling] = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
    return options | settings.options
