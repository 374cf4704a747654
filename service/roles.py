"""What every long-running role shares: a clean stop, and running several in one process."""

import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from service.collector import tune_collector

# Runs until the event is set.
Role = Callable[[Event], None]


def run_roles(*roles: Role) -> None:
    """Runs each on a thread until SIGTERM or Ctrl-C. If one fails, all stop and its error is raised."""
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    tune_collector()

    def stopping_all_on_failure(role: Role) -> None:
        try:
            role(stop)
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(len(roles)) as threads:
        running = [threads.submit(stopping_all_on_failure, role) for role in roles]
    for role in running:
        role.result()
