"""`ingest`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import FOR_LABELS, with_file_options
from service.cli.options import Config, LiveService

if TYPE_CHECKING:
    from service.settings import Settings


@with_file_options(without=FOR_LABELS)
def ingest(
    source: Annotated[str, typer.Argument(help="A file, - for standard input, bluesky or x.")],
    file_options: FileOptions,
    speed: Annotated[
        float | None, typer.Option(metavar="N", help="Replay a file at N times the pace of its posts' times.")
    ] = None,
    kafka_topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where to write; by default the first of kafka.topics.")
    ] = None,
    config: Config = None,
) -> None:
    """Send posts to Kafka from a file, standard input, Bluesky or X."""
    from service.logs import start_logging
    from service.settings import load_settings

    is_live = source in tuple(LiveService)
    if speed is not None and not speed > 0:
        raise typer.BadParameter("must be above 0", param_hint="--speed")
    if is_live and (speed or file_options != FileOptions()):
        raise typer.BadParameter(f"these options are for files; for a file named {source}, write ./{source}")
    settings = load_settings(config)
    topic = kafka_topic or settings.kafka.topics[0]
    start_logging(settings.logs)
    if is_live:
        from service.ingest.live.relay import ingest_live

        ingest_live(source, settings, topic)
    else:
        _send_file(Path(source), file_options, settings, topic, speed)


def _send_file(path: Path, options: FileOptions, settings: Settings, topic: str, speed: float | None) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from service.collector import tune_collector
    from service.ingest.files.sending import ingest_file

    tune_collector()
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(path.name), total=None)
        sent = ingest_file(
            path, options, settings, topic, speed, lambda share: bar.update(task, total=1, completed=share)
        )
    print(
        f"Sent {sent.records:,} records to {topic}: "
        f"{sent.posts:,} posts, {sent.skipped:,} skipped, {sent.unreadable:,} unreadable."
    )
    if sent.unreadable:
        heading = "Unreadable records become dead letters (see `moodwire dead-letters`). The first:"
        print(heading, *sent.first_faults, sep="\n  ", file=sys.stderr)
