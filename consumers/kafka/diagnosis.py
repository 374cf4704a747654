"""Why Kafka can't be reached, for either client library: by connecting and signing in step by step."""

import re
import socket
from functools import partial
from typing import Any

from kafka import errors
from kafka.cluster import get_ip_port_afi
from kafka.net.sasl import get_sasl_mechanism
from kafka.protocol.parser import KafkaProtocol
from kafka.protocol.sasl import SaslAuthenticateRequest, SaslHandshakeRequest

from consumers.kafka.settings import KafkaSettings, connection_options
from consumers.outage import Outage
from consumers.probing import Address, Dialect, Misfit, find_misfit, greeted
from models.errors import MoodwireError

KAFKA = Dialect(
    "kafka",
    greeting=b"\0\0\0\x0a\0\x12\0\0mood\xff\xff",  # ApiVersions v0, with "mood" as its correlation id
    answer=re.compile(rb"\0\0..mood", re.DOTALL),
    to_use_tls="Set kafka.security_protocol to SSL or SASL_SSL.",
    to_avoid_tls="Check the port in kafka.bootstrap_servers, and kafka.security_protocol.",
)
# With such options the library connects in a way that we can't repeat.
OWN_WAY = re.compile(r"ssl|sasl|security|proxy|bootstrap")
NO_HOSTNAME_CHECK = (("ssl_check_hostname", False), ("ssl.endpoint.identification.algorithm", "none"))


def unreachable(settings: KafkaSettings, reason: object) -> MoodwireError:
    """An Outage, unless the brokers show that waiting won't help."""
    where = f"Kafka at {settings.bootstrap_servers}"
    if not any(OWN_WAY.search(o[0]) for o in settings.options.items() if o not in NO_HOSTNAME_CHECK):
        try:
            options = connection_options(settings.model_copy(update={"client": "kafka-python"}))
        except MoodwireError as no_token:
            return no_token
        servers = [server.strip().rpartition("://")[2] for server in settings.bootstrap_servers.split(",")]
        addresses = [get_ip_port_afi(server)[:2] for server in servers]
        if misfit := find_misfit(addresses, partial(_sign_in, settings, options)):
            return MoodwireError(f"{where} {misfit}")
    return Outage(f"{where} is not available: {reason}.")


def denied(settings: KafkaSettings, group: bool) -> MoodwireError:
    what = f"the group {settings.group_id}" if group else f"the topic {' or '.join(settings.topics)}"
    return MoodwireError(
        f"Kafka at {settings.bootstrap_servers} denies this user {what}. Grant it Read on that."
    )


def _sign_in(settings: KafkaSettings, options: dict[str, Any], address: Address) -> None:
    context = settings.tls_context() if settings.security_protocol.endswith("SSL") else None
    if context:
        context.check_hostname = not any(option in NO_HOSTNAME_CHECK for option in settings.options.items())
    wanted = settings.sasl_mechanism
    with greeted(address, context, KAFKA) as connection:
        shaken = _ask(connection, SaslHandshakeRequest(mechanism=wanted or "NONE", version=1))
        if shaken.error_code == errors.UnsupportedSaslMechanismError.errno and shaken.mechanisms:
            raise Misfit(
                f"wants a sign-in with {' or '.join(sorted(shaken.mechanisms))}. "
                "Check kafka.security_protocol and kafka.sasl_mechanism."
            )
        if not wanted:
            return
        if shaken.error_code == errors.IllegalSaslStateError.errno:
            raise Misfit("doesn't use SASL on that port. Check kafka.security_protocol.")
        mechanism = get_sasl_mechanism(wanted)(host=address[0], **options)
        while not mechanism.is_done():
            answer = _ask(connection, SaslAuthenticateRequest(auth_bytes=mechanism.auth_bytes(), version=0))
            if answer.error_code == errors.SaslAuthenticationFailedError.errno:
                raise Misfit(credentials_refused(settings))
            mechanism.receive(answer.auth_bytes)


def credentials_refused(settings: KafkaSettings) -> str:
    if settings.sasl_mechanism == "OAUTHBEARER":
        return "refused the credentials. Check the OAuth token's issuer, audience, scope and expiry."
    return "refused the credentials. Check kafka.sasl_username and kafka.sasl_password."


def _ask(connection: socket.socket, request: Any) -> Any:
    protocol = KafkaProtocol(client_id="moodwire")
    protocol.send_request(request)
    connection.sendall(protocol.send_bytes())
    while received := connection.recv(65_536):
        for _, response in protocol.receive_bytes(received):
            return response
    raise ConnectionError("the broker hung up")
