"""The link in a notification."""

from urllib.parse import urlencode

from service.alerting.incidents import Incident
from service.settings import Settings

CONTEXT_SECONDS = 3600


def dashboard_url(settings: Settings) -> str:
    host = "localhost" if settings.api.host in ("0.0.0.0", "::", "::1") else settings.api.host
    return settings.alerts.dashboard_url or f"http://{host}:{settings.api.port}"


def link_to(incident: Incident, dashboard_url: str) -> str:
    if incident.kind in ("stuck", "silent", "test"):
        return f"{dashboard_url}/"
    start = int(incident.started_at) - CONTEXT_SECONDS
    end = int(incident.resolved_at or incident.fired_at or 0) + CONTEXT_SECONDS
    return f"{dashboard_url}/?{urlencode({'topic': incident.topic, 'from': start, 'to': end})}"
