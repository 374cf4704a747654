"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None,
    typer.Option(
        "--config",
        envvar="MOODWIRE_CONFIG",
        help="The settings file; by default moodwire.toml, if there is one.",
    ),
]
