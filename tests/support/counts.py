"""Seeded counts per step, for the alerting tests."""

import numpy as np

from service.alerting.backtest import fired
from service.alerting.detectors.state import series_of
from service.alerting.settings import AlertSettings
from service.alerting.watch import Watch

MONDAY = 1_798_416_000  # 2026-12-28 00:00 UTC
HOUR, DAY = 60, 1440


def posts(*stretches, seed=0):
    """[buckets, labels] from stretches of (buckets, posts a bucket, negative share)."""
    rng = np.random.default_rng(seed)
    parts = []
    for length, rate, share in stretches:
        rates, shares = np.broadcast_to(rate, length), np.broadcast_to(share, length)
        rest = rates * (1 - shares) / 2
        parts.append(rng.poisson(np.stack([rates * shares, rest, rest, 0 * rest], axis=1)))
    return np.concatenate(parts).astype(float)


def alerts(counts, reposts=None, step=60, start=MONDAY, **settings):
    watch = Watch("acme")
    return fired(watch.read(series_of(start, step, counts, reposts), AlertSettings(**settings)), watch)


def minute(seconds):
    return (seconds - MONDAY) / 60
