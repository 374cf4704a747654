"""The three ways out. An error never holds a channel's address, which is often its secret."""

import logging
import time
from collections.abc import Sequence
from typing import Any, Protocol
from urllib.parse import parse_qs, urlencode

import apprise
import httpx

from models.errors import MoodwireError
from service.alerting.delivery.messages import Message
from service.alerting.settings import ChannelSettings
from service.times import moment

TIMEOUT_SECONDS = 8
# Alertmanager resolves what it stops hearing of. This outlasts a dead alerter, which is no recovery.
ALERTMANAGER_KEEPS_SECONDS = 86_400
NOTICE_SECONDS = 300  # for matches and tests, which have no end to tell of
PAGERDUTY = "pagerduty://"

# Their warnings quote addresses.
logging.getLogger("apprise").setLevel(logging.CRITICAL)
logging.getLogger("httpx").setLevel(logging.WARNING)


class DeliveryError(MoodwireError):
    pass


class Channel(Protocol):
    def send(self, message: Message) -> None:
        """Blocks until the receiver has accepted it, or raises DeliveryError."""


class AppriseChannel:
    def __init__(self, name: str, settings: ChannelSettings) -> None:
        self._url = settings.url.get_secret_value()
        if not apprise.Apprise().add(self._url):
            raise MoodwireError(
                f"alerts.channels.{name}.url is no Apprise URL, such as slack://… or mailto://…. "
                'For a plain address add type = "webhook" or type = "alertmanager".'
            )

    def send(self, message: Message) -> None:
        incident, url = message.incident, self._url
        if url.lower().startswith(PAGERDUTY):
            # Without these, the message that an incident is over would open another.
            usual = {"action": "map", "dedup": incident.id}
            given = parse_qs(url.partition("?")[2])
            url += ("&" if "?" in url else "?") + urlencode(
                {k: v for k, v in usual.items() if k not in given}
            )
        levels = {"info": apprise.NotifyType.INFO, "warning": apprise.NotifyType.WARNING}
        level = levels.get(incident.severity, apprise.NotifyType.FAILURE)
        level = apprise.NotifyType.SUCCESS if incident.state == "resolved" else level
        if not apprise.Apprise(url).notify(message.body, message.title, level, apprise.NotifyFormat.TEXT):
            raise DeliveryError(
                "the service refused the message or can't be reached; `apprise -vv` shows why"
            )


class JsonChannel:
    def __init__(self, name: str, settings: ChannelSettings) -> None:
        try:
            self._url = httpx.URL(settings.url.get_secret_value())
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise MoodwireError(f"alerts.channels.{name}.url must look like https://host/path.")
        self._headers = (
            {"Authorization": f"Bearer {settings.token.get_secret_value()}"} if settings.token else {}
        )

    def _post(self, url: httpx.URL, body: Any, headers: dict[str, str]) -> None:
        try:
            with httpx.stream(
                "POST", url, json=body, headers=self._headers | headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                if not reply.is_success:
                    raise DeliveryError(f"the receiver answered {reply.status_code}")
        except (httpx.HTTPError, UnicodeError) as error:
            raise DeliveryError(f"the receiver can't be reached ({type(error).__name__})") from None


class Webhook(JsonChannel):
    def send(self, message: Message) -> None:
        incident = message.incident
        body = incident.described() | {"title": message.title, "text": message.body, "link": message.link}
        body["examples"] = [example._asdict() for example in message.examples]
        self._post(self._url, body, {"Idempotency-Key": f"{incident.id}-{incident.state}"})


class Alertmanager(JsonChannel):
    def send(self, message: Message) -> None:
        self.send_all([message])

    def send_all(self, messages: Sequence[Message]) -> None:
        path = self._url.path.rstrip("/").removesuffix("/api/v2/alerts") + "/api/v2/alerts"
        self._post(
            self._url.copy_with(path=path), [_as_alert(message, time.time()) for message in messages], {}
        )


def _as_alert(message: Message, now: float) -> dict[str, Any]:
    incident = message.incident
    lasts = NOTICE_SECONDS if incident.kind in ("match", "test") else ALERTMANAGER_KEEPS_SECONDS
    labels = {
        "alertname": f"Moodwire{incident.kind.title()}",
        "topic": incident.topic,
        "severity": incident.severity,
    }
    return {
        "labels": labels | {"incident": incident.id} | ({"rule": incident.rule} if incident.rule else {}),
        "annotations": {"summary": message.title, "description": message.body},
        "startsAt": moment(incident.started_at).isoformat(),
        "endsAt": moment(max(incident.resolved_at or now + lasts, incident.started_at)).isoformat(),
        "generatorURL": message.link,
    }


def open_channel(name: str, settings: ChannelSettings) -> Channel:
    """Checks the address. Nothing connects until a message is sent."""
    if settings.type == "apprise":
        return AppriseChannel(name, settings)
    return Webhook(name, settings) if settings.type == "webhook" else Alertmanager(name, settings)
