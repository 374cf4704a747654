"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from consumers.store.connection import Store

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

ModelPath = Annotated[
    Path | None, typer.Option("--model", help="A model file; by default model.path, or the shipped model.")
]
ClassifierOption = Annotated[
    Literal["nb", "maxent"] | None,
    typer.Option("--classifier", help="Use Naive Bayes or MaxEnt alone, instead of their blend."),
]


class LiveService(StrEnum):
    BLUESKY = "bluesky"
    X = "x"


def open_store(config: Path | None) -> Store:
    from service.running import running_store
    from service.settings import load_settings

    return running_store(load_settings(config))
