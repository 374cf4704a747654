"""`up`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import FOR_LABELS, with_file_options
from service.cli.options import Config, LiveService, Port


@with_file_options(without=FOR_LABELS)
def up(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", show_default=False)] = None,
    data_dir: Annotated[Path, typer.Option(help="Where the local servers keep their data.")] = Path(
        ".moodwire"
    ),
    port: Port = None,
    source: Annotated[
        LiveService | None, typer.Option(help="Read this live service instead of files.")
    ] = None,
    kafka: Annotated[bool, typer.Option("--kafka", help="Put a local Kafka in the path.")] = False,
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Run everything on this machine: read the files, or else a generated sample stream, and keep serving."""
    from service import up as everything
    from service.logs import start_logging
    from service.settings import load_settings

    if files and source:
        raise typer.BadParameter("give files or --source, not both")
    settings = load_settings(config)
    start_logging(settings.logs)
    file_options = replace(file_options, fields=settings.fields)
    everything.up(settings, everything.UpOptions(files or [], file_options, data_dir, port, source, kafka))
