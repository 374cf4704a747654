"""The API and its pages on a real port of loopback."""

from contextlib import contextmanager
from threading import Event, Thread

from service.api.server import ApiServer


@contextmanager
def serving(settings, port=None):
    """Gives its URL."""
    server, stop = ApiServer(settings, port), Event()
    thread = Thread(target=server.run, args=(stop,))
    thread.start()
    try:
        yield server.url
    finally:
        stop.set()
        thread.join()
