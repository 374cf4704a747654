"""Sends a test notification."""

import time

from models.errors import MoodwireError
from service.alerting.delivery.channels import open_channel
from service.alerting.delivery.links import dashboard_url
from service.alerting.delivery.messages import compose
from service.alerting.incidents import new_incident
from service.settings import Settings


def send_test(settings: Settings, only: str | None) -> dict[str, str | None]:
    """Sends straight to each channel, and returns what went wrong with it, if anything. Needs no Redis."""
    channels = settings.alerts.channels
    if not channels:
        raise MoodwireError(
            'There is no channel to test. Add one to the settings: [alerts.channels.NAME] with url = "…".'
        )
    if only is not None and only not in channels:
        raise MoodwireError(f"There is no channel {only!r}. The settings have {', '.join(channels)}.")
    incident = new_incident("all", "test", round(time.time()))
    incident.fired_at = incident.started_at
    problems: dict[str, str | None] = {}
    for name in [only] if only else channels:
        try:
            open_channel(name, channels[name]).send(compose(incident, [], dashboard_url(settings)))
            problems[name] = None
        except MoodwireError as error:
            problems[name] = str(error)
    return problems
