"""The life cycle that every alarm shares: quiet, pending, firing, and quiet again."""

from models.kernels import kernel
from service.alerting.detectors.state import DAY, Record

QUIET, PENDING, FIRING = range(3)

WEAK = 0.5  # an alarm fires at strength 1, but calms down only below this
LONGEST_INCIDENT = 7 * DAY  # what lasts longer is the new normal


@kernel
def move(alarm: Record, strength: float, now: float, calm: float, hold: float) -> bool:
    """Returns whether the phase changed.

    A firing alarm ends after `hold` minutes of weakness. `calm` is how many this bucket may add: none
    without posts, because silence is no sign of recovery.
    """
    before = alarm.phase
    alarm.strength = strength
    if strength >= WEAK:
        alarm.calm = 0.0
        if before == QUIET:
            alarm.since = now
        alarm.phase = FIRING if strength >= 1 or before == FIRING else PENDING
    else:
        alarm.calm += calm
        if before != FIRING or (calm > 0 and alarm.calm >= hold):
            alarm.phase = QUIET
    return bool(alarm.phase != before)


@kernel
def firing_for(alarm: Record, now: float) -> float:
    return float(now - alarm.since) if alarm.phase == FIRING else 0.0
