"""The `serve` role."""

import asyncio
import ipaddress
import logging
import socket
import time
from threading import Event, Thread

import uvicorn

from consumers.outage import Backoff, Outage
from consumers.store.connection import Store
from consumers.store.topics import change_topics
from consumers.topics.checks import check_definition
from consumers.topics.topic import with_settings
from models.errors import MoodwireError
from service.api.active_model import ActiveModel
from service.api.app import create_app
from service.api.context import Services
from service.consuming import base_model
from service.settings import ApiSettings, Settings

GRACE_SECONDS = 5  # for requests that are under way at a stop


class ApiServer:
    """Takes its port when made, so that a port in use is reported before anything else starts."""

    def __init__(self, settings: Settings, port: int | None = None) -> None:
        for name, definition in settings.topics.items():
            check_definition(name, definition)
        self._listener = _listen(settings.api, settings.api.port if port is None else port)
        host, port = self._listener.getsockname()[:2]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        store = Store(settings.redis)
        self.services = Services(settings, store, ActiveModel(store, base_model(settings).model))

    def run(self, stop: Event) -> None:
        app = create_app(self.services)
        logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        serving = Thread(target=server.run, args=([self._listener],))
        serving.start()
        try:
            self._store_topics(stop)
            self.services.model.follow(stop)
        finally:
            app.state.pulse.close()
            server.should_exit = True
            serving.join()

    def _store_topics(self, stop: Event) -> None:
        named, backoff = self.services.settings.topics, Backoff(stop)
        while named and not stop.is_set():
            try:
                change_topics(self.services.store, lambda stored: with_settings(stored, named, time.time()))
                return
            except Outage as outage:
                backoff.wait(outage)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """uvicorn says how many requests it cancels at a stop, and then logs each as a fault of ours."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _listen(settings: ApiSettings, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(settings.host, port, type=socket.SOCK_STREAM)[0]
        if not settings.token and not ipaddress.ip_address(address[0]).is_loopback:
            raise MoodwireError(
                f"Other machines could reach {settings.host}. Set MOODWIRE_API__TOKEN to listen there."
            )
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise MoodwireError(
            f"Can't listen on {settings.host}:{port}: {error.strerror}. Change --port or api.host."
        ) from error
