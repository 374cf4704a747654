"""`consume` and `serve`."""

from functools import partial
from typing import Annotated

import typer

from service.cli.options import Config, Port


def consume(
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Processes; up to one a core and partition.")
    ] = 1,
    config: Config = None,
) -> None:
    """Read posts from Kafka, score them, and count them by topic in Redis."""
    from service.logs import start_logging
    from service.roles import run_roles
    from service.settings import load_settings
    from service.workers import run_workers

    settings = load_settings(config)
    start_logging(settings.logs)
    if workers > 1:
        run_roles(partial(run_workers, workers, config))
    else:
        from service import consuming

        consuming.consume(settings)


def serve(port: Port = None, config: Config = None) -> None:
    """Serve the dashboard and the API."""
    from service.access import access_check
    from service.api.server import ApiServer
    from service.logs import start_logging
    from service.roles import run_roles
    from service.settings import load_settings

    settings = load_settings(config)
    server = ApiServer(settings, port)
    start_logging(settings.logs)
    print(f"Dashboard: {server.url}", flush=True)
    run_roles(access_check(settings, "serve"), server.run)
