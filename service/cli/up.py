"""`up`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import FOR_LABELS, with_file_options
from service.cli.options import Config, Port


@with_file_options(without=FOR_LABELS)
def up(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", show_default=False)] = None,
    data_dir: Annotated[Path, typer.Option(help="Where the local servers keep their data.")] = Path(
        ".moodwire"
    ),
    port: Port = None,
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Run everything on this machine: read the files, or else a generated sample stream, and keep serving."""
    from service import up as everything
    from service.roles import start_logging
    from service.settings import load_settings

    settings = load_settings(config)
    start_logging()
    file_options = replace(file_options, fields=settings.fields)
    everything.up(settings, everything.UpOptions(files or [], file_options, data_dir, port))
