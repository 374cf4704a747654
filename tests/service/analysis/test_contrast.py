import numpy as np
import pytest

from benchmarks.campaigns import SCENARIOS, claimed
from consumers.buckets import DAY
from service.analysis.contrast import Contrast
from service.times import Span

WEEKS = Span(0, 7 * DAY), Span(7 * DAY, 14 * DAY)


def by_day(*spans):
    return Contrast(list(range(0, spans[-1].end + 1, DAY)), *spans)


def days(*runs):
    """Runs of (days, negative, neutral, positive)."""
    return np.array([[*counts, 0] for length, *counts in runs for _ in range(length)], float)


def test_with_no_effect_about_one_interval_in_twenty_excludes_zero():
    names = ["Quiet, 1 day", "Busy, 3 hours", "Busy, 1 week", "Busy, 2 days, no earlier data"]
    shares = [claimed(SCENARIOS[name], False, trials=20, seed=seed) for seed, name in enumerate(names)]
    assert 0.01 < np.mean(shares) < 0.09


def test_a_real_effect_is_usually_found():
    assert np.mean(claimed(SCENARIOS["Busy, 30 days"], True, trials=10, seed=1)[:4]) > 0.7


def test_steady_days_get_nearly_the_interval_of_sampling_alone():
    change = by_day(*WEEKS).net(days((7, 30, 40, 30), (7, 20, 40, 40)))
    textbook = 1.96 * np.sqrt(0.6 / 700 + (0.6 - 0.2**2) / 700)
    assert (change.baseline, change.campaign, change.verdict) == (0, pytest.approx(0.2), "up")
    assert textbook * 0.99 < change.high - change.change < textbook * 1.25


def test_the_same_change_is_unclear_when_days_differ_as_much():
    swings = np.array([3, -2, 1, -3, 2, -1, 0, -2, 3, 0, 1, -3, -1, 2])[:, None] * [-800, 0, 800, 0]
    steady = days((7, 3000, 4000, 3000), (7, 2500, 4000, 3500))
    assert [by_day(*WEEKS).net(counts).verdict for counts in (steady, steady + swings)] == ["up", "unclear"]


def test_swings_shared_with_a_rival_cancel():
    swings = np.array([3, -2, 1, -3, 2, -1, 0, -2, 3, 0, 1, -3, -1, 2])[:, None] * [-800, 0, 800, 0]
    own, rival = days((7, 3000, 4000, 3000), (7, 2500, 4000, 3500)), days((14, 3000, 4000, 3000))
    change = by_day(*WEEKS).net(own + swings, rival + swings)
    assert (change.change, change.verdict) == (pytest.approx(0.1), "up")


def test_a_usual_weekend_is_not_taken_for_a_fall():
    counts = days(*[(5, 0, 1000, 0), (2, 0, 500, 0)] * 6)
    change = by_day(Span(38 * DAY, 40 * DAY), Span(40 * DAY, 42 * DAY)).volume(counts)
    assert (change.change, change.verdict) == (-0.5, "unclear")


def test_periods_of_unequal_length_are_compared_by_the_day():
    change = by_day(Span(0, 14 * DAY), Span(14 * DAY, 21 * DAY)).volume(days((21, 0, 100, 0)))
    assert (change.baseline, change.campaign, change.change, change.verdict) == (100, 100, 0, "unclear")


def test_a_handful_of_posts_is_too_little_data():
    counts = days((7, 1, 0, 0), (7, 0, 0, 1))
    for change in by_day(*WEEKS).net(counts), by_day(*WEEKS).volume(counts):
        assert (change.low, change.verdict) == (None, "too_little_data")


def test_growth_from_nothing_and_a_fall_to_nothing_are_clear():
    counts = days((7, 0, 0, 0), (7, 0, 100, 0))
    growth, fall = by_day(*WEEKS).volume(counts), by_day(*WEEKS).volume(counts[::-1])
    assert (growth.change, growth.high, growth.verdict) == (None, None, "up")
    assert (fall.change, fall.low, fall.verdict) == (-1, -1, "down")


def test_share_of_voice_lies_inside_its_interval():
    share = by_day(*WEEKS).share(days((7, 0, 100, 0), (7, 0, 300, 0)), days((14, 0, 300, 0)))
    assert (share.baseline, share.campaign, share.verdict) == (0.25, 0.5, "up")
    assert 0.15 < share.low < 0.25 < share.high < 0.35
