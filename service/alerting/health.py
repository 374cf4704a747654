"""Alerts on the feed and the consumers. While one is open no minute is complete, so nothing else resolves."""

import numpy as np

from consumers.buckets import MINUTE, floor_to
from consumers.sources.files import WINDOW as FILES
from consumers.status import Status
from consumers.topics.topic import ALL
from models.labels import LABELS
from service.alerting.detectors.state import series_of
from service.alerting.history import LEARNED_SECONDS
from service.alerting.incidents import Incident, new_incident
from service.alerting.ledger import Shared
from service.alerting.progress import UNREAD_SECONDS, Progress
from service.alerting.settings import AlertSettings
from service.alerting.watch import Watch


def check_health(
    shared: Shared, feed: Watch, status: Status, progress: Progress, now: float, settings: AlertSettings
) -> list[Incident]:
    """Opens and resolves `shared.health`, and returns what it resolved.

    A file or an archive is never silent or stuck: only a feed that has been seen live can be.
    """
    newest, last_post_at = status.clock.newest, status.last_post_at or 0
    if FILES in status.lags:
        shared.live_minutes = []
    elif newest and settings.is_fresh(newest, now):
        shared.live_minutes = sorted({*shared.live_minutes, floor_to(newest, MINUTE)})[:2]
    # After a start the other roles get time to come up too.
    is_settled = now - progress.began_at >= UNREAD_SECONDS
    ended = []

    stall = progress.stall(now)
    if "stuck" in shared.health:
        if progress.is_moving(now):
            ended.append(shared.health.pop("stuck"))
    elif stall and shared.live_minutes and settings.is_on("stuck", ALL.name):
        stuck = shared.health["stuck"] = new_incident(ALL.name, "stuck", round(stall.since))
        stuck.fired_at, stuck.observed, stuck.posts = round(now), (now - stall.since) / MINUTE, stall.lag

    is_read = status.caught_up and feed.through > (newest or 0)
    is_awaited = is_settled and is_read and len(shared.live_minutes) > 1
    if "silent" in shared.health:
        if last_post_at > (shared.health["silent"].fired_at or 0):
            ended.append(shared.health.pop("silent"))
    elif is_awaited and (silent := _silence_after(feed, int(now - last_post_at) // MINUTE, settings)):
        silent.fired_at = round(now)
        shared.health["silent"] = silent

    for incident in ended:
        incident.resolved_at, incident.ending = round(now), "recovered"
    return ended


def _silence_after(feed: Watch, minutes: int, settings: AlertSettings) -> Incident | None:
    """Shows a copy of the feed's detectors the empty minutes. The real ones wait: the posts may yet come."""
    copy = Watch(feed.topic, detectors=feed.detectors)
    empty = np.zeros((min(max(minutes, 0), LEARNED_SECONDS // MINUTE), len(LABELS)))
    copy.read(series_of(feed.through, MINUTE, empty), settings)
    silent = copy.open.get("silent")
    return silent if silent and silent.state == "firing" else None
