"""Puts the alerter and its couriers together."""

import logging
import time

from consumers.store.connection import Store
from models.errors import MoodwireError
from service.access import access_check
from service.alerting.alerter import Alerter
from service.alerting.delivery.channels import open_channel
from service.alerting.delivery.courier import Courier
from service.alerting.delivery.messages import compose
from service.alerting.incidents import new_incident
from service.alerting.settings import AlertSettings
from service.liveness import Loop, all_turning
from service.metrics_server import metrics_server
from service.roles import Role, run_roles
from service.settings import Settings

log = logging.getLogger(__name__)

# Longer than learning two weeks of history for the most topics allowed.
STUCK_SECONDS = 600


def alerting_roles(settings: Settings, served_at: str, generated: bool) -> list[Role]:
    """For `up`. Generated posts page nobody."""
    alerts = settings.alerts.model_copy(update={"channels": {}}) if generated else settings.alerts
    store = Store(settings.redis)
    delivering = couriers(store, alerts, alerts.dashboard_url or served_at)
    return [Alerter(store, alerts).run, *(courier.run for courier in delivering)]


def alert(settings: Settings) -> None:
    store = Store(settings.redis)
    alerter = Alerter(store, settings.alerts)
    delivering = couriers(store, settings.alerts, dashboard_url(settings))
    loops: list[Loop] = [alerter, *delivering]
    if not settings.alerts.channels:
        log.warning(
            "There is no [alerts.channels.NAME] in the settings, so alerts only reach the log and the API."
        )
    with metrics_server(settings.metrics, all_turning(dict.fromkeys(loops, STUCK_SECONDS))):
        run_roles(access_check(settings, "alert"), alerter.run, *(courier.run for courier in delivering))


def couriers(store: Store, settings: AlertSettings, link: str) -> list[Courier]:
    """Each gets a thread of its own, so a dead channel holds up no other."""
    return [
        Courier(store, name, open_channel(name, channel), link) for name, channel in settings.channels.items()
    ]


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


def dashboard_url(settings: Settings) -> str:
    host = "localhost" if settings.api.host in ("0.0.0.0", "::", "::1") else settings.api.host
    return settings.alerts.dashboard_url or f"http://{host}:{settings.api.port}"
