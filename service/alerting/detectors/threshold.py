"""A plain rule: net sentiment stays below a limit for some minutes, on enough posts."""

import math

import numpy as np

from models.arrays import Doubles
from models.kernels import kernel
from service.alerting.detectors.phases import FIRING, WEAK, move
from service.alerting.detectors.state import Record


def recent_net(rated: Doubles, balance: Doubles, buckets: int, fewest: int) -> tuple[Doubles, Doubles]:
    """At each bucket, the net of the latest `fewest` posts or more, in whole buckets, and their number.

    `balance` is positive minus negative. The net is NaN where the last `buckets` hold too few posts.
    """
    posts, balances = np.cumsum(np.append(0, rated)), np.cumsum(np.append(0, balance))
    firsts = np.searchsorted(posts, posts[1:] - fewest, side="right") - 1
    enough = (firsts >= 0) & (np.arange(len(rated)) - firsts < buckets)
    counted = np.where(enough, posts[1:] - posts[firsts], np.nan)
    return (balances[1:] - balances[firsts]) / counted, counted


@kernel
def run_rule_to_change(
    alarm: Record,
    nets: Doubles,
    posts: Doubles,
    start: float,
    step: float,
    first: int,
    limit: float,
    minutes: float,
) -> int:
    """Like `run_to_change`. A rule ends once the net has been back for as long as it took to fire."""
    for row in range(first, len(nets)):
        now = start + row * step
        strength = 0.0
        if nets[row] < limit:
            lasted = step + (now - alarm.since if alarm.strength > 0 else 0.0)
            strength = 1.0 if alarm.phase == FIRING or lasted > minutes - step / 1000 else WEAK
            alarm.observed, alarm.expected, alarm.posts = nets[row], limit, posts[row]
        if move(alarm, strength, now, 0.0 if math.isnan(nets[row]) else step, minutes):
            return row + 1
    return len(nets)
