"""`/metrics` and `/healthz` for a role that has no API of its own."""

import errno
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from models.errors import MoodwireError
from service.settings import MetricsSettings

log = logging.getLogger(__name__)

PORTS_TRIED = 64


class QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def metrics_server(settings: MetricsSettings, is_alive: Callable[[], bool]) -> Iterator[int]:
    """Listens on the first free port from the one in the settings, so that processes can share a machine."""
    metrics = make_wsgi_app()

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/healthz":
            body: Iterable[bytes] = metrics(environ, start_response)
            return body
        status = "200 OK" if is_alive() else "503 Service Unavailable"
        start_response(status, [("Content-Type", "text/plain")])
        return [status.encode()]

    with _listen(settings, app) as server:
        log.info("Metrics are at http://%s:%d/metrics", settings.host, server.server_port)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _listen(settings: MetricsSettings, app: WSGIApplication) -> WSGIServer:
    for port in range(settings.port, min(settings.port + PORTS_TRIED, 65_536)):
        try:
            return make_server(settings.host, port, app, ThreadingWSGIServer, QuietHandler)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise MoodwireError(f"Can't listen on metrics.host {settings.host}: {error}") from error
    raise MoodwireError(f"The {PORTS_TRIED} ports from {settings.port} are all in use. Set metrics.port.")
