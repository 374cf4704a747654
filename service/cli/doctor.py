"""`doctor`."""

from typing import Annotated, Literal

import typer

from service.cli.options import Config


def doctor(
    role: Annotated[
        Literal["consume", "serve", "alert", "retrain"] | None,
        typer.Option(help="Check only what this role needs."),
    ] = None,
    timeout: Annotated[float, typer.Option(min=1, max=3600, help="Seconds to wait for the servers.")] = 15,
    config: Config = None,
) -> None:
    """Check the settings, Kafka, Redis, the model and a sample of records, and say what to fix."""
    from service.doctor.examination import examine
    from service.logs import LogSettings, start_logging

    start_logging(LogSettings(format="text"))
    levels = set()
    for finding in examine(config, role, timeout):
        print(finding, flush=True)
        levels.add(finding.level)
    raise typer.Exit(1 if "fault" in levels else 0)
