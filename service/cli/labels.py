"""`labels`."""

import json
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import with_file_options
from service.cli.options import Config, open_store

app = typer.Typer(help="Import, export and remove the labels that retraining uses.", no_args_is_help=True)


@app.command("import")
@with_file_options()
def import_labels(files: list[Path], config: Config = None, *, file_options: FileOptions) -> None:
    """Store the labels in files. If a row is bad, none is stored."""
    from service.retraining.label_files import read_label_files
    from service.retraining.labels import add_labels
    from service.settings import load_settings

    labels = read_label_files(files, replace(file_options, fields=load_settings(config).fields))
    print(json.dumps({"accepted": len(labels), "changed": add_labels(open_store(config), labels)}))


@app.command()
def export(
    csv: Annotated[bool, typer.Option("--csv", help="For a spreadsheet, instead of JSON Lines.")] = False,
    config: Config = None,
) -> None:
    """Print all labels, oldest first."""
    from service.retraining.label_files import export_labels
    from service.retraining.labels import all_labels

    sys.stdout.buffer.write(export_labels(all_labels(open_store(config)), "csv" if csv else "jsonl"))


@app.command()
def remove(
    since: Annotated[
        datetime,
        typer.Option(
            parser=datetime.fromisoformat, metavar="TIME", help="ISO 8601; UTC unless it has a zone."
        ),
    ],
    config: Config = None,
) -> None:
    """Remove the labels given since a time, and print them in a form that `import` takes back."""
    from service.retraining.label_files import export_labels
    from service.retraining.labels import all_labels, remove_labels
    from service.times import epoch_seconds

    store = open_store(config)
    removed = [label for label in all_labels(store) if label.at >= epoch_seconds(since)]
    sys.stdout.buffer.write(export_labels(removed, "jsonl"))
    sys.stdout.buffer.flush()
    remove_labels(store, [label.text for label in removed])
