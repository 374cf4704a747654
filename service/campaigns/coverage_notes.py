"""Tells the reader of a result where its data falls short of the periods that were asked for."""

from collections.abc import Iterator

import numpy as np

from consumers.buckets import DAY, HOUR, QUARTER
from consumers.store.models import Swap
from consumers.topics.topic import ALL, Topic
from service.campaigns.coverage import MISSED_POSTS, Coverage, Used
from service.times import Span


def coverage_notes(coverage: Coverage, used: Used, swaps: list[Swap]) -> Iterator[str]:
    campaign = coverage.campaign
    if campaign.baseline:
        yield from _bounds_notes(coverage, "baseline", campaign.baseline, used.baseline)
    yield from _bounds_notes(
        coverage, "campaign" if campaign.baseline else "period", campaign.period, used.period
    )
    for name in campaign.topics:
        yield from _topic_notes(coverage, coverage.topics[name], used)
    for swap in [swap for swap in swaps if used.whole.start < swap.at < used.whole.end][:1]:
        yield (
            f"The sentiment model changed on {coverage.calendar.name(swap.at)}, which can move net sentiment "
            "by itself. A comparison with rivals is less affected."
        )


def _bounds_notes(coverage: Coverage, label: str, asked: Span, used: Span) -> Iterator[str]:
    describe = coverage.calendar.describe
    if not used.seconds:
        if asked.start < coverage.now:
            yield f"There is no data for the {label}, {describe(asked)}."
        return
    is_running = asked.end > coverage.now
    snapped = Span(coverage.record.nearest(asked.start), coverage.record.nearest(asked.end))
    ends_early = used.end < (coverage.now - HOUR if is_running else snapped.end)
    if used.start > snapped.start or ends_early:
        if coverage.campaign.baseline:
            yield f"The data covers only part of the {label}, so it was cut to {describe(used)}."
    elif moved := max(abs(used.start - asked.start), 0 if is_running else abs(used.end - asked.end)):
        step = "by UTC day that far back" if moved > QUARTER else "by quarter-hour or minute"
        yield f"Counts are kept {step}, so the {label} was moved to {describe(used)}."
    yield from _gap_notes(coverage, label, used)


def _gap_notes(coverage: Coverage, label: str, used: Span) -> Iterator[str]:
    busy = np.clip(coverage.record.with_posts(ALL.name), *used)
    gaps = map(Span, [used.start, *busy[:, 1].tolist()], [*busy[:, 0].tolist(), used.end], strict=False)
    gap = max(gaps, key=lambda gap: gap.seconds)
    missed = coverage.record.posts(ALL.name, used) * gap.seconds / used.seconds
    # A quiet feed is often empty for a night.
    if missed > MISSED_POSTS * (1 if gap.seconds >= DAY else 20) and gap.seconds >= HOUR:
        yield (
            f"There is no post on any topic in {coverage.calendar.describe(gap)}. "
            f"If the feed was down then, the {label}'s volume is too low."
        )


def _topic_notes(coverage: Coverage, topic: Topic, used: Used) -> Iterator[str]:
    campaign, name = coverage.campaign, topic.name
    remedy = f"`moodwire topics backfill {name}` counts its past again."
    asked_start = min(campaign.period, campaign.baseline or campaign.period).start
    first_posts = coverage.record.with_posts(name)[:1, 0].tolist()
    if topic.filling:
        yield f"{name} is being filled from the past, so its counts are not complete yet."
    elif coverage.counted_since(name) > asked_start:
        left_out = "" if name == campaign.topic else ", and is not compared before it covers both periods"
        yield f"{name} was added after the first of these posts were counted{left_out}. {remedy}"
    elif topic.changed_at > max(topic.created_at, used.whole.start) and topic.needs_backfill(
        coverage.first_post_at
    ):
        yield (
            f"The rule of {name} changed on {coverage.calendar.name(topic.changed_at)}, "
            f"and earlier posts met the old one. {remedy}"
        )
    elif topic.filled_at and first_posts and first_posts[0] > used.whole.start + DAY:
        yield (
            f"{name} has no post before {coverage.calendar.name(first_posts[0])}. "
            "If its backfill could reach no further, its earlier volume is too low."
        )
