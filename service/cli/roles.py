"""`consume` and `serve`."""

from service.cli.options import Config, Port


def consume(config: Config = None) -> None:
    """Read posts from Kafka, score them, and count them by topic in Redis."""
    from service import consuming
    from service.roles import start_logging
    from service.settings import load_settings

    settings = load_settings(config)
    start_logging()
    consuming.consume(settings)


def serve(port: Port = None, config: Config = None) -> None:
    """Serve the dashboard and the API."""
    from service.api.server import ApiServer
    from service.roles import run_roles, start_logging
    from service.settings import load_settings

    server = ApiServer(load_settings(config), port)
    start_logging()
    print(f"Dashboard: {server.url}", flush=True)
    run_roles(server.run)
