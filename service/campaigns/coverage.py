"""Which part of a campaign's periods the data can speak for. Missing data must never pass for silence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from consumers.buckets import DAY, HOUR, QUARTER
from consumers.store.models import Swap
from consumers.topics.topic import ALL, Topic
from service.campaigns.campaign import Campaign
from service.campaigns.periods import Calendar
from service.campaigns.record import Record
from service.times import Span

# Time with no post is taken for missing data if the feed's usual rate would have put this many in it,
# and, at either end of the data, if it is also this share of the period.
MISSED_POSTS, MISSED_SHARE = 10, 0.03
# Earlier time is a guide to the usual variation only from when the feed had this share of its later rate.
THINNEST_HISTORY = 0.1


class Used(NamedTuple):
    """Either period may be empty."""

    baseline: Span
    period: Span
    history_start: int

    @property
    def whole(self) -> Span:
        spans = [span for span in (self.baseline, self.period) if span.seconds] or [self.period]
        return Span(min(span.start for span in spans), max(span.end for span in spans))


@dataclass(frozen=True)
class Coverage:
    campaign: Campaign
    record: Record
    topics: Mapping[str, Topic]
    first_post_at: float | None  # by the wall clock, as the topics' dates are
    calendar: Calendar
    now: float

    def used(self, history_start: int) -> Used:
        period = self._covered(self.campaign.period)
        baseline = self._covered(self.campaign.baseline or Span(period.start, period.start))
        used = Used(baseline, period, 0)
        starts = [self.counted_since(name) for name in self.campaign.topics]
        earliest = max([history_start, *(start for start in starts if start <= used.whole.start)])
        return used._replace(history_start=self._feed_steady_since(earliest, used.whole))

    def counted_since(self, name: str) -> int:
        """When a topic that was added late, and not filled from the past, begins; else 0."""
        topic = self.topics[name]
        is_late = self.first_post_at is not None and topic.created_at > self.first_post_at
        if not (is_late and topic.rule and not topic.filled_at):
            return 0
        # Posts that were read after the topic was made may be older than it.
        first_posts = self.record.with_posts(name)[:1, 0].tolist()
        return self.record.ceil(min([topic.created_at, *first_posts]))

    def shared_known(self, rival: str, used: Used) -> bool:
        """Whether the posts that match both the topic and the rival were counted throughout."""
        pair = self.topics[self.campaign.topic], self.topics[rival]
        marks = [topic.compared_since for topic in pair if topic.compared_since is not None]
        known_by = [self.first_post_at or 0, used.whole.start]
        known_by += [time for topic in pair for time in (topic.created_at, topic.filled_at)]
        return len(marks) == len(pair) and max(marks) <= max(known_by)

    def notes(self, used: Used, swaps: list[Swap]) -> Iterator[str]:
        if self.campaign.baseline:
            yield from self._bounds_notes("baseline", self.campaign.baseline, used.baseline)
        yield from self._bounds_notes(
            "campaign" if self.campaign.baseline else "period", self.campaign.period, used.period
        )
        for name in self.campaign.topics:
            yield from self._topic_notes(self.topics[name], used)
        for swap in [swap for swap in swaps if used.whole.start < swap.at < used.whole.end][:1]:
            yield (
                f"The sentiment model changed on {self.calendar.name(swap.at)}, which can move net sentiment "
                "by itself. A comparison with rivals is less affected."
            )

    def _covered(self, asked: Span) -> Span:
        record, busy = self.record, self.record.with_posts(ALL.name)
        busy = busy[busy[:, 0] < self.now]
        if not len(busy):
            return Span(asked.start, asked.start)
        start, end = record.nearest(asked.start), record.nearest(asked.end)
        end = end if end <= self.now else record.floor(self.now)
        first, last = int(busy[0, 0]), int(busy[-1, 1])
        inside = Span(max(start, first), min(end, last))
        if inside.seconds <= 0 or not record.posts(ALL.name, inside):
            return Span(asked.start, asked.start)
        rate = record.posts(ALL.name, inside) / inside.seconds
        longest_lull = max(MISSED_POSTS / rate, MISSED_SHARE * inside.seconds)
        start, end = (
            first if first - start > longest_lull else start,
            last if end - last > longest_lull else end,
        )
        start = max(start, self.counted_since(self.campaign.topic))
        return Span(start, end) if start < end else Span(asked.start, asked.start)

    def _feed_steady_since(self, earliest: int, whole: Span) -> int:
        """Goes back a day at a time, and stops where the feed was absent or a trickle."""
        record = self.record
        rate = record.posts(ALL.name, whole) / max(whole.seconds, 1)
        if not rate:
            return whole.start
        earliest = min(max(record.ceil(earliest), int(record.with_posts(ALL.name)[0, 1])), whole.start)
        step = max(DAY, int(MISSED_POSTS / THINNEST_HISTORY / rate))
        for end in range(whole.start, earliest, -step):
            span = Span(record.ceil(max(end - step, earliest)), record.ceil(end))
            if record.posts(ALL.name, span) < THINNEST_HISTORY * rate * span.seconds and span.seconds >= DAY:
                return span.end
        return earliest

    def _bounds_notes(self, label: str, asked: Span, used: Span) -> Iterator[str]:
        describe = self.calendar.describe
        if not used.seconds:
            if asked.start < self.now:
                yield f"There is no data for the {label}, {describe(asked)}."
            return
        is_running = asked.end > self.now
        snapped = Span(self.record.nearest(asked.start), self.record.nearest(asked.end))
        ends_early = used.end < (self.now - HOUR if is_running else snapped.end)
        if used.start > snapped.start or ends_early:
            if self.campaign.baseline:
                yield f"The data covers only part of the {label}, so it was cut to {describe(used)}."
        elif moved := max(abs(used.start - asked.start), 0 if is_running else abs(used.end - asked.end)):
            step = "by UTC day that far back" if moved > QUARTER else "by quarter-hour or minute"
            yield f"Counts are kept {step}, so the {label} was moved to {describe(used)}."
        yield from self._gap_notes(label, used)

    def _gap_notes(self, label: str, used: Span) -> Iterator[str]:
        busy = np.clip(self.record.with_posts(ALL.name), *used)
        gaps = map(Span, [used.start, *busy[:, 1].tolist()], [*busy[:, 0].tolist(), used.end], strict=False)
        gap = max(gaps, key=lambda gap: gap.seconds)
        missed = self.record.posts(ALL.name, used) * gap.seconds / used.seconds
        # A quiet feed is often empty for a night.
        if missed > MISSED_POSTS * (1 if gap.seconds >= DAY else 20) and gap.seconds >= HOUR:
            yield (
                f"There is no post on any topic in {self.calendar.describe(gap)}. "
                f"If the feed was down then, the {label}'s volume is too low."
            )

    def _topic_notes(self, topic: Topic, used: Used) -> Iterator[str]:
        name, remedy = topic.name, f"`moodwire topics backfill {topic.name}` counts its past again."
        asked_start = min(self.campaign.period, self.campaign.baseline or self.campaign.period).start
        first_posts = self.record.with_posts(name)[:1, 0].tolist()
        if topic.filling:
            yield f"{name} is being filled from the past, so its counts are not complete yet."
        elif self.counted_since(name) > asked_start:
            left_out = (
                "" if name == self.campaign.topic else ", and is not compared before it covers both periods"
            )
            yield f"{name} was added after the first of these posts were counted{left_out}. {remedy}"
        elif topic.changed_at > max(topic.created_at, used.whole.start) and topic.needs_backfill(
            self.first_post_at
        ):
            yield (
                f"The rule of {name} changed on {self.calendar.name(topic.changed_at)}, "
                f"and earlier posts met the old one. {remedy}"
            )
        elif topic.filled_at and first_posts and first_posts[0] > used.whole.start + DAY:
            yield (
                f"{name} has no post before {self.calendar.name(first_posts[0])}. "
                "If its backfill could reach no further, its earlier volume is too low."
            )
