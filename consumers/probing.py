"""Tells a server that is away from one that these settings will never reach.

Client libraries report both as a lost connection. A proxy whose server is down also accepts and then
hangs up, so only an answer from the server counts as proof of a misfit.
"""

import re
import socket
import ssl
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

PROBE_SECONDS = 2
CERTIFICATE_ALERT = re.compile(r"ALERT_\w*(CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)")

Address = tuple[str, int]


class Misfit(Exception):
    """What the server did, and the remedy, worded to follow its name."""


class Dialect(NamedTuple):
    section: str  # of the settings
    greeting: bytes  # a request that needs no sign-in
    answer: re.Pattern[bytes]
    to_use_tls: str
    to_avoid_tls: str


def find_misfit(addresses: Sequence[Address], probe: Callable[[Address], object]) -> Misfit | None:
    """None if any server passes the probe, or none answers."""
    with ThreadPoolExecutor() as threads:
        errors = [done.exception() for done in [threads.submit(probe, address) for address in addresses]]
    if None in errors:
        return None
    return next((error for error in errors if isinstance(error, Misfit)), None)


def greeted(address: Address, context: ssl.SSLContext | None, dialect: Dialect) -> socket.socket:
    """An open connection whose greeting was answered. Raises Misfit, or OSError if nothing is proved."""
    connection = socket.create_connection(address, PROBE_SECONDS)
    try:
        return _greet(connection, address, context, dialect)
    except ssl.SSLCertVerificationError as error:
        raise Misfit(
            f"has a certificate that is not trusted ({error.verify_message.rstrip('.')}). "
            f"Check {dialect.section}.ssl_cafile, and that the certificate names this host."
        ) from error
    except OSError as error:
        if CERTIFICATE_ALERT.search(str(error)):
            raise Misfit(
                "wants a client certificate that it trusts. "
                f"Check {dialect.section}.ssl_certfile and {dialect.section}.ssl_keyfile."
            ) from error
        if context:
            _greet(socket.create_connection(address, PROBE_SECONDS), address, None, dialect).close()
            raise Misfit(f"doesn't use TLS on that port. {dialect.to_avoid_tls}") from error
        if not isinstance(error, TimeoutError) and _uses_tls(address):
            raise Misfit(f"uses TLS on that port. {dialect.to_use_tls}") from error
        raise


def _greet(
    connection: socket.socket, address: Address, context: ssl.SSLContext | None, dialect: Dialect
) -> socket.socket:
    if context:
        connection = context.wrap_socket(connection, server_hostname=address[0])
    try:
        with suppress(OSError):  # a server that has hung up may have said why
            connection.sendall(dialect.greeting)
        if not dialect.answer.match(connection.recv(65_536)):
            raise ConnectionError("no answer to the greeting")
    except OSError:
        connection.close()
        raise
    return connection


def _uses_tls(address: Address) -> bool:
    trusting_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with socket.create_connection(address, PROBE_SECONDS) as connection:
            trusting_nobody.wrap_socket(connection, server_hostname=address[0]).close()
    except ssl.SSLCertVerificationError:
        return True
    return False
