import random
from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from consumers.buckets import DAY, HOUR, MINUTE, QUARTER
from consumers.store.clock import read_clock, trim
from consumers.timeline import STEPS, RangeError, edges_of, read_series, summarise
from tests.support.stack import NOON, PLAIN, Stack, post, settings_for

CHANCE = random.Random(2)
TIMES = [NOON - int(200 * DAY * CHANCE.random() ** 4) for _ in range(4000)]


@pytest.fixture(scope="module")
def store(redis_url):
    stack = Stack(settings_for(redis_url, consumer={"batch_records": 500}))
    stack.feed([post(PLAIN, at=time) for time in TIMES])
    trim(stack.store, read_clock(stack.store))
    return stack.store


def posts_between(start, end):
    return sum(start <= time < end for time in TIMES)


def ranges(count):
    chance = random.Random(count)
    return [
        sorted(NOON + DAY - int(250 * DAY * chance.random() ** 4) for _ in range(2)) for _ in range(count)
    ]


def test_a_summary_is_exact_for_the_bounds_it_names_which_cover_those_asked_for(store):
    for start, end in ranges(200):
        found = summarise(store, ["all"], start, end)
        assert 0 <= start - found.start < found.step
        assert 0 <= found.end - end < found.step
        assert found.counts.sum() == posts_between(found.start, found.end)
    assert summarise(store, ["all"]).counts.sum() == len(TIMES)


@pytest.mark.parametrize("zone", [UTC, ZoneInfo("America/New_York"), ZoneInfo("Asia/Kathmandu")])
def test_every_point_of_a_series_is_exact_so_no_trimmed_bucket_shows_as_zero(store, zone):
    for (start, end), step in zip(ranges(40), list(STEPS) * 10, strict=True):
        found = read_series(store, ["all"], start, end, step, zone)
        assert STEPS[found.step] >= STEPS[step]
        assert found.edges[0] <= start <= end <= found.edges[-1]
        places = np.searchsorted(sorted(TIMES), found.edges)
        assert found.counts[0].sum(axis=1).tolist() == np.diff(places).tolist()


@pytest.mark.parametrize(("days_back", "step"), [(1, "minute"), (10, "quarter"), (150, "day")])
def test_past_a_horizon_the_next_step_answers(store, days_back, step):
    start = NOON - days_back * DAY
    assert read_series(store, ["all"], start, start + HOUR, "minute").step == step


def test_days_follow_the_zone_through_a_change_of_clocks():
    start = int(datetime(2026, 3, 7, 20, tzinfo=UTC).timestamp())
    edges = edges_of(start, start + 2 * DAY, "day", ZoneInfo("America/New_York"))
    assert [(end - begin) // HOUR for begin, end in pairwise(edges)] == [24, 23, 24]


def test_hours_follow_a_half_hour_offset():
    assert edges_of(NOON, NOON + MINUTE, "hour", ZoneInfo("Asia/Kolkata")) == [
        NOON - 2 * QUARTER,
        NOON + 2 * QUARTER,
    ]


def test_a_backward_or_endless_range_is_refused(store):
    with pytest.raises(RangeError, match="before it begins"):
        summarise(store, ["all"], NOON, NOON - 1)
    with pytest.raises(RangeError, match="points"):
        read_series(store, ["all"], NOON, NOON + 1000 * DAY, "minute")
