"""A rise in the negative share, or in the number of negative posts, by cumulative sums (Page, 1954).

Each post adds the log of how much likelier its label is under a raised share than under the baseline, and
the sum never goes below zero. With a baseline of 20% and doubled odds (33%), a negative post adds
ln(0.33/0.2) = 0.51 and any other takes away 0.18. Evidence thus gathers post by post, at any volume.
"""

import math

from models.kernels import kernel
from service.alerting.detectors.baseline import dispersion, forget, is_learned, learn, usual_share, wander
from service.alerting.detectors.phases import FIRING, LONGEST_INCIDENT, WEAK, firing_for
from service.alerting.detectors.state import DAY, HOUR, Record

ODDS_RATIOS = (2.0, 4.0)  # one sum for a small rise, one for a large
LOWEST_BAR, HIGHEST_BAR = 7.0, 11.0
POSTS_PER_FALSE_START = 2.0
WANDER_MARGIN = 3.5  # standard deviations within which a share is no evidence
FEWEST_NEGATIVE = 10.0
RARE_SHARE = 0.2
MOST_PER_MINUTE = 0.5  # of the bar, so that no single minute pages
CEILING = 1.2  # times the bar; evidence beyond it would only delay the recovery
FADE = 24 * HOUR  # of a firing alarm's evidence, so that very quiet topics recover too
BURST = 2.0  # a bucket counts for at most this many times the usual posts
SURGE_MINUTES = 150.0  # negative posts must stay doubled for this long
SURGE_BAR, SURGE_POSTS = 3.5, 150.0  # the bar then, and how many posts it holds for
LONE_RATIO, LONE_POSTS = 2.5, 40.0  # a surge that is an incident by itself, and its fewest negative posts


@kernel
def weigh_sentiment(
    mood: Record, seasons: Record, posts: float, negative: float, now: float, step: float, sensitivity: float
) -> float:
    alarm, baseline = mood.alarm, mood.baseline
    if (mood.outdated and alarm.phase != FIRING) or firing_for(alarm, now) > LONGEST_INCIDENT:
        _start_over(mood, seasons)

    weight = _burst_weight(mood, posts, seasons.rate, step)
    strength = 0.0
    if is_learned(baseline):
        share = max(usual_share(baseline), min(seasons.share, 0.99))
        # The more posts, the more chances for a run of bad luck, until there is one in every bucket.
        chances = baseline.posts / baseline.minutes * 30 * DAY / POSTS_PER_FALSE_START
        bar = min(HIGHEST_BAR, max(LOWEST_BAR, math.log(chances))) / sensitivity
        _weigh_share(mood, share, posts, negative, weight, bar, step)
        _weigh_number(mood, posts, negative * weight, seasons.rate * step * share, step)
        strength = _strength(mood, bar, sensitivity)
        alarm.expected = share
    mood.gain = strength - alarm.strength
    if alarm.phase == FIRING:
        mood.draft = mood.baseline
    else:
        learn(mood.draft, posts * weight, negative * weight, step)
        if strength < WEAK:
            mood.baseline = mood.draft
    return strength


@kernel
def _burst_weight(mood: Record, posts: float, usual_rate: float, step: float) -> float:
    """A sudden heap of posts is often one post copied. If it keeps up, its weight soon grows."""
    pace = usual_rate if usual_rate > mood.pace else mood.pace
    counted = min(posts, BURST * (pace * step + 1))
    mood.pace += (counted / step - mood.pace) * step / (step + min(HOUR, mood.baseline.minutes))
    return float(counted / posts) if posts else 0.0


@kernel
def _weigh_share(
    mood: Record, share: float, posts: float, negative: float, weight: float, bar: float, step: float
) -> None:
    # Where negative posts are rare, a heap of copies stands out by more than the dispersion says.
    weight /= dispersion(mood.baseline) ** (2 - min(1.0, share / RARE_SHARE))
    firing, deviation = mood.alarm.phase == FIRING, wander(mood.baseline)
    kept = FADE / (FADE + step) if firing else 1.0
    for size, ratio in enumerate(ODDS_RATIOS):
        # A sum breaks even halfway to its raised odds. That point must lie beyond the share's wandering.
        margin = max(deviation, WANDER_MARGIN * deviation - math.log(ratio) / 2)
        if firing or (mood.surge >= LOWEST_BAR and mood.surge_posts < SURGE_POSTS):
            margin -= deviation  # with other signs of trouble, less benefit of the doubt
        odds = share / (1 - share) * math.exp(margin)
        evidence = negative * math.log(ratio) - posts * math.log((1 + odds * ratio) / (1 + odds))
        evidence = mood.evidence[size] * kept + min(evidence * weight, MOST_PER_MINUTE * bar * step)
        mood.evidence[size] = min(CEILING * bar, max(0.0, evidence))
        mood.posts[size] = mood.posts[size] + posts if evidence > 0 else 0.0
        mood.negative[size] = mood.negative[size] + negative if evidence > 0 else 0.0


@kernel
def _weigh_number(mood: Record, posts: float, negative: float, usual: float, step: float) -> None:
    """The same sum for a Poisson count that doubles."""
    evidence = mood.surge + (negative * math.log(2) - usual) / dispersion(mood.baseline)
    mood.surge = min(CEILING * LOWEST_BAR, evidence) if evidence > 0 and usual > 0 else 0.0
    mood.surge_minutes = mood.surge_minutes + step if mood.surge > 0 else 0.0
    mood.surge_posts = mood.surge_posts + posts if mood.surge > 0 else 0.0
    is_untold = mood.surge > 0 and mood.alarm.phase != FIRING
    mood.surge_negative = mood.surge_negative + negative if is_untold else 0.0
    mood.surge_usual = mood.surge_usual + usual if is_untold else 0.0


@kernel
def weigh_surge(mood: Record, alarm: Record, usual_rate: float, sensitivity: float) -> float:
    """What hours of more negative posts at the usual share, too few for a spike, give the volume `alarm`."""
    if alarm.phase == FIRING:
        return float(mood.surge / LOWEST_BAR)
    if mood.surge < LOWEST_BAR or mood.surge_minutes < SURGE_MINUTES or mood.surge_negative < LONE_POSTS:
        return 0.0
    strength = (mood.surge_negative / mood.surge_usual - 1) / (LONE_RATIO - 1) * sensitivity
    if strength >= 1:
        alarm.observed, alarm.expected = mood.surge_posts / mood.surge_minutes, usual_rate
        alarm.posts = mood.surge_posts
    return float(strength)


@kernel
def _strength(mood: Record, bar: float, sensitivity: float) -> float:
    """More negative posts alone are a matter of volume. With them, a smaller rise in the share will do."""
    if mood.surge >= LOWEST_BAR and mood.surge_minutes >= SURGE_MINUTES:
        # A long surge has as many chances for bad luck as any other time, so the bar climbs back.
        bar = min(bar, (SURGE_BAR + 2 * math.log(max(1.0, mood.surge_posts / SURGE_POSTS))) / sensitivity)
    strongest = 0.0
    for size in range(len(ODDS_RATIOS)):
        strength = min(mood.evidence[size] / bar, mood.negative[size] / FEWEST_NEGATIVE)
        if strength > strongest:
            strongest = strength
            mood.alarm.observed = mood.negative[size] / mood.posts[size]
            mood.alarm.posts = mood.posts[size]
    return strongest


@kernel
def _start_over(mood: Record, seasons: Record) -> None:
    forget(mood.baseline)
    forget(mood.draft)
    mood.outdated = mood.surge = seasons.share = seasons.rated = seasons.negative = 0.0
    for size in range(len(ODDS_RATIOS)):
        mood.evidence[size] = mood.posts[size] = mood.negative[size] = 0.0
    for hour in range(len(seasons.shares)):
        seasons.shares[hour] = seasons.usual_shares[hour % 24] = math.nan
