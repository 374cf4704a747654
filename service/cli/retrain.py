"""`retrain`."""

from typing import Annotated

import typer

from service.cli.options import Config


def retrain(
    once: Annotated[
        bool, typer.Option("--once", help="Try now, print the decision as JSON, and end.")
    ] = False,
    config: Config = None,
) -> None:
    """Rebuild the model from the labels, and have the consumers take it up if it passes the gate."""
    from service.logs import start_logging
    from service.retraining import role
    from service.retraining.views import decision_view
    from service.running import running_settings
    from service.settings import load_settings

    settings = running_settings(load_settings(config))
    start_logging(settings.logs)
    if once:
        print(decision_view(role.retrain_once(settings)).model_dump_json())
    else:
        role.retrain(settings)
