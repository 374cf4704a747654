"""Options that several commands share."""

from enum import StrEnum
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
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65_535, help="The dashboard's port; by default api.port, which is 8000."),
]


class LiveService(StrEnum):
    BLUESKY = "bluesky"
    X = "x"
