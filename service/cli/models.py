"""`models`."""

from pathlib import Path
from typing import Annotated

import typer

from service.cli.options import Config, open_store

app = typer.Typer(help="List, show, push, pull, promote and roll back models.", no_args_is_help=True)

Version = Annotated[str, typer.Argument(help="A version or its start, or active, previous or base.")]
LISTED = {"version", "active", "previous", "origin", "created_at", "labels", "promoted", "reason"}


@app.command("list")
def list_models(
    decisions: Annotated[
        bool, typer.Option("--decisions", help="The worker's decisions instead, with their reasons.")
    ] = False,
    config: Config = None,
) -> None:
    """One JSON line for each version, newest first."""
    from service.retraining.views import overview

    found = overview(open_store(config))
    for row in found.decisions if decisions else found.versions:
        print(row.model_dump_json(include=None if decisions else LISTED))


@app.command()
def show(version: Version = "active", config: Config = None) -> None:
    """A version's data, settings and scores, and what the gate said."""
    from service.retraining.views import version_view

    print(version_view(open_store(config), version).model_dump_json(indent=2))


@app.command()
def push(
    file: Path,
    promote: Annotated[bool, typer.Option("--promote", help="Make it active too.")] = False,
    config: Config = None,
) -> None:
    """Store a model file, and print its version."""
    from consumers.pipeline.shared_model import LoadedModel
    from service.retraining import promotion

    store, loaded = open_store(config), LoadedModel.parse(file.read_bytes(), str(file))
    promotion.push(store, loaded)
    if promote:
        promotion.promote(store, loaded.version)
    print(loaded.version)


@app.command()
def pull(
    version: Version = "active",
    out: Annotated[Path | None, typer.Option(help="By default VERSION.model.")] = None,
    config: Config = None,
) -> None:
    """Write a version to a file, and print the file's name."""
    from models.model_file import write_model_file
    from service.retraining import promotion

    loaded = promotion.pull(open_store(config), version)
    out = out or Path(f"{loaded.version}.model")
    write_model_file(loaded.file, out)
    print(out)


@app.command()
def promote(version: Version, config: Config = None) -> None:
    """Make a version active, whatever the gate said of it."""
    from service.retraining import promotion
    from service.retraining.views import in_use

    store = open_store(config)
    promotion.promote(store, version)
    print(in_use(store).model_dump_json())


@app.command()
def rollback(config: Config = None) -> None:
    """Go back one model. The worker leaves it until there are new labels."""
    from service.retraining import promotion
    from service.retraining.views import in_use

    store = open_store(config)
    promotion.roll_back(store)
    print(in_use(store).model_dump_json())
