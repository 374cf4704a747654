"""A topic's usual negative share, and how much more it moves than independent posts would make it."""

import math

from models.kernels import kernel
from service.alerting.detectors.state import DAY, Record

MEMORY = 7 * DAY
ECHO_MEMORY = 30.0  # minutes
LEAST_MINUTES, LEAST_POSTS = 30.0, 50.0
OUTLIER = 49.0  # times the usual squared residual


@kernel
def is_learned(baseline: Record) -> bool:
    return bool(baseline.minutes >= LEAST_MINUTES and baseline.posts >= LEAST_POSTS)


@kernel
def usual_share(baseline: Record) -> float:
    return float((baseline.negative + 1) / (baseline.posts + 2))


@kernel
def dispersion(baseline: Record) -> float:
    """How many posts carry the evidence of one independent post. Copies and threads raise it."""
    return float(max(1.0, (baseline.scatter + 1) / (baseline.variance + 1)))


@kernel
def wander(baseline: Record) -> float:
    """The standard deviation, in log odds, of slow moves of the share, with the baseline's own error.

    Chance leaves successive residuals unrelated, so what they have in common measures real movement.
    """
    share, spread = usual_share(baseline), dispersion(baseline)
    beyond_chance = max(0.0, baseline.echo - 2 * spread * math.sqrt(baseline.echo_variance))
    own_error = spread / ((baseline.posts + 2) * share * (1 - share))
    return math.sqrt(beyond_chance / (baseline.echo_variance + 1) + own_error)


@kernel
def learn(baseline: Record, posts: float, negative: float, step: float) -> None:
    share = usual_share(baseline)
    variance = posts * share * (1 - share) if baseline.posts >= LEAST_POSTS / 2 else 0.0
    limit = math.sqrt(OUTLIER * dispersion(baseline) * variance)
    residual = min(limit, max(-limit, negative - posts * share))

    # A topic too quiet to fill its baseline within the memory keeps what it has.
    kept = MEMORY / (MEMORY + step) if baseline.posts > 4 * LEAST_POSTS else 1.0
    baseline.minutes = baseline.minutes * kept + step
    baseline.posts = baseline.posts * kept + posts
    baseline.negative = baseline.negative * kept + negative
    baseline.scatter = baseline.scatter * kept + residual**2
    baseline.variance = baseline.variance * kept + variance
    baseline.echo = baseline.echo * kept + residual * baseline.recent_residual
    baseline.echo_variance = baseline.echo_variance * kept + variance * baseline.recent_variance

    kept = ECHO_MEMORY / (ECHO_MEMORY + step)
    baseline.recent_residual = (baseline.recent_residual + residual) * kept
    baseline.recent_variance = (baseline.recent_variance + variance) * kept


@kernel
def forget(baseline: Record) -> None:
    baseline.minutes = baseline.posts = baseline.negative = baseline.scatter = baseline.variance = 0.0
    baseline.echo = baseline.echo_variance = baseline.recent_residual = baseline.recent_variance = 0.0
