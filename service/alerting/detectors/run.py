"""Takes a topic's detectors through its buckets, one at a time and never looking ahead."""

from models.kernels import kernel
from service.alerting.detectors.phases import FIRING, LONGEST_INCIDENT, QUIET, firing_for, move
from service.alerting.detectors.seasons import turn_hour
from service.alerting.detectors.sentiment import weigh_sentiment, weigh_surge
from service.alerting.detectors.silence import set_silence_bar, weigh_silence
from service.alerting.detectors.state import DAY, HOUR, Record, Series
from service.alerting.detectors.volume import set_volume_bars, weigh_volume

HOLD = 60.0  # minutes of calm after which an alarm ends
SHORTEST_HOLD = 15.0  # a short fall in sentiment is over sooner
FAST_GAIN = 0.25
ALMOST = 0.99


@kernel
def run_to_change(topic: Record, series: Series, first: int, sensitivity: float) -> int:
    """Reads from bucket `first` until an alarm changes its phase. Returns the next bucket to read."""
    for row in range(first, len(series.total)):
        # A topic's life begins with its first post.
        if (topic.age > 0 or series.total[row] > 0) and _read_bucket(topic, series, row, sensitivity):
            return row + 1
    return len(series.total)


@kernel
def _read_bucket(topic: Record, series: Series, row: int, sensitivity: float) -> bool:
    seasons, mood, volume, silence = topic.seasons, topic.sentiment, topic.volume, topic.silence
    step, posts, rated, negative = series.step, series.total[row], series.rated[row], series.negative[row]
    now = series.start + row * step
    if now // HOUR != seasons.hour or topic.age == 0:
        _turn_hour(topic, now)
    topic.age += step
    seasons.minutes += step
    seasons.posts += posts
    if series.new_model[row]:
        mood.outdated = 1.0

    gap = 0.0 if silence.alarm.phase == FIRING else silence.minutes
    due = seasons.low_rate if topic.age - silence.minutes >= HOUR else 0.0  # a short rush sets no habit
    strength = weigh_silence(silence, posts, due, step, sensitivity)
    changed = move(silence.alarm, strength, now, step, 0.0)
    if silence.alarm.phase == FIRING:
        return changed  # missing posts say nothing of the topic

    strength = weigh_sentiment(mood, seasons, rated, negative, now, step, sensitivity)
    hold = min(HOLD, max(SHORTEST_HOLD, firing_for(mood.alarm, now) / 4))
    changed |= move(mood.alarm, strength, now, gap + step if rated > 0 else 0.0, hold)
    seasons.rated += rated
    seasons.negative += negative

    strength = weigh_volume(
        volume, posts, series.reposts[row], seasons, step, sensitivity, topic.age > 2 * DAY
    )
    strength = max(strength, weigh_surge(mood, volume.alarm, seasons.rate, sensitivity))
    # An angry spike is one incident, and sentiment tells of it. Its ebb is no news either.
    if mood.alarm.phase == FIRING or mood.gain > FAST_GAIN or posts / step < volume.alarm.observed * ALMOST:
        strength = min(strength, ALMOST)
    return changed | move(volume.alarm, strength, now, step if silence.alarm.phase == QUIET else 0.0, HOLD)


@kernel
def _turn_hour(topic: Record, now: float) -> None:
    # An incident's first day can't move a median of days. Further days would, so they are kept out.
    lasted = max(
        firing_for(topic.sentiment.alarm, now),
        firing_for(topic.volume.alarm, now),
        firing_for(topic.silence.alarm, now),
    )
    turn_hour(topic.seasons, int(now // HOUR), DAY < lasted < LONGEST_INCIDENT)
    set_volume_bars(topic.volume, int(now // DAY))
    set_silence_bar(topic.silence, int(now // DAY))
