"""A spike: many times the usual number of posts, and more so than in this topic's habitual bursts."""

import math

from models.kernels import kernel
from service.alerting.detectors.phases import FIRING
from service.alerting.detectors.seasons import note_peak, ordinary_peak, recurring_peak
from service.alerting.detectors.state import DAY, DAYS_KEPT, Record

SHORT, LONG = 5.0, 25.0  # minutes over which posts fade
HANDFUL = 4.0  # posts added to the usual number, so that a few are no spike
LEAST_RATIO = 3.0
MARGIN = 1.15  # a power, so the burstier a topic, the wider its margin
SHORT_MARGIN = 4.0  # so wide that a spike of a few minutes counts only on a steady topic
MOST_REMEMBERED = 3.0  # times the bar; two great incidents must not hide a third


@kernel
def set_volume_bars(volume: Record, day: int) -> None:
    # While firing, the bars stay, and the whole incident counts as one day's peak.
    if volume.alarm.phase != FIRING:
        _set_bar(volume.long.peaks, day, MARGIN, 2.0)
        _set_bar(volume.short.peaks, day, SHORT_MARGIN, SHORT_MARGIN)


@kernel
def _set_bar(peaks: Record, day: int, margin: float, widest_margin: float) -> None:
    habit = recurring_peak(peaks, day) ** margin
    # Two incidents don't make a steady topic a bursty one.
    habit = min(habit, LEAST_RATIO * ordinary_peak(peaks) ** widest_margin)
    aftershock = peaks.values[day % DAYS_KEPT]  # a lesser spike on the same day is no news
    peaks.bar = max(LEAST_RATIO, habit, aftershock)


@kernel
def weigh_volume(
    volume: Record,
    posts: float,
    reposts: float,
    seasons: Record,
    step: float,
    sensitivity: float,
    is_known: bool,
) -> float:
    """`is_known` is whether the topic is old enough to tell that it is steady."""
    if math.isnan(seasons.rate):
        return 0.0
    _add(volume.short, SHORT, posts, reposts, seasons.rate, step)
    _add(volume.long, LONG, posts, reposts, seasons.high_rate, step)
    short, long = _weigh(volume.short, 2 * HANDFUL), _weigh(volume.long, HANDFUL)
    is_brief = is_known and short > long
    window, minutes = (volume.short, SHORT) if is_brief else (volume.long, LONG)

    originals = window.posts - window.reposts
    usual_originals = window.usual * (1 - volume.day.reposts / (volume.day.posts + 1))
    volume.is_reposts = 1.0 if originals < min(window.reposts, 2 * (usual_originals + HANDFUL)) else 0.0
    _add(volume.day, DAY, posts, reposts, seasons.rate, step)

    volume.alarm.observed = window.posts / max(minutes, step)
    volume.alarm.expected = seasons.rate if is_brief else seasons.high_rate
    volume.alarm.posts = window.posts
    return (short if is_brief else long) * sensitivity


@kernel
def _add(
    window: Record, minutes: float, posts: float, reposts: float, usual_rate: float, step: float
) -> None:
    kept = max(0.0, 1 - step / minutes)
    window.posts = window.posts * kept + posts
    window.reposts = window.reposts * kept + reposts
    window.usual = window.usual * kept + usual_rate * step


@kernel
def _weigh(window: Record, handful: float) -> float:
    ratio = window.posts / (window.usual + handful)
    note_peak(window.peaks, min(ratio, MOST_REMEMBERED * window.peaks.bar))
    return float((ratio - 1) / (window.peaks.bar - 1))
