"""`moodwire score`."""

import gc
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import FOR_LABELS, with_file_options
from service.cli.options import ClassifierOption, Config, ModelPath


class Output(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


@with_file_options(without=FOR_LABELS)
def score(
    file: Annotated[Path, typer.Argument(help="A file of posts; - is standard input.")] = Path("-"),
    model: ModelPath = None,
    classifier: ClassifierOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the words behind each label.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write to this file, as CSV if it is named *.csv.")] = None,
    output: Annotated[Output | None, typer.Option("--format", help="By default jsonl.")] = None,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="Write CSV with semicolons and decimal commas.")
    ] = False,
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Label each post of a file, in order. Needs no servers."""
    from models.model_file import load_model
    from service.scoring.run import Request, score_file, warn
    from service.settings import load_settings

    settings = load_settings(config)
    suffix = out.suffix.lower() if out else ""
    if suffix in (".xlsx", ".xls"):
        raise typer.BadParameter("write a .csv file, which a spreadsheet opens", param_hint="--out")
    as_csv = output is Output.CSV if output else semicolons or suffix == ".csv"
    options = replace(file_options, fields=settings.fields)
    request = Request(file, options, classifier, explain, out, as_csv, semicolons)
    loaded = load_model(model or settings.model.path)
    gc.freeze()  # spares later collections a walk over all that was imported
    # The scoring thread needs the GIL for a moment between kernels; by default it would wait 5 ms each time.
    sys.setswitchinterval(0.0001)
    if bad_rows := score_file(request, loaded):
        rows = "row" if bad_rows == 1 else "rows"
        warn(f"{bad_rows:,} {rows} could not be read; the rest were scored")
        raise typer.Exit(1)
