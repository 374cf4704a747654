"""Which counts are compared with which: a topic against its baseline and its rivals."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import numpy as np

from consumers.buckets import DAY, HOUR, POSTS, REPOSTS
from consumers.store.counts import overlap_name
from service.analysis.contrast import Change, Contrast, cut
from service.analysis.variation import Floats
from service.campaigns.coverage import Coverage, Used
from service.campaigns.result import ChangeView, Rival
from service.times import Span, moment

ENOUGH_WEEKS = 4  # for a few odd days not to matter


class Comparison:
    def __init__(self, coverage: Coverage, used: Used) -> None:
        self._coverage, self._used, self._record = coverage, used, coverage.record
        self._topic, self._rivals = coverage.campaign.topic, coverage.campaign.rivals
        self._covered = [name for name in self._rivals if coverage.counted_since(name) <= used.whole.start]
        if used.baseline.seconds and used.period.seconds:
            self._edges = sorted(
                set(map(self._record.nearest, cut(used.history_start, used.baseline, used.period)))
            )
        else:
            self._edges = sorted(set(used.whole))
        offset = moment(used.period.start, coverage.calendar.zone).utcoffset() or timedelta()
        self._contrast = Contrast(self._edges, used.baseline, used.period, int(offset.total_seconds()))

    def alone(self, with_reposts: bool) -> tuple[ChangeView, ChangeView]:
        """The topic's volume and net sentiment."""
        posts = self._record.between(self._topic, self._edges)[:, POSTS].astype(float)
        counts = posts if with_reposts else self._originals(self._topic)
        return _view(self._contrast.volume(counts)), _view(self._contrast.net(counts))

    def together(self) -> Sequence[ChangeView | None]:
        """Relative volume, relative net sentiment and share of voice."""
        return list(map(_view, self._together())) if self._rivals else [None] * 3

    def rival(self, name: str) -> Rival:
        contrast, known = self._contrast, self._coverage.shared_known(name, self._used)
        changes = [Change()] * 4
        if name in self._covered:
            counts, apart = self._originals(name), self._apart(name)
            changes = [
                contrast.volume(counts),
                contrast.net(counts),
                contrast.volume(*apart),
                contrast.net(*apart),
            ]
        shared, posts = (
            sum(self._record.posts(each, span) for span in (self._used.baseline, self._used.period))
            for each in (overlap_name(self._topic, name), self._topic)
        )
        known = known and name in self._covered
        volume, net, relative_volume, relative_net = map(_view, changes)
        return Rival(
            topic=name,
            volume=volume,
            net=net,
            relative_volume=relative_volume,
            relative_net=relative_net,
            shared_posts=shared if known else None,
            shared_share=shared / posts if known and posts else None,
            shared_known=known,
        )

    def notes(self) -> Iterator[str]:
        if unknown := [name for name in self._covered if not self._coverage.shared_known(name, self._used)]:
            likewise = ", and likewise for the others" if len(unknown) > 1 else ""
            yield (
                f"Posts that name both {self._topic} and {' or '.join(unknown)} were not counted for all of "
                "this time, so they stay in the comparison. Save the campaign and run "
                f"`moodwire topics backfill {unknown[0]}`{likewise}."
            )
        baseline, period, history = self._used
        if not (baseline.seconds and period.seconds):
            return
        if not _alike_in_week(baseline, period):
            yield (
                "The two periods don't cover the same weekdays and hours. The intervals allow for that; "
                "whole weeks, or the same hours a week earlier, would make them narrower."
            )
        if self._used.whole.end - history < min(2 * DAY, 4 * self._used.whole.seconds):
            yield (
                "There is too little earlier data to learn how much one day differs from the next, "
                "so the intervals partly rest on what is usual for other topics."
            )

    def _together(self) -> tuple[Change, Change, Change]:
        """The rivals are pooled, and the topic's side of each comparison weighs as much as that rival."""
        if not self._covered:
            return Change(), Change(), Change()
        owns, rivals = (np.stack(side) for side in zip(*map(self._apart, self._covered), strict=True))
        own, pooled = np.average(owns, axis=0, weights=rivals.sum(axis=(1, 2)) + 1e-9), rivals.sum(axis=0)
        voices = np.sum([self._originals(name) for name in self._covered], axis=0)
        contrast = self._contrast
        return (
            contrast.volume(own, pooled),
            contrast.net(own, pooled),
            contrast.share(self._originals(self._topic), voices),
        )

    def _apart(self, rival: str) -> tuple[Floats, Floats]:
        """The topic's and the rival's counts, without the posts that match both."""
        known = self._coverage.shared_known(rival, self._used)
        shared = self._originals(overlap_name(self._topic, rival)) * known
        own, theirs = (np.maximum(self._originals(name) - shared, 0) for name in (self._topic, rival))
        return own, theirs

    def _originals(self, name: str) -> Floats:
        buckets = self._record.between(name, self._edges)
        return (buckets[:, POSTS] - buckets[:, REPOSTS]).astype(float)


def _alike_in_week(one: Span, other: Span) -> bool:
    """To within the hour that a change of the clocks adds or takes."""

    def is_whole_weeks(seconds: int) -> bool:
        return (seconds + HOUR) % (7 * DAY) <= 2 * HOUR

    same_hours = is_whole_weeks(one.start - other.start) and is_whole_weeks(one.end - other.end)
    return same_hours or all(
        span.seconds >= ENOUGH_WEEKS * 7 * DAY or (span.seconds > DAY and is_whole_weeks(span.seconds))
        for span in (one, other)
    )


def _view(change: Change) -> ChangeView:
    return ChangeView(**change._asdict())
