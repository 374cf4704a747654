"""A silent feed: a gap in which many posts were due, and far more than in this feed's usual gaps."""

from models.kernels import kernel
from service.alerting.detectors.phases import FIRING
from service.alerting.detectors.seasons import note_peak, recurring_peak
from service.alerting.detectors.state import HOUR, Record

SHORTEST_GAP = 5.0  # minutes
FEWEST_BUCKETS = 3
LEAST_MISSED = 20.0  # posts
MARGIN = 2.0
LONGEST_LULL = 3 * HOUR


@kernel
def set_silence_bar(silence: Record, day: int) -> None:
    if silence.minutes == 0 or silence.peaks.bar == 0:
        silence.peaks.bar = max(LEAST_MISSED, MARGIN * recurring_peak(silence.peaks, day))


@kernel
def weigh_silence(silence: Record, posts: float, low_rate: float, step: float, sensitivity: float) -> float:
    if posts > 0:
        elapsed = silence.minutes + step
        silence.pace += (posts / elapsed - silence.pace) * elapsed / (elapsed + HOUR)
        silence.minutes = silence.missed = 0.0
        return 0.0
    silence.minutes += step
    # A feed that was only trickling, as on a holiday, has longer gaps than its hour usually does.
    is_lull = silence.minutes < LONGEST_LULL
    silence.missed += (min(low_rate, MARGIN * silence.pace) if is_lull else low_rate) * step
    if silence.alarm.phase != FIRING:
        note_peak(silence.peaks, min(silence.missed, MARGIN * silence.peaks.bar))
    silence.alarm.observed = silence.minutes
    silence.alarm.expected = silence.missed
    length = silence.minutes / max(SHORTEST_GAP, FEWEST_BUCKETS * step)
    return float(min(silence.missed / silence.peaks.bar * sensitivity, length))
