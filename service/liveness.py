"""A role is alive while each of its loops keeps coming round. Waiting out an outage counts as a turn."""

import time
from collections.abc import Callable, Mapping
from typing import Protocol


class Loop(Protocol):
    turned_at: float  # by the monotonic clock


def all_turning(patience: Mapping[Loop, float]) -> Callable[[], bool]:
    """`patience` gives the seconds that a turn of each loop may take."""
    return lambda: all(time.monotonic() - loop.turned_at < seconds for loop, seconds in patience.items())
