"""Puts the alerter and its couriers together."""

import logging

from consumers.store.connection import Store
from service.access import access_check
from service.alerting.alerter import Alerter
from service.alerting.delivery.channels import open_channel
from service.alerting.delivery.courier import Courier
from service.alerting.delivery.links import dashboard_url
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
