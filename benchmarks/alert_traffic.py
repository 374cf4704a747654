"""Seeded counts per minute that behave like a real topic's, with or without a planted incident."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, logit

from models.arrays import Doubles
from service.alerting.detectors.state import Series

DAY = 1440
VIRAL_MINUTES = 3


@dataclass(frozen=True)
class Shift:
    """From minute `start` on, the negative share is `share` and the volume is multiplied by `volume`."""

    start: int
    share: float
    volume: float = 1.0


def traffic(
    rng: np.random.Generator,
    minutes: int,
    rate: float,
    share: float,
    shift: Shift | None = None,
    reposts_marked: bool = True,
) -> Series:
    """`rate` is the mean of original posts a minute; shares are those that the classifier reports.

    Unmarked reposts pass for original posts, as they do in a plain CSV. Viral ones then fall in one minute:
    spread over several, no detector could tell them from an incident by their counts.
    """
    clock = np.arange(minutes) + rng.integers(7 * DAY)
    cycle = (1 + 0.6 * np.sin(2 * np.pi * clock / DAY)) * np.where(clock // DAY % 7 >= 5, 0.75, 1.1)
    usual = rate * cycle * np.exp(_drift(rng, minutes, deviation=0.25, memory=30) - 0.03)
    # About once a day, a burst of 2 to 10 times the volume that dies away in a quarter of an hour.
    bursts = _fading((rng.random(minutes) < 1 / DAY) * rng.uniform(1, 9, minutes), memory=15)
    rates, shares = usual * (1 + bursts), np.full(minutes, share)
    if shift:
        rates[shift.start :] *= shift.volume
        shares[shift.start :] = shift.share
    # The classifier errs post by post, and also leans one way for hours as the subject changes.
    shares = expit(logit(shares) + _drift(rng, minutes, deviation=0.08, memory=120))
    negative, other = rng.poisson(rates * shares), rng.poisson(rates * (1 - shares))

    # One post in ten is reposted, twice on average. Every third day one goes viral.
    echoes = [rng.negative_binomial(rng.binomial(n, 0.1) + 1e-9, 1 / 3) for n in (negative, other)]
    for echo, part in zip(echoes, (share, 1 - share), strict=True):
        viral = (rng.random(minutes) < part / (3 * DAY)) * (15 + 15 * rate)
        echo += rng.poisson(_fading(viral / VIRAL_MINUTES, VIRAL_MINUTES) if reposts_marked else viral)
    reposts = echoes[0] + echoes[1]
    total = negative + other + reposts
    if not reposts_marked:
        negative, other, reposts = negative + echoes[0], other + echoes[1], 0 * reposts
    columns = (total, reposts, negative + other, negative, other // 2)
    total, reposts, rated, negative, positive = (column.astype(float) for column in columns)
    return Series(0.0, 1.0, total, reposts, rated, negative, positive, np.zeros(minutes, bool))


def _fading(impulses: Doubles, memory: float) -> Doubles:
    return np.asarray(lfilter([1], [1, 1 / memory - 1], impulses))


def _drift(rng: np.random.Generator, minutes: int, deviation: float, memory: float) -> Doubles:
    return _fading(rng.normal(0, deviation * np.sqrt(1 - (1 - 1 / memory) ** 2), minutes), memory)
