"""How far two periods would differ by chance, judged from how the same figure moves at other times.

A figure in a cell of time is its level, plus sampling noise, plus drifts and cycles of unknown size. The
sizes get a posterior from the restricted likelihood (Patterson and Thompson, 1971), which is blind to the
campaign's level. The margin averages over that posterior, so what the data can't rule out widens it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, null_space
from scipy.optimize import brentq
from scipy.special import ndtr

from consumers.buckets import DAY, HOUR
from models.arrays import Integers

Floats = NDArray[np.float64]

OTHER, BASELINE, CAMPAIGN = range(3)
DRIFT_SECONDS = (HOUR, 8 * HOUR, 3 * DAY, 21 * DAY)
DAILY_HARMONICS = np.arange(1, 5)
# Before the data, each source's standard deviation is log-normal around the figure's usual size.
PRIOR_SPREAD = 1.9
USUAL_PROPORTIONS = np.array([1, 1, 1, 0.5, 2, 2, 3, 1])  # the drifts, the daily cycles, days, weekdays
USUAL_CLUMPING = 0.08  # of posts that come in clumps, as a share of the sampling noise
FIRST_DRAWS, CHAINS, MOVES = 1024, 32, 96


class Cells(NamedTuple):
    """Stretches of time that follow one another."""

    edges: Integers  # [cells + 1] seconds, shifted so that the local midnights are whole days
    periods: Integers  # [cells] OTHER, BASELINE or CAMPAIGN


class Evidence(NamedTuple):
    """A figure in every cell, and its change from the baseline to the campaign."""

    change: float
    sampling_variance: float  # of the change
    values: Floats  # [cells] NaN where there is none
    variances: Floats  # [cells] from sampling alone
    weights: Floats  # [cells] each one's part in the change

    def minus(self, other: Evidence) -> Evidence:
        """Whatever moves both figures alike cancels."""
        return Evidence(
            self.change - other.change,
            self.sampling_variance + other.sampling_variance,
            self.values - other.values,
            self.variances + other.variances,
            (self.weights + other.weights) / 2,
        )


class Variation:
    def __init__(self, cells: Cells) -> None:
        self._in_campaign = cells.periods == CAMPAIGN
        edges = (cells.edges - cells.edges[0] // DAY * DAY).astype(float)
        drifts = [_drift(edges, seconds) for seconds in DRIFT_SECONDS]
        self._sources = np.stack([*drifts, *_daily_cycles(edges), *_days_and_weekdays(edges)])

    def margin(self, evidence: Evidence, usual_size: float) -> float:
        """Half the width of the change's 95% interval."""
        in_change = [evidence.sampling_variance, *(self._sources @ evidence.weights @ evidence.weights)]
        usual = np.array([USUAL_CLUMPING, *(usual_size * USUAL_PROPORTIONS)]) ** 2
        sizes = _posterior_sizes(*self._contrasts(evidence), usual)
        deviations = np.sqrt(evidence.sampling_variance + sizes @ in_change)
        return float(
            brentq(lambda margin: ndtr(-margin / deviations).mean() - 0.025, 0, 2 * deviations.max())
        )

    def _contrasts(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """Nearly independent combinations of the cells that no level affects, with unit sampling variance.

        Returns their squares, and what a unit of each source adds to their variances: [sources, contrasts].
        """
        seen = np.flatnonzero(np.isfinite(evidence.values))
        if len(seen) < 3:
            return np.zeros(0), np.zeros((1 + len(self._sources), 0))
        scale = evidence.variances[seen] ** -0.5
        levels = np.stack([self._in_campaign[seen], ~self._in_campaign[seen]]) * scale
        basis = null_space(levels) * scale[:, None]
        sources = self._sources[:, seen][:, :, seen]
        basis = basis @ eigh(basis.T @ sources.sum(axis=0) @ basis)[1]
        added = np.maximum((sources @ basis * basis).sum(axis=1), 0)
        return (evidence.values[seen] @ basis) ** 2, np.vstack([np.ones(basis.shape[1]), added])


def _posterior_sizes(squares: Floats, added: Floats, usual: Floats) -> Floats:
    """Draws of the sources' variances, by Metropolis chains. Seeded: the same data gives the same margin."""
    chance = np.random.default_rng(0)
    short_squares, short_added = squares.astype(np.float32), added.astype(np.float32)  # twice as quick

    def sizes(scores: Floats) -> Floats:
        return usual * np.exp(2 * PRIOR_SPREAD * scores)

    def log_likelihood(scores: Floats) -> Floats:
        variances = 1 + sizes(scores).astype(np.float32) @ short_added
        return np.asarray(-0.5 * (np.log(variances) + short_squares / variances).sum(axis=1))

    draws = chance.standard_normal((FIRST_DRAWS, len(usual)))
    scores = draws[np.argsort(log_likelihood(draws) + chance.gumbel(size=FIRST_DRAWS))[-CHAINS:]]
    density = log_likelihood(scores) - 0.5 * (scores**2).sum(axis=1)
    shape = (MOVES, *scores.shape)
    steps = chance.standard_normal(shape) * chance.choice([0, 0, 0, 0.2, 1], shape)
    visited = []
    for step, luck in zip(steps, chance.exponential(size=shape[:2]), strict=True):
        proposed = scores + step
        proposed_density = log_likelihood(proposed) - 0.5 * (proposed**2).sum(axis=1)
        accepted = proposed_density + luck > density
        scores = np.where(accepted[:, None], proposed, scores)
        density = np.where(accepted, proposed_density, density)
        visited.append(scores)
    return sizes(np.concatenate(visited[MOVES // 3 :: 4]))


def _drift(edges: Floats, seconds: float) -> Floats:
    """Covariances of the cells' means for a drift that forgets over `seconds` (Ornstein–Uhlenbeck)."""
    lags = np.abs(edges[:, None] - edges) / seconds
    widths = np.diff(edges) / seconds
    return -np.diff(np.diff(np.expm1(-lags) + lags, axis=0), axis=1) / np.outer(widths, widths)


def _daily_cycles(edges: Floats) -> list[Floats]:
    """For the swing between day and night, and for the finer shape of a day."""
    turns = 2j * np.pi * DAILY_HARMONICS / DAY
    means = np.diff(np.exp(edges[:, None] * turns) / turns, axis=0) / np.diff(edges)[:, None]
    waves = means / DAILY_HARMONICS
    return [(part @ part.conj().T).real for part in (waves[:, :1], waves[:, 1:])]


def _days_and_weekdays(edges: Floats) -> list[Floats]:
    """For a level that each day has to itself, and for one that comes back every week."""
    midnights = DAY * np.arange(7 * (edges[-1] // (7 * DAY) + 1))
    days = np.diff(np.clip(edges[:, None] - midnights, 0, DAY), axis=0) / np.diff(edges)[:, None]
    weekdays = days.reshape(len(days), -1, 7).sum(axis=1)
    return [days @ days.T, weekdays @ weekdays.T]
