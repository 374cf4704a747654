"""What every long-running role shares: a clean stop, and running several in one process."""

import gc
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from threading import Event, Thread

# Runs until the event is set.
Role = Callable[[Event], None]

FULL_COLLECTION_SECONDS = 30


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


@cache
def tune_collector() -> None:
    # A batch is many short-lived objects; scanning the libraries' own each time is wasted time.
    gc.freeze()
    gc.set_threshold(100_000)
    Thread(target=_collect_by_the_clock, name="collector", daemon=True).start()


def _collect_by_the_clock() -> None:
    # A few objects can hold much: each time-out in kafka-python leaves a cycle that keeps a whole batch.
    for second in count(1):
        time.sleep(1)
        gc.collect(1 if second % FULL_COLLECTION_SECONDS else 2)
