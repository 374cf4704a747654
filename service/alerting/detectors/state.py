"""All that the detectors remember of one topic: a numpy record of fixed size. Times are in minutes."""

from typing import Any, NamedTuple

import numpy as np

from models.arrays import Bools, Doubles
from models.labels import NEGATIVE, POSITIVE, UNRATED

# A record of one of the types below. Kernels read its fields as attributes, Python as items.
type Record = Any

HOUR, DAY = 60.0, 1440.0
DAYS_KEPT = 14
HOURS_KEPT = 24 * DAYS_KEPT


class Series(NamedTuple):
    """One topic's counts in consecutive buckets."""

    start: float  # minutes since 1970
    step: float  # minutes
    total: Doubles  # every post
    reposts: Doubles
    rated: Doubles  # originals only, as in the next two: a repost is no new opinion
    negative: Doubles
    positive: Doubles
    new_model: Bools  # whether the model may have been replaced during the bucket


def series_of(start: float, step: float, posts: Doubles, reposts: Doubles | None = None) -> Series:
    """From seconds, and from counts of shape [buckets, labels]. `reposts` are among `posts`."""
    originals = posts if reposts is None else posts - reposts
    total = posts.sum(axis=1)
    rated = originals[:, :UNRATED].sum(axis=1)
    negative, positive = originals[:, NEGATIVE].copy(), originals[:, POSITIVE].copy()
    repeated = total - originals.sum(axis=1)
    return Series(
        start / 60, step / 60, total, repeated, rated, negative, positive, np.zeros(len(total), bool)
    )


def _record(*numbers: str, **others: Any) -> np.dtype[np.void]:
    return np.dtype([*((name, "f8") for name in numbers), *others.items()], align=True)


ALARM = _record(
    "strength",  # 1 is enough to fire
    "since",  # when it became pending
    "calm",  # for how long a firing alarm has been weak
    "observed",  # these three are what a message quotes
    "expected",
    "posts",
    phase="i8",
)

SEASONS = _record(
    "posts",  # sums over the current hour
    "rated",
    "negative",
    "minutes",
    "rate",  # posts a minute that are usual in the current hour
    "high_rate",  # the same, erring high; NaN on the first day
    "low_rate",  # the same, erring low
    "share",  # the negative share that is usual in the current hour, or 0
    hour="i8",  # since 1970
    rates=("f4", HOURS_KEPT),  # rings of past hours, NaN where unknown
    shares=("f4", HOURS_KEPT),
    usual_rates=("f4", 24),  # by hour of the day
    usual_shares=("f4", 24),
)

BASELINE = _record(
    "minutes",  # all of these are fading sums
    "posts",
    "negative",
    "scatter",  # squared residuals
    "variance",  # what they would be for independent posts
    "recent_residual",
    "recent_variance",
    "echo",  # products of a residual and the recent ones
    "echo_variance",
)

SENTIMENT = _record(
    "pace",  # rated posts a minute, lately
    "surge",  # evidence that the number of negative posts has doubled
    "surge_minutes",  # since that was last zero
    "surge_posts",
    "surge_negative",  # these two also begin again after a rise in the share
    "surge_usual",
    "gain",  # the strength that the last bucket added
    "outdated",  # 1 when the baseline is of a model that has been replaced
    evidence=("f8", 2),  # for a small and for a large rise in the share
    posts=("f8", 2),  # since each of the two was last zero
    negative=("f8", 2),
    baseline=BASELINE,
    draft=BASELINE,  # also has the posts of a pending alarm, in case it comes to nothing
    alarm=ALARM,
)

# The highest value of each of the last days.
PEAKS = _record("bar", day="i8", values=("f4", DAYS_KEPT))
WINDOW = _record("posts", "reposts", "usual", peaks=PEAKS)  # fading sums
VOLUME = _record(
    "is_reposts",  # 1 if the spike is mostly reposts, and the original posts alone would be none
    short=WINDOW,
    long=WINDOW,
    day=WINDOW,  # for the usual share of reposts
    alarm=ALARM,
)
SILENCE = _record("minutes", "missed", "pace", peaks=PEAKS, alarm=ALARM)  # pace: posts a minute before a gap
TOPIC = _record("age", seasons=SEASONS, sentiment=SENTIMENT, volume=VOLUME, silence=SILENCE)

RULE = _record(
    "doubted",  # 1 from a model swap or the topic's edit until the net has been seen above the limit
    "rated",  # sums since then
    "balance",
    alarm=ALARM,
)


def blank_topic() -> Record:
    topic = np.zeros(1, TOPIC)[0]
    for ring in ("rates", "shares", "usual_rates", "usual_shares"):
        topic["seasons"][ring][:] = np.nan
    return topic


def restore(saved: bytes, kind: np.dtype[np.void]) -> Record:
    return np.frombuffer(bytearray(saved), kind)[0]
