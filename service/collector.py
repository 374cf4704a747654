"""Garbage collection for processes that work in batches."""

import gc
import time
from functools import cache
from itertools import count
from threading import Thread

FULL_COLLECTION_SECONDS = 30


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
