"""What would have fired, over a file of counts or a topic's stored history."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from consumers.buckets import MINUTE, floor_to
from consumers.files.options import FileOptions
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.models import read_swaps
from consumers.store.topics import read_topic
from consumers.topics.topic import ALL
from models.errors import MoodwireError
from service.alerting.counts_file import read_counts_file
from service.alerting.history import catch_up, new_watch
from service.alerting.incidents import Incident
from service.alerting.settings import AlertSettings
from service.alerting.watch import Watch


def backtest_file(
    path: Path, options: FileOptions, topic: str, settings: AlertSettings
) -> list[dict[str, Any]]:
    """`topic` chooses the rules and the sensitivity. Times are given in the offset that the file uses."""
    series, zones = read_counts_file(path, options)
    watch = Watch(topic)
    return [
        incident.described(
            next(zone for since, zone in reversed(zones) if since <= (incident.fired_at or 0) + 1)
        )
        for incident in fired(watch.read(series, settings), watch)
    ]


def backtest_topic(store: Store, name: str, settings: AlertSettings) -> list[dict[str, Any]]:
    """As far back as quarter-hours are kept, or to the topic's last edit; without the unfinished minute."""
    topic, clock = read_topic(store, name), read_clock(store)
    if topic is None:
        raise MoodwireError(f"There is no topic {name!r}. See `moodwire topics list`.")
    if clock.oldest is None or clock.newest is None:
        raise MoodwireError(f"Redis at {store.address} holds no posts yet.")
    watch = new_watch(topic, clock.oldest)
    swaps = [swap.at for swap in read_swaps(store)]
    resolved = catch_up(store, [watch], floor_to(clock.newest, MINUTE), clock, swaps, settings)
    # Only the whole feed can be silent; one topic may just have gone quiet.
    return [
        found.described() for found in fired(resolved, watch) if found.kind != "silent" or name == ALL.name
    ]


def fired(resolved: Iterable[Incident], watch: Watch) -> list[Incident]:
    incidents = [incident for incident in (*resolved, *watch.open.values()) if incident.fired_at is not None]
    return sorted(incidents, key=lambda incident: incident.fired_at or 0)
