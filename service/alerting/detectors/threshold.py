"""A plain rule: net sentiment stays below a limit for some minutes, on enough posts."""

import math

import numpy as np

from models.arrays import Doubles
from models.kernels import kernel
from service.alerting.detectors.phases import FIRING, QUIET, WEAK, move
from service.alerting.detectors.state import Record, Series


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
    rule: Record, series: Series, nets: Doubles, posts: Doubles, first: int, limit: float, minutes: float
) -> int:
    """Like `run_to_change`. A rule ends once the net has been back for as long as it took to fire."""
    alarm, step = rule.alarm, series.step
    for row in range(first, len(nets)):
        now = series.start + row * step
        _follow_swaps(rule, series, row, limit, minutes)
        strength = 0.0
        if nets[row] < limit:
            lasted = step + (now - alarm.since if alarm.strength > 0 else 0.0)
            is_due = lasted > minutes - step / 1000 and not rule.doubted
            strength = 1.0 if alarm.phase == FIRING or is_due else WEAK
            alarm.observed, alarm.expected, alarm.posts = nets[row], limit, posts[row]
        if move(alarm, strength, now, 0.0 if math.isnan(nets[row]) else step, minutes):
            return row + 1
    return len(nets)


@kernel
def _follow_swaps(rule: Record, series: Series, row: int, limit: float, minutes: float) -> None:
    """A net that is low ever since a swap may be the new model's doing. One that was low before is not."""
    if series.new_model[row] and (rule.doubted or rule.alarm.phase == QUIET):
        rule.doubted = 1.0
        rule.rated = rule.balance = rule.alarm.calm = 0.0
    elif rule.doubted:
        rule.rated += series.rated[row]
        rule.balance += series.positive[row] - series.negative[row]
        # The root is at least one standard error.
        if rule.balance - math.sqrt(rule.rated) > limit * rule.rated or rule.alarm.calm >= minutes:
            rule.doubted = 0.0
