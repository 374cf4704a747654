"""A spike: many times the usual number of posts, and more so than in this topic's habitual bursts."""

import math

from models.kernels import kernel
from service.alerting.detectors.phases import FIRING
from service.alerting.detectors.seasons import note_peak, ordinary_peak, recurring_peak
from service.alerting.detectors.state import DAYS_KEPT, Record

WINDOW = 25.0  # minutes over which posts fade
HANDFUL = 4.0  # posts added to the usual number, so that a few are no spike
LEAST_RATIO = 3.0
MARGIN = 1.15  # a power, so the burstier a topic, the wider its margin
MOST_REMEMBERED = 3.0  # times the bar; two great incidents must not hide a third


@kernel
def set_volume_bar(volume: Record, day: int) -> None:
    # While firing, the bar stays, and the whole incident counts as one day's peak.
    if volume.alarm.phase != FIRING:
        habit = recurring_peak(volume.peaks, day) ** MARGIN
        # Two incidents don't make a steady topic a bursty one.
        habit = min(habit, LEAST_RATIO * ordinary_peak(volume.peaks) ** 2)
        aftershock = volume.peaks.values[day % DAYS_KEPT]  # a lesser spike on the same day is no news
        volume.peaks.bar = max(LEAST_RATIO, habit, aftershock)


@kernel
def weigh_volume(
    volume: Record, posts: float, reposts: float, usual_rate: float, step: float, sensitivity: float
) -> float:
    if math.isnan(usual_rate):
        return 0.0
    kept = max(0.0, 1 - step / WINDOW)
    volume.posts = volume.posts * kept + posts
    volume.reposts = volume.reposts * kept + reposts
    volume.usual = volume.usual * kept + usual_rate * step
    ratio = volume.posts / (volume.usual + HANDFUL)
    note_peak(volume.peaks, min(ratio, MOST_REMEMBERED * volume.peaks.bar))

    volume.alarm.observed = volume.posts / max(WINDOW, step)
    volume.alarm.expected = usual_rate
    volume.alarm.posts = volume.posts
    return float((ratio - 1) / (volume.peaks.bar - 1) * sensitivity)


def mostly_reposts(volume: Record) -> bool:
    """Whether reposts are the bulk of the spike, and the original posts alone would be none."""
    originals = volume["posts"] - volume["reposts"]
    return bool(volume["reposts"] > 2 * originals and originals < 2 * (volume["usual"] + HANDFUL))
