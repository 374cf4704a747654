"""The live services, by the names that the command line uses."""

from service.ingest.live.bluesky import Jetstream
from service.ingest.live.feed import Feed
from service.ingest.live.x import FilteredStream
from service.settings import Settings


def open_feed(name: str, settings: Settings) -> Feed:
    return Jetstream(settings.bluesky) if name == Jetstream.name else FilteredStream(settings.x)
