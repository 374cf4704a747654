"""The TLS settings that `[kafka]` and `[redis]` share."""

import ssl
from typing import Self

from pydantic import FilePath, SecretStr, model_validator

from consumers.section import Section


class TlsSettings(Section):
    ssl_cafile: FilePath | None = None
    ssl_certfile: FilePath | None = None
    ssl_keyfile: FilePath | None = None
    ssl_password: SecretStr | None = None

    @property
    def has_certificates(self) -> bool:
        return bool(self.ssl_cafile or self.ssl_certfile)

    def tls_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self.ssl_cafile:
                context.load_verify_locations(self.ssl_cafile)
            else:
                context.load_default_certs()
        except OSError as error:
            raise ValueError(f"ssl_cafile can't be read as PEM certificates: {error.strerror}") from error
        if self.ssl_certfile:
            # With None, OpenSSL would ask at the terminal.
            password = self.ssl_password.get_secret_value() if self.ssl_password else ""
            try:
                context.load_cert_chain(self.ssl_certfile, self.ssl_keyfile, password)
            except OSError as error:
                raise ValueError(
                    "ssl_certfile and ssl_keyfile must be a readable PEM certificate and its key, and "
                    f"ssl_password the key's password if it has one: {error.strerror}"
                ) from error
        return context

    @model_validator(mode="after")
    def _certificates_load(self) -> Self:
        """The libraries load them only as they connect, where a bad file would look like an outage."""
        if self.ssl_keyfile and not self.ssl_certfile:
            raise ValueError("ssl_keyfile needs ssl_certfile")
        if self.has_certificates:
            self.tls_context()
        return self
