from itertools import pairwise

import msgspec
import numpy as np
import pytest

from benchmarks.alert_traffic import Shift, traffic
from benchmarks.alerts import MONTH, WEEK, median_delay, pages
from service.alerting.backtest import fired
from service.alerting.detectors.state import series_of
from service.alerting.settings import AlertSettings
from service.alerting.watch import Watch
from tests.support.counts import DAY, HOUR, MONDAY, alerts, minute, posts

LOW_NET = {"low": {"net_below": -0.3, "minutes": 10, "min_posts": 20}}


def kinds(incidents):
    return [incident.kind for incident in incidents]


def daily(days, rate, swing=0.9):
    return rate * (1 + swing * np.sin(2 * np.pi * np.arange(days * DAY) / DAY))


def test_a_rise_in_the_negative_share_is_one_incident_that_says_what_changed():
    [incident] = alerts(posts((DAY, 30, 0.2), (40, 30, 0.5), (HOUR, 30, 0.2)))
    assert incident.kind == "sentiment"
    assert DAY < minute(incident.fired_at) <= DAY + 3
    assert DAY + 55 <= minute(incident.resolved_at) <= DAY + 75
    assert incident.observed == pytest.approx(0.5, abs=0.12)
    assert "against a usual 20%" in incident.summary


@pytest.mark.parametrize("step", [10, 300, 3600, 86_400])
def test_any_step_finds_a_shift_and_nothing_before_it(step):
    [incident] = alerts(posts((600, 60, 0.2), (60, 60, 0.6)), step=step)[:1]
    assert 600 * step <= incident.fired_at - MONDAY <= 600 * step + max(180, step)


@pytest.mark.parametrize(("rate", "share"), [(0.05, 0.3), (0.3, 0.75), (3, 0.1), (30, 0.5), (1000, 0.8)])
def test_simulated_months_bring_at_most_one_false_page_each(rate, share):
    rng = np.random.default_rng(1)
    assert sum(len(pages(traffic(rng, MONTH, rate, share))) for _ in range(8)) <= 8


@pytest.mark.parametrize(
    ("rate", "before", "after", "volume", "limit"), [(30, 0.2, 0.5, 1, 3), (0.3, 0.75, 0.86, 2, 240)]
)
def test_simulated_incidents_are_paged_in_time_at_the_median(rate, before, after, volume, limit):
    rng = np.random.default_rng(1)
    runs = [pages(traffic(rng, WEEK + 300, rate, before, Shift(WEEK, after, volume))) for _ in range(151)]
    assert median_delay(runs) <= limit


def test_a_handful_of_angry_posts_pages_nobody():
    counts = posts((7 * DAY, 0.05, 0.05), (HOUR, 0, 0))
    counts[-30:-24, 0] = 1
    assert alerts(counts) == []


def test_one_minute_of_copies_is_no_change_of_sentiment():
    counts = posts((2 * DAY, 3, 0.2))
    counts[-HOUR, 0] += 500
    assert kinds(alerts(counts)) in ([], ["volume"])


def test_a_new_topic_is_not_compared_with_the_nothing_before_it():
    assert alerts(posts((3 * DAY, 0, 0), (3 * DAY, 50, 0.8))) == []


def test_a_viral_repost_is_reported_as_that():
    counts = posts((2 * DAY, 5, 0.2))
    reposts = np.zeros_like(counts)
    reposts[-200:-170, 0] = 150
    [incident] = alerts(counts + reposts, reposts)
    assert (incident.kind, incident.severity) == ("repost", "info")


@pytest.mark.parametrize(
    ("originals", "reposts", "kind"), [((0.4, 0.55), (0.05, 2), "repost"), ((5, 25), (20, 100), "volume")]
)
def test_a_spike_is_one_of_reposts_only_if_the_originals_are_as_usual(originals, reposts, kind):
    own, repeated = (
        posts((2 * DAY, usual, 0.2), (HOUR, raised, 0.2), seed=seed)
        for seed, (usual, raised) in enumerate([originals, reposts])
    )
    assert kinds(alerts(own + repeated, repeated)) == [kind]


def test_an_angry_spike_is_one_incident():
    assert kinds(alerts(posts((2 * DAY, 10, 0.2), (20, 200, 0.8), (4 * HOUR, 10, 0.2)))) == ["sentiment"]


def test_a_calm_spike_is_a_matter_of_volume():
    [incident] = alerts(posts((2 * DAY, 10, 0.2), (HOUR, 100, 0.2), (4 * HOUR, 10, 0.2)))
    assert (incident.kind, incident.state) == ("volume", "resolved")
    assert minute(incident.fired_at) < 2 * DAY + 10


@pytest.mark.parametrize(("rate", "share", "kind"), [(10, 0.5, "sentiment"), (80, 0.2, "volume")])
def test_a_long_incident_does_not_become_the_baseline(rate, share, kind):
    [incident] = alerts(posts((2 * DAY, 10, 0.2), (5 * DAY, rate, share), (4 * HOUR, 10, 0.2)))
    assert (incident.kind, incident.ending) == (kind, "recovered")
    assert minute(incident.resolved_at) > 7 * DAY


@pytest.mark.parametrize(("rate", "share"), [(10, 0.5), (80, 0.2)])
def test_what_lasts_beyond_a_week_ends_as_the_new_normal(rate, share):
    [incident] = alerts(posts((2 * DAY, 10, 0.2), (12 * DAY, rate, share)))
    assert incident.ending == "new normal"


@pytest.mark.parametrize(("step", "rows", "times"), [(60, 3, 10), (60, 10, 5), (300, 1, 5), (3600, 1, 5)])
def test_a_brief_spike_on_a_steady_topic_is_found(step, rows, times):
    before, usual = 5 * 86_400 // step, 20 * step / 60
    counts = posts((before, usual, 0.2), (rows, usual * times, 0.2), (30, usual, 0.2))
    [incident] = alerts(counts, step=step, off=["sentiment"])
    assert incident.kind == "volume"
    assert before <= (incident.fired_at - MONDAY) / step < before + rows


def test_a_spike_in_a_busy_topic_s_quiet_night_is_found():
    rates = daily(6, 50)
    night = 5 * DAY + 18 * HOUR
    rates[night : night + 30] *= 8
    [incident] = alerts(posts((6 * DAY, rates, 0.2)))
    assert night <= minute(incident.fired_at) < night + 10


@pytest.mark.parametrize(("rate", "times"), [(0.1, 4), (0.3, 3), (30, 2.7)])
def test_hours_of_more_negative_posts_at_the_usual_share_are_one_volume_incident(rate, times):
    counts = posts((8 * DAY, rate, 0.6), (12 * HOUR, rate * times, 0.6), (DAY, rate, 0.6))
    [incident] = alerts(counts, off=["sentiment"])
    assert (incident.kind, incident.ending) == ("volume", "recovered")
    assert 8 * DAY < minute(incident.fired_at) < 8 * DAY + 5 * HOUR
    assert incident.observed / incident.expected == pytest.approx(times, rel=0.4)


def test_earlier_spikes_do_not_hide_the_next_on_a_steady_topic():
    assert kinds(alerts(posts(*[(3 * DAY, 10, 0.2), (HOUR, 100, 0.2)] * 5))) == ["volume"] * 5


def test_short_lulls_do_not_split_an_incident():
    waves = [(20, 30, 0.6), (8, 30, 0.2)] * 5
    assert len(alerts(posts((DAY, 30, 0.2), *waves))) == 1


def test_days_nights_and_weekends_page_nobody():
    rates = daily(28, 20) * np.where(np.arange(28 * DAY) // DAY % 7 >= 5, 0.2, 1)
    assert alerts(posts((28 * DAY, rates, 0.3))) == []


def test_a_weekly_show_is_expected_once_it_has_been_on_twice():
    week = [(3 * DAY, 5, 0.2), (2 * HOUR, 100, 0.2), (4 * DAY - 2 * HOUR, 5, 0.2)]
    assert [minute(incident.fired_at) // WEEK for incident in alerts(posts(*week * 5))] == [0, 1]


def test_nights_that_are_always_grumpy_are_learned():
    day = [(18 * HOUR, 20, 0.2), (6 * HOUR, 20, 0.45)]
    assert all(minute(incident.fired_at) < 2 * DAY for incident in alerts(posts(*day * 10)))


def test_an_office_that_closes_every_night_is_not_silent():
    day = [(8 * HOUR + 30, 0, 0), (9 * HOUR, 5, 0.2), (6 * HOUR + 30, 0, 0)]
    assert alerts(posts(*day * 10)) == []


@pytest.mark.parametrize(("rate", "found"), [(0.2, []), (0, ["silent"])])
def test_a_holiday_s_trickle_is_no_silence_but_a_feed_that_never_wakes_is(rate, found):
    day = [(8 * HOUR, 0.2, 0.2), (10 * HOUR, 20, 0.2), (6 * HOUR, 0.2, 0.2)]
    assert kinds(alerts(posts(*day * 9, (DAY, rate, 0.2), *day), off=["sentiment"])) == found


def test_a_rush_of_undated_posts_that_ends_is_no_silence():
    assert alerts(posts((58, 0, 0), (4, 50_000, 0.2), (5 * HOUR, 0, 0))) == []


def test_a_long_calm_surge_is_no_change_of_sentiment():
    assert "sentiment" not in kinds(alerts(posts((2 * DAY, 30, 0.3), (3 * DAY, 70, 0.3))))


def test_silence_is_an_alert_of_its_own_and_no_recovery():
    mood, silent = alerts(posts((2 * DAY, 30, 0.2), (20, 30, 0.6), (5 * HOUR, 0, 0), (10, 30, 0.6)))
    assert (mood.kind, mood.state) == ("sentiment", "firing")
    assert (silent.kind, minute(silent.fired_at) - 2 * DAY, minute(silent.resolved_at) - 2 * DAY) == (
        "silent",
        24,
        320,
    )


def test_a_new_model_that_labels_otherwise_pages_nobody_and_is_then_watched():
    series = series_of(MONDAY, 60, posts((DAY, 30, 0.2), (3 * HOUR, 30, 0.5), (10, 30, 0.85)))
    series.new_model[DAY] = True
    watch = Watch("acme")
    [incident] = fired(watch.read(series, AlertSettings()), watch)
    assert minute(incident.fired_at) >= DAY + 3 * HOUR


@pytest.mark.parametrize(
    ("after_swap", "fires_at"),
    [
        ([(DAY, 30, 0.68)], []),
        ([(HOUR, 30, 0.9), (20, 30, 0.1), (20, 30, 0.9)], [89]),
        ([(2, 30, 0.1), (20, 30, 0.9)], [11]),
    ],
)
def test_a_rule_fires_after_a_swap_only_once_the_new_model_was_seen_above_it(after_swap, fires_at):
    series = series_of(MONDAY, 60, posts((HOUR, 30, 0.1), *after_swap))
    series.new_model[HOUR] = True
    watch = Watch("acme")
    found = fired(watch.read(series, AlertSettings(rules=LOW_NET, off=["sentiment"])), watch)
    assert [minute(incident.fired_at) - HOUR for incident in found] == fires_at


def test_a_swap_does_not_hold_back_a_rule_that_was_already_pending():
    series = series_of(MONDAY, 60, posts((HOUR, 30, 0.1), (20, 30, 0.9)))
    series.new_model[HOUR + 5] = True
    watch = Watch("acme")
    [incident] = fired(watch.read(series, AlertSettings(rules=LOW_NET, off=["sentiment"])), watch)
    assert minute(incident.fired_at) == HOUR + 9


def test_sensitivity_moves_the_page():
    counts = posts((DAY, 5, 0.2), (4 * HOUR, 5, 0.36))
    times = [alerts(counts, sensitivity=sensitivity)[0].fired_at for sensitivity in (1.5, 1, 0.4)]
    assert times[0] < times[1] < times[2]


def test_a_kind_can_be_switched_off_for_a_topic():
    assert alerts(posts((DAY, 30, 0.2), (40, 30, 0.5)), topics={"acme": {"off": ["sentiment"]}}) == []


@pytest.mark.parametrize(("minutes", "rate", "fires"), [(9, 200, False), (10, 200, True), (HOUR, 0.5, False)])
def test_a_threshold_rule_needs_its_minutes_and_its_posts(minutes, rate, fires):
    counts = posts((HOUR, rate, 0.1), (minutes, rate, 0.9), (20, rate, 0.1))
    found = alerts(counts, rules=LOW_NET, off=["sentiment"])
    assert [(i.rule, minute(i.fired_at), minute(i.resolved_at)) for i in found] == [("low", 69, 79)] * fires


@pytest.mark.parametrize("seed", range(3))
def test_reading_in_pieces_with_restarts_equals_reading_at_once(seed):
    """No piece sees a later one, so this also shows that nothing looks ahead."""
    stretches = (
        (2 * DAY, 8, 0.2),
        (HOUR, 8, 0.9),
        (3 * HOUR, 8, 0.2),
        (HOUR, 90, 0.2),
        (HOUR, 0, 0),
        (DAY, 8, 0.2),
    )
    counts, settings = posts(*stretches, seed=seed), AlertSettings(rules=LOW_NET)
    cuts = np.unique([0, len(counts), *np.random.default_rng(seed).integers(len(counts), size=400)]).tolist()
    watch, resolved = Watch("acme"), []
    for first, last in pairwise(cuts):
        resolved += watch.read(series_of(MONDAY + 60 * first, 60, counts[first:last]), settings)
        watch = msgspec.msgpack.decode(msgspec.msgpack.encode(watch), type=Watch)
    whole = alerts(counts, rules=LOW_NET)
    assert set(kinds(whole)) == {"sentiment", "threshold", "volume", "silent"}
    assert {i.id: i.described() for i in fired(resolved, watch)} == {i.id: i.described() for i in whole}
