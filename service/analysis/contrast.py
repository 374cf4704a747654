"""Changes from a baseline to a campaign, with 95% intervals. Counts here are [cells, labels]."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from consumers.buckets import DAY, HOUR, MINUTE, QUARTER
from models.labels import NEGATIVE, POSITIVE, UNRATED
from service.analysis.variation import BASELINE, CAMPAIGN, OTHER, Cells, Evidence, Floats, Variation
from service.times import Span

Verdict = Literal["up", "down", "unclear", "too_little_data"]

FEWEST_RATED = 20  # in each period
FEWEST_POSTS = 30  # in both together
USUAL_NET_SWING, USUAL_VOLUME_SWING = 0.006, 0.025
# Added before a logarithm, which then stays nearly straight over small counts.
CUSHION_POSTS = 10

CELL_SECONDS = (MINUTE, 5 * MINUTE, QUARTER, HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY)
MOST_CELLS = {OTHER: 84, BASELINE: 32, CAMPAIGN: 32}


class Change(NamedTuple):
    baseline: float | None = None
    campaign: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: Verdict = "too_little_data"


def history_start(baseline: Span, campaign: Span) -> int:
    """How far back to look for the usual variation."""
    first = min(baseline.start, campaign.start)
    reach = max(baseline.end, campaign.end) - first
    return first - max(min(8 * reach, 84 * DAY), 2 * reach)


def cut(since: int, baseline: Span, campaign: Span) -> list[int]:
    """Edges of cells from `since` to the end of both periods, finer inside them."""
    early, late = sorted([baseline, campaign])
    edges = {since}
    for span, period in [
        (Span(since, early.start), OTHER),
        (Span(early.end, late.start), OTHER),
        (baseline, BASELINE),
        (campaign, CAMPAIGN),
    ]:
        least = span.seconds / MOST_CELLS[period]
        width = next((width for width in CELL_SECONDS if width >= least), math.ceil(least / DAY) * DAY)
        edges |= {span.start, *range(span.end, span.start, -width)}
    return sorted(edges)


class Contrast:
    """Compares counts on one set of cells. Both periods' bounds must be among the edges."""

    def __init__(self, edges: list[int], baseline: Span, campaign: Span, utc_offset: int = 0) -> None:
        starts = np.array(edges[:-1])
        self._baseline, self._campaign = (
            (starts >= s.start) & (starts < s.end) for s in (baseline, campaign)
        )
        self._days = np.diff(edges) / DAY
        self._comparable = bool(self._baseline.any() and self._campaign.any())
        if self._comparable:
            periods = BASELINE * self._baseline + CAMPAIGN * self._campaign
            self._variation = Variation(Cells(np.array(edges) + utc_offset, periods))

    def net(self, counts: Floats, rival: Floats | None = None) -> Change:
        """The change in net sentiment or, with a rival, in the lead over it."""
        sides = [counts] if rival is None else [counts, rival]
        levels = [self._ratios(_balance(side), _rated(side)) for side in sides]
        before, after = levels[0] if rival is None else levels[0] - levels[1]
        if min(total for side in sides for total in self._totals(_rated(side))) < FEWEST_RATED:
            return _change(before, after, after - before)
        evidence = self._net_evidence(counts)
        evidence = evidence if rival is None else evidence.minus(self._net_evidence(rival))
        margin = self._variation.margin(evidence, USUAL_NET_SWING)
        return _change(before, after, evidence.change, evidence.change - margin, evidence.change + margin)

    def volume(self, counts: Floats, rival: Floats | None = None) -> Change:
        """The change in posts a day or, with a rival, in posts for each of its. 0.25 is a quarter more."""
        posts = counts.sum(axis=1)
        before, after = self._ratios(posts, self._days if rival is None else rival.sum(axis=1))
        change = after / before - 1 if before else math.nan
        sides = [counts] if rival is None else [counts, rival]
        if not self._comparable or min(self._totals(side).sum() for side in sides) < FEWEST_POSTS:
            return _change(before, after, change)
        evidence = self._volume_evidence(posts)
        evidence = evidence if rival is None else evidence.minus(self._volume_evidence(rival.sum(axis=1)))
        margin = self._variation.margin(evidence, USUAL_VOLUME_SWING)
        low, high = np.expm1([evidence.change - margin, evidence.change + margin])
        # Growth from nothing has no upper bound, and a fall to nothing reaches the lower one.
        return _change(before, after, change, low if after else -1, high if before else math.nan)

    def share(self, counts: Floats, rivals: Floats) -> Change:
        """The change in the share of all the posts, which moves with the ratio of the two volumes."""
        before, after = self._ratios(counts.sum(axis=1), (counts + rivals).sum(axis=1))
        ratio = self.volume(counts, rivals)
        if ratio.low is None or ratio.high is None or not 0 < before < 1:
            return _change(before, after, after - before)._replace(verdict=ratio.verdict)
        with np.errstate(divide="ignore"):
            low, high = expit(logit(before) + np.log1p([ratio.low, ratio.high])) - before
        return _change(before, after, after - before, low, high)

    def _net_evidence(self, counts: Floats) -> Evidence:
        rated, balance = _rated(counts), _balance(counts)
        # The variance of one post's -1, 0 or 1, with a post of each kind added so that it is never zero.
        sizes = self._pooled(rated) + 2
        polar = self._pooled(counts[:, POSITIVE] + counts[:, NEGATIVE]) + 2
        spread = polar / sizes - (self._pooled(balance) / sizes) ** 2
        weights = self._weights(rated)
        with np.errstate(divide="ignore", invalid="ignore"):
            values, variances = balance / rated, spread / rated
        before, after = self._ratios(balance, rated)
        return Evidence(
            after - before,
            float(np.sum((weights**2)[rated > 0] * variances[rated > 0])),
            values,
            variances,
            weights,
        )

    def _volume_evidence(self, posts: Floats) -> Evidence:
        """On the scale of logarithms, since cycles and drifts multiply a volume."""
        totals = np.maximum(self._totals(posts), 0.5)
        before, after = np.log(totals / self._totals(self._days))
        expected = np.maximum(self._pooled(posts), 0.5) * self._days / self._pooled(self._days)
        surprise = (posts + CUSHION_POSTS) / (expected + CUSHION_POSTS)
        values = np.log(surprise) * (expected + CUSHION_POSTS) / expected
        weights = self._weights(expected * surprise)
        return Evidence(after - before, float((1 / totals).sum()), values, 1 / (expected * surprise), weights)

    def _totals(self, values: Floats) -> Floats:
        return np.array([values[self._baseline].sum(), values[self._campaign].sum()])

    def _ratios(self, values: Floats, sizes: Floats) -> Floats:
        totals = self._totals(sizes)
        return self._totals(values) / np.where(totals > 0, totals, np.nan)

    def _pooled(self, values: Floats) -> Floats:
        """For each cell, the sum over the campaign if it is part of that, or else over all other time."""
        inside, outside = float(values[self._campaign].sum()), float(values[~self._campaign].sum())
        return np.asarray(np.where(self._campaign, inside, outside))

    def _weights(self, sizes: Floats) -> Floats:
        before, after = self._totals(sizes)
        return np.asarray(sizes * (self._campaign / after - self._baseline / before))


def _rated(counts: Floats) -> Floats:
    return np.asarray(counts[:, :UNRATED].sum(axis=1))


def _balance(counts: Floats) -> Floats:
    return counts[:, POSITIVE] - counts[:, NEGATIVE]


def _change(
    before: float, after: float, change: float, low: float = math.nan, high: float = math.nan
) -> Change:
    verdict: Verdict = (
        "too_little_data" if math.isnan(low) else "up" if low > 0 else "down" if high < 0 else "unclear"
    )
    before_, after_, change_, low_, high_ = (
        float(x) if math.isfinite(x) else None for x in (before, after, change, low, high)
    )
    return Change(before_, after_, change_, low_, high_, verdict)
