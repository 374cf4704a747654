"""Which part of a campaign's periods the data can speak for. Missing data must never pass for silence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from consumers.buckets import DAY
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

    def _covered(self, asked: Span) -> Span:
        nothing = Span(asked.start, asked.start)
        record, busy = self.record, self.record.with_posts(ALL.name)
        busy = busy[busy[:, 0] < self.now]
        if not len(busy):
            return nothing
        start, end = record.nearest(asked.start), record.nearest(asked.end)
        end = end if end <= self.now else record.floor(self.now)
        first, last = int(busy[0, 0]), int(busy[-1, 1])
        inside = Span(max(start, first), min(end, last))
        if inside.seconds <= 0 or not record.posts(ALL.name, inside):
            return nothing
        rate = record.posts(ALL.name, inside) / inside.seconds
        longest_lull = max(MISSED_POSTS / rate, MISSED_SHARE * inside.seconds)
        start, end = (
            first if first - start > longest_lull else start,
            last if end - last > longest_lull else end,
        )
        start = max(start, self.counted_since(self.campaign.topic))
        return Span(start, end) if start < end else nothing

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
