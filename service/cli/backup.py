"""`backup` and `restore`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from service.cli.options import Config, open_store

NAMES_SHOWN = 10


def backup(
    file: Annotated[str, typer.Argument(help="The file to write, or - for standard output.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    config: Config = None,
) -> None:
    """Save what Kafka can't replay: labels, models, topics, campaigns, silences and past alerts."""
    from service.backup.file import dump_backup, save_backup, take_backup

    if file == "-" and sys.stdout.isatty():
        raise typer.BadParameter("a backup is binary: redirect standard output, or name a file")
    taken = take_backup(open_store(config))
    if file == "-":
        sys.stdout.buffer.write(dump_backup(taken))
        sys.stdout.buffer.flush()
    else:
        save_backup(taken, Path(file), overwrite)
    print(json.dumps(taken.counts()), file=sys.stderr if file == "-" else sys.stdout)


def restore(
    file: Annotated[str, typer.Argument(help="A file from `backup`, or - for standard input.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Where Redis has another version, take the backup's.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only verify the file and count what it holds. Needs no Redis.")
    ] = False,
    config: Config = None,
) -> None:
    """Add a backup to Redis. Nothing is deleted, and the roles may be running."""
    from service.backup import restore as restoring
    from service.backup.file import read_backup

    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        saved = read_backup(stream, "Standard input" if file == "-" else file)
    if check:
        print(json.dumps(saved.counts()))
        return
    report = restoring.restore(open_store(config), saved.snapshot, overwrite)
    counts = {
        part: {how: len(names) for how, names in vars(merged).items()} for part, merged in report.items()
    }
    print(json.dumps(counts))
    for part, merged in report.items():
        if merged.kept:
            names = "" if part == "labels" else f" ({', '.join(merged.kept[:NAMES_SHOWN])})"
            print(
                f"{part}: left out {len(merged.kept):,}{names}, because Redis has another version. "
                "--overwrite takes the backup's.",
                file=sys.stderr,
            )
