import json
import random

import pytest
from msgspec.structs import replace

from consumers.store.topics import change_topics
from consumers.topics.editing import add_topic
from consumers.topics.topic import TopicSettings
from service.campaigns.campaign import Campaign
from service.campaigns.judging import judge
from service.consuming import base_model
from service.reports.page import report_page
from service.times import Span
from tests.support.campaign import DAY, HOUR, MONDAY, launch, posts
from tests.support.stack import Stack, settings_for

TOPICS = {name: name for name in ("acme", "globex", "initech")}


def days(first, last, shift=0):
    return Span(MONDAY + first * DAY + shift, MONDAY + last * DAY + shift)


LAUNCH = Campaign("Launch", "acme", days(14, 21), days(7, 14), ("globex",))


def feed(stack, records):
    return stack.feed([json.dumps(record).encode() for record in records])


@pytest.fixture
def stack(redis_url):
    return Stack(settings_for(redis_url, TOPICS))


@pytest.fixture(scope="module")
def launched(redis_url):
    return feed(Stack(settings_for(redis_url, TOPICS)), launch())


def result_of(stack, now=MONDAY + 400 * DAY, **changes):
    return judge(stack.store, base_model(stack.settings).model, replace(LAUNCH, **changes), now)


def test_a_campaign_that_worked_is_told_in_figures_and_words(launched):
    result = result_of(launched)
    assert (result.volume.baseline, result.volume.campaign, result.volume.change) == (40, 60, 0.5)
    assert (result.net.baseline, result.net.campaign) == (-0.25, pytest.approx(1 / 6))
    assert result.relative_net.change == pytest.approx(5 / 12)
    assert (result.share_of_voice.baseline, result.share_of_voice.campaign) == (0.5, 0.6)
    assert (
        result.headline
        == "Sentiment about acme improved, and volume rose 50%. In sentiment it gained on globex."
    )
    assert "rocketboots" in result.drivers.positive[0].term
    assert result.notes == []
    assert sum(point.total for point in result.points if point.topic == "acme") == 700


def test_a_change_that_the_rivals_share_is_no_gain_on_them(stack):
    rivals = [
        *posts("globex", range(14, 21), happy=30),
        *posts("initech", range(21), 10, 20, 10),
        *posts("initech", range(14, 21), 20),
    ]
    result = result_of(feed(stack, launch() + rivals), rivals=("globex", "initech"))
    assert (result.net.verdict, result.relative_net.verdict) == ("up", "unclear")
    assert [rival.relative_net.change for rival in result.rivals] == pytest.approx([5 / 12 - 3 / 7, 0])
    assert "Against its rivals the change in sentiment is not clear." in result.headline


def test_posts_that_name_both_are_shown_and_left_out_of_that_comparison_only(stack):
    feed(
        stack,
        [*launch(), *posts("initech", range(21), 10, 10, 20), *posts("acme globex", range(14, 21), happy=10)],
    )
    globex, initech = result_of(stack, rivals=("globex", "initech")).rivals
    assert (globex.shared_posts, globex.shared_share, initech.shared_posts) == (70, 70 / 770, 0)
    assert globex.relative_net.campaign == pytest.approx(1 / 6)
    assert initech.relative_net.campaign == pytest.approx(2 / 7)


def test_shared_posts_that_were_not_counted_are_said_to_be_unknown(stack):
    feed(stack, launch())
    change_topics(
        stack.store, lambda topics: topics | {"globex": replace(topics["globex"], compared_since=None)}
    )
    result = result_of(stack)
    assert (result.rivals[0].shared_known, result.rivals[0].shared_posts) == (False, None)
    assert "were not counted for all of this time" in result.notes[0]


def test_a_viral_post_changes_no_verdict(stack):
    feed(stack, posts("acme", range(21), 10, 20, 10) + posts("RT @fan: acme", [15], happy=2000))
    result = result_of(stack, rivals=())
    assert (result.net.change, result.volume.change) == (0, 0)
    assert result.headline == "There was no clear change in sentiment or volume for acme."
    assert (result.totals[1].total, result.totals[1].reposts) == (2280, 2000)
    assert result.net_with_reposts.change > 1


def test_a_running_campaign_is_judged_on_the_time_that_has_passed(launched):
    result = result_of(launched, now=MONDAY + 18 * DAY + 60)
    assert (result.state, result.end.timestamp(), result.volume.change) == ("running", MONDAY + 18 * DAY, 0.5)
    assert result.headline.startswith("So far, sentiment about acme improved")
    assert not any("only part" in note for note in result.notes)


def test_a_planned_campaign_has_no_verdict(launched):
    result = result_of(launched, now=MONDAY + 10 * DAY)
    assert (result.state, result.volume.verdict, result.volume.campaign) == (
        "planned",
        "too_little_data",
        None,
    )


def test_time_before_the_first_post_or_after_the_last_is_not_silence(launched):
    result = result_of(launched, baseline=days(-14, 14), period=days(14, 42))
    assert result.volume.change == pytest.approx(0.5, abs=0.02)
    assert sum("covers only part" in note for note in result.notes) == 2
    assert sum(totals.total for totals in result.totals if totals.topic == "acme") == 980


def test_a_baseline_with_no_data_is_too_little_data(launched):
    result = result_of(launched, baseline=days(-14, -7))
    assert result.headline == "There is too little data to tell whether anything changed for acme."
    assert result.notes == ["There is no data for the baseline, Mon 16 Dec 2024 to Sun 22 Dec 2024."]
    assert result.volume.campaign == 60


def test_an_empty_store_is_too_little_data(stack):
    assert "too little data to tell" in result_of(stack.feed()).headline


def test_days_on_which_the_feed_was_down_are_pointed_out(stack):
    result = result_of(feed(stack, posts("acme", [*range(9), *range(12, 21)], 10, 20, 10)), rivals=())
    assert "If the feed was down then, the baseline's volume is too low." in result.notes[0]


def test_a_topic_added_late_is_not_taken_to_have_grown(redis_url):
    stack = feed(
        Stack(settings_for(redis_url, {"globex": "globex"})),
        [p for p in launch() if p["created_at"] < days(14, 21).start],
    )
    add_topic(stack.store, "acme", TopicSettings(rule="acme"))
    feed(stack, [p for p in launch() if p["created_at"] >= days(14, 21).start])
    result, as_rival = result_of(stack), result_of(stack, topic="globex", rivals=("acme",))
    assert result.volume.verdict == as_rival.relative_net.verdict == "too_little_data"
    assert as_rival.net.verdict == "unclear"
    assert all(
        any("moodwire topics backfill acme" in note for note in each.notes) for each in (result, as_rival)
    )


def test_a_zones_days_are_used_until_only_utc_days_are_left(stack):
    shift = -5 * HOUR - 1800
    india = {"period": days(14, 20, shift), "baseline": days(7, 14, shift), "zone": "Asia/Kolkata"}
    recent = result_of(feed(stack, launch()), **india)
    assert recent.start.isoformat() == "2025-01-13T00:00:00+05:30"
    assert recent.totals[1].total == sum(
        "acme" in p["text"] and p["created_at"] in range(*india["period"]) for p in launch()
    )
    old = result_of(feed(stack, posts("acme", [300], plain=1)), **india)
    assert (old.start.isoformat(), old.step, old.volume.change) == ("2025-01-13T05:30:00+05:30", "day", 0.5)
    assert "kept by UTC day" in old.notes[0]


def test_recent_minutes_can_be_compared(stack):
    start = MONDAY + 7 * 60
    records = [
        p | {"created_at": start + 60 * (n % 10) + 600 * later}
        for later in (0, 1)
        for n, p in enumerate(posts("acme", [0], 100 * later, 100 - 100 * later))
    ]
    result = result_of(
        feed(stack, records),
        baseline=Span(start, start + 600),
        period=Span(start + 600, start + 1200),
        rivals=(),
    )
    assert (result.net.change, result.net.verdict, result.volume.change, result.step) == (
        2,
        "up",
        0,
        "minute",
    )


def test_a_stray_old_post_does_not_make_an_empty_baseline_pass_for_silence(stack):
    result = result_of(feed(stack, posts("acme", [0], plain=1) + posts("acme", range(14, 21), 10, 20, 10)))
    assert result.volume.verdict == "too_little_data"


def test_any_periods_give_a_report_whose_points_add_up_to_its_totals(stack):
    feed(stack, launch() + posts("acme", [100], happy=300))
    chance = random.Random(1)
    for _ in range(15):
        middle, reach = (
            MONDAY + chance.choice([0, 10, 21, 100]) * DAY,
            chance.choice([60, HOUR, DAY, 30 * DAY, 3000 * DAY]),
        )
        times = sorted(chance.sample(range(middle - reach, middle + reach), 4))
        baseline, period = chance.sample([Span(*times[:2]), Span(*times[2:])], 2)
        result = result_of(
            stack,
            now=chance.choice([middle, MONDAY + 400 * DAY]),
            period=period,
            baseline=chance.choice([baseline, baseline, None]),
            rivals=chance.choice([(), ("globex", "initech")]),
            zone=chance.choice(["UTC", "Asia/Kathmandu", "America/New_York"]),
        )
        drawn = sum(point.total for point in result.points if point.period != "between")
        assert drawn == sum(totals.total for totals in result.totals)
        assert "nan" not in report_page(result, MONDAY)
