"""The checks that need no server."""

import ipaddress
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from consumers.topics.checks import check_definition
from models.errors import MoodwireError
from service.alerting.delivery.channels import open_channel
from service.consuming import base_model
from service.doctor.finding import Finding
from service.settings import Settings

AREA = "settings"


def check_settings(settings: Settings) -> list[Finding]:
    """What a role would refuse at its start, though every key is known and has the right type."""
    topics, channels = settings.topics, settings.alerts.channels
    trials: list[Callable[[], object]] = [
        *(partial(check_definition, *topic) for topic in topics.items()),
        *(partial(open_channel, *channel) for channel in channels.items()),
    ]
    findings = list(_exposures(settings))
    for trial in trials:
        try:
            trial()
        except MoodwireError as error:
            findings.append(Finding("fault", AREA, str(error)))
    return findings or [
        Finding("ok", AREA, f"Valid. Topics: {len(topics)}. Alert channels: {len(channels)}.")
    ]


def check_model(settings: Settings) -> Iterator[Finding]:
    version = base_model(settings).model.version
    yield Finding("ok", "model", f"{settings.model.path or 'The shipped model'}, {version}, loads.")


def _exposures(settings: Settings) -> Iterator[Finding]:
    kafka, api = settings.kafka, settings.api
    if kafka.security_protocol == "SASL_PLAINTEXT" and kafka.sasl_mechanism in ("PLAIN", "OAUTHBEARER"):
        yield Finding("warning", AREA, "Kafka's credentials travel in the clear. Use SASL_SSL.")
    with suppress(ValueError):  # a name is looked up only where `serve` runs
        if not api.token and not ipaddress.ip_address(api.host).is_loopback:
            yield Finding("fault", AREA, f"`serve` won't listen on {api.host}. Set MOODWIRE_API__TOKEN.")
