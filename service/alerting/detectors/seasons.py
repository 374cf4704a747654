"""What is usual for a topic at this hour of the day and of the week.

The usual value is the median of the same hour over two weeks, which no single incident moves. A weekly
pattern counts once it has shown in both weeks.
"""

import math

from models.arrays import Singles
from models.kernels import kernel
from service.alerting.detectors.state import DAYS_KEPT, HOURS_KEPT, Record

WEEK_HOURS = 168
POSTS_FOR_A_SHARE = 50  # a thinner hour's share is mostly noise
FIRST_WEEK_DISCOUNT = 5  # a weekend that hasn't been seen yet may be this much quieter
BUSY_FEED = 10  # posts a minute; only such a feed can be called silent on its first day


@kernel
def turn_hour(seasons: Record, hour: int, frozen: bool) -> None:
    """Files the hours before `hour`, and works out what to expect in it."""
    if seasons.minutes > 0:
        rate = seasons.posts / seasons.minutes
        share = seasons.negative / seasons.rated if seasons.rated >= POSTS_FOR_A_SHARE else math.nan
        for past in range(max(seasons.hour, hour - HOURS_KEPT), hour):
            seasons.rates[past % HOURS_KEPT] = rate
            seasons.shares[past % HOURS_KEPT] = share
            if not frozen:
                lower, upper, _ = _middle_days(seasons.rates, past, False)
                seasons.usual_rates[past % 24] = (lower + upper) / 2
                lower, _, known = _middle_days(seasons.shares, past, False)
                seasons.usual_shares[past % 24] = lower if known > 1 else math.nan
    seasons.hour = hour
    seasons.posts = seasons.rated = seasons.negative = seasons.minutes = 0.0
    _expect(seasons, hour, frozen)


@kernel
def _expect(seasons: Record, hour: int, frozen: bool) -> None:
    share = seasons.usual_shares[hour % 24]
    seasons.share = 0.0 if math.isnan(share) else share

    daily_mean, slowest = 0.0, math.inf
    for rate in seasons.usual_rates:
        daily_mean += rate / 24
        if rate < slowest:
            slowest = rate
    if math.isnan(daily_mean):
        seasons.rate = seasons.high_rate = math.nan
        seasons.low_rate = slowest if BUSY_FEED <= slowest < math.inf else 0.0
        return

    # One hour's median is rough on a quiet topic, so a dip below its neighbours is not believed.
    usual = seasons.usual_rates
    seasons.rate = max(usual[hour % 24], (usual[(hour - 1) % 24] + usual[(hour + 1) % 24]) / 2)
    last_week, week_before = seasons.rates[(hour - WEEK_HOURS) % HOURS_KEPT], seasons.rates[hour % HOURS_KEPT]
    like_days, _, known = _middle_days(seasons.rates, hour, True)
    if known and not frozen:
        seasons.rate = max(seasons.rate, like_days)
    if not math.isnan(week_before):
        seasons.rate = max(seasons.rate, min(last_week, week_before))
    # A few posts at night are many times the usual, and still nothing to wake up for.
    seasons.high_rate = max(seasons.rate, daily_mean)
    # The neighbours count too: an office may close at half past.
    seasons.low_rate = min(
        _low_rate(seasons, hour - 1), _low_rate(seasons, hour), _low_rate(seasons, hour + 1)
    )


@kernel
def _low_rate(seasons: Record, hour: int) -> float:
    usual = seasons.usual_rates[hour % 24]
    last_week, week_before = seasons.rates[(hour - WEEK_HOURS) % HOURS_KEPT], seasons.rates[hour % HOURS_KEPT]
    if math.isnan(last_week):
        return float(usual / FIRST_WEEK_DISCOUNT)
    return float(min(usual, week_before if week_before > last_week else last_week))


@kernel
def _middle_days(ring: Singles, hour: int, like_days: bool) -> tuple[float, float, int]:
    """The two middle values at this hour of the day, and how many are known.

    `like_days` keeps working days and weekends apart. It counts, because numba's sort is slow to compile.
    """
    lower = upper = math.inf
    known = 0
    for candidate in range(hour % 24, HOURS_KEPT, 24):
        known = below = not_above = 0
        for other in range(hour % 24, HOURS_KEPT, 24):
            if not math.isnan(ring[other]) and (not like_days or _is_weekend(other) == _is_weekend(hour)):
                known += 1
                below += ring[other] < ring[candidate]
                not_above += ring[other] <= ring[candidate]
        if below <= (known - 1) // 2 < not_above:
            lower = ring[candidate]
        if below <= known // 2 < not_above:
            upper = ring[candidate]
    return lower, upper, known


@kernel
def _is_weekend(hour: int) -> bool:
    return (hour // 24 + 3) % 7 >= 5  # 1970 began on a Thursday


@kernel
def note_peak(peaks: Record, value: float) -> None:
    slot = peaks.day % DAYS_KEPT
    peaks.values[slot] = max(peaks.values[slot], value)


@kernel
def recurring_peak(peaks: Record, day: int) -> float:
    """Moves on to `day`, and returns the second highest daily peak: what happened twice is a habit."""
    for passed in range(max(peaks.day, day - DAYS_KEPT), day):
        peaks.values[(passed + 1) % DAYS_KEPT] = 0.0
    peaks.day = day
    highest = second = 0.0
    for value in peaks.values:
        second = max(second, min(highest, value))
        highest = max(highest, value)
    return second


@kernel
def ordinary_peak(peaks: Record) -> float:
    """The lower median of the daily peaks."""
    median = math.inf
    for candidate in peaks.values:
        balance = 0
        for value in peaks.values:
            if value > 0:
                balance += 1 if value <= candidate else -1
        if balance >= 0:
            median = min(median, candidate)
    return median
