"""Runs files through the real pipeline, once, for one report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from consumers.files.options import FileOptions
from consumers.insights.recorder import Recorder
from consumers.insights.settings import ExampleSettings
from consumers.pipeline.counted import Counted
from consumers.sources.files import WINDOW, FileSource
from consumers.sources.source import Poll
from consumers.store.transaction import Transaction
from consumers.topics.preview import RECENT_POSTS
from consumers.topics.topic import ALL
from service.campaigns.campaign import Campaign
from service.consuming import build_consumer
from service.settings import Settings


class UndatedApart(FileSource):
    """Posts with no time land on the first day of 1970, outside every period, and not on today."""

    def poll(self, limit: int) -> Poll:
        poll = super().poll(limit)
        return poll._replace(chunks=[replace(chunk, times=[0] * len(chunk.values)) for chunk in poll.chunks])


class FocusedRecorder(Recorder):
    """Examples are rationed, and the rest of a long archive would use up those that the drivers need."""

    def __init__(self, settings: ExampleSettings, campaign: Campaign) -> None:
        super().__init__(settings)
        self._campaign = campaign
        self._for_previews = RECENT_POSTS

    def write_posts(
        self, transaction: Transaction, counted: Counted, names: Sequence[str], now: float
    ) -> None:
        matches, campaign = counted.matches, self._campaign
        seconds = counted.admitted.seconds[matches.posts]
        wanted = (seconds >= campaign.period.start) & (seconds < campaign.period.end)
        if campaign.baseline:
            wanted |= (seconds >= campaign.baseline.start) & (seconds < campaign.baseline.end)
        wanted &= matches.topics == names.index(campaign.topic)
        wanted |= (matches.topics == names.index(ALL.name)) & (matches.posts < self._for_previews)
        self._for_previews -= len(counted.admitted.posts)
        focused = replace(counted, matches=matches.where(wanted), labels=counted.labels[wanted])
        super().write_posts(transaction, focused, names, now)


def count_files(settings: Settings, paths: Sequence[Path], options: FileOptions, campaign: Campaign) -> None:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading", total=len(paths))

        def show(path: Path, share: float) -> None:
            progress.update(task, completed=paths.index(path) + share)

        source = partial(UndatedApart, paths, options, on_progress=show)
        consumer = build_consumer(settings, source, recorder=FocusedRecorder(settings.examples, campaign))
        try:
            while not consumer.step() or consumer.metrics.lags[WINDOW] != 0:
                pass
        finally:
            consumer.close()
