"""Notifies on every match of the topics that ask for it: at once, then at most one message in a while."""

from consumers.buckets import MINUTE, POSTS, ceil_to, floor_to
from consumers.store.connection import Store
from consumers.store.counts import read_counts
from consumers.store.topics import read_topic
from service.alerting.incidents import Incident, new_incident
from service.alerting.ledger import MatchMark, Shared
from service.alerting.settings import AlertSettings
from service.alerting.silences import Silence


def new_matches(
    store: Store, shared: Shared, silences: list[Silence], now: float, settings: AlertSettings
) -> list[Incident]:
    """Goes by the counts of recent minutes, which are exact, and which an archive doesn't touch."""
    names = [
        name for name, topic in settings.topics.items() if topic.every_match and settings.is_on("match", name)
    ]
    names = [name for name in names if (found := read_topic(store, name)) and not found.filling]
    shared.matches = {name: mark for name, mark in shared.matches.items() if name in names}
    minutes = range(
        floor_to(int(now - settings.max_age_minutes * MINUTE), MINUTE),
        ceil_to(int(now) + MINUTE, MINUTE),
        MINUTE,
    )
    counts = read_counts(store, names, MINUTE, minutes.start, minutes.stop)[:, :, POSTS].sum(axis=2)
    notices = []
    for name, row in zip(names, counts.tolist(), strict=True):
        seen = {minute: count for minute, count in zip(minutes, row, strict=True) if count}
        # At the very first turn, earlier minutes are no news.
        mark = shared.matches.setdefault(
            name, MatchMark({m: n for m, n in seen.items() if m + MINUTE <= now})
        )
        for minute, count in seen.items():
            if count > mark.seen.get(minute, 0):
                mark.since = min(mark.since, minute) if mark.waiting else minute
                mark.waiting += count - mark.seen.get(minute, 0)
        mark.seen = seen
        if mark.waiting and now - mark.notified_at >= settings.topics[name].match_minutes * MINUTE:
            notice = new_incident(name, "match", now)
            notice.started_at, notice.fired_at, notice.posts = mark.since, round(now), mark.waiting
            mark.waiting = 0
            if not any(silence.covers(notice, now) for silence in silences):
                mark.notified_at = now
                notices.append(notice)
    return notices
