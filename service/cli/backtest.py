"""`moodwire backtest`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import DateOrder, FileOptions
from models.errors import MoodwireError
from service.cli.options import Config


def backtest(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CSV]",
            help="timestamp,value or timestamp,negative,neutral,positive; - for standard input.",
        ),
    ] = None,
    topic: Annotated[
        str | None, typer.Option(help="Use this topic's stored history; with a CSV, only its alert settings.")
    ] = None,
    sensitivity: Annotated[
        float | None, typer.Option(min=0.25, max=4, help="Instead of that in the settings.")
    ] = None,
    timezone: Annotated[str | None, typer.Option(help="For times that name no zone; by default UTC.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="For dates such as 01/02/2027.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If the file is not UTF-8.")] = None,
    config: Config = None,
) -> None:
    """Run the alert rules over past counts, and print a JSON line for each alert."""
    from service.alerting.backtest import backtest_file, backtest_topic
    from service.running import running_store
    from service.settings import load_settings

    settings = load_settings(config)
    alerts = settings.alerts.with_sensitivity(sensitivity) if sensitivity else settings.alerts
    if file:
        options = FileOptions(timezone=timezone, date_order=date_order, encoding=encoding)
        fired = backtest_file(file, options, topic or "all", alerts)
    elif topic:
        fired = backtest_topic(running_store(settings), topic, alerts)
    else:
        raise MoodwireError("Give a CSV of counts, or --topic NAME for a topic's stored history.")
    for incident in fired:
        print(json.dumps(incident))
    print(f"{len(fired)} alert{'' if len(fired) == 1 else 's'} would have fired.", file=sys.stderr)
