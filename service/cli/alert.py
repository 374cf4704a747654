"""`moodwire alert`, and its commands for tests, history and silences."""

import json
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from models.errors import MoodwireError
from service.cli.options import Config

if TYPE_CHECKING:
    from consumers.store.connection import Store
    from service.alerting.silences import Silence
    from service.settings import Settings

alert_app = typer.Typer(rich_markup_mode=None)

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
DURATION_PART = r"(\d{1,9}(?:\.\d+)?)([smhdw])"


@alert_app.callback(invoke_without_command=True)
def alert(context: typer.Context, config: Config = None) -> None:
    """Watch every topic and page when it changes."""
    context.obj = config
    if context.invoked_subcommand is None:
        from service.alerting.role import alert
        from service.logs import start_logging

        settings = _settings(context, config)
        start_logging(settings.logs)
        alert(settings)


@alert_app.command()
def test(
    context: typer.Context,
    channel: Annotated[str | None, typer.Argument(help="By default every channel.")] = None,
    config: Config = None,
) -> None:
    """Send a test notification."""
    from service.alerting.delivery.trial import send_test

    problems = send_test(_settings(context, config), channel)
    for name, problem in problems.items():
        print(f"{name}: {problem or 'delivered'}")
    if any(problems.values()):
        raise typer.Exit(1)


@alert_app.command()
def history(
    context: typer.Context,
    topic: Annotated[str | None, typer.Argument(help="By default every topic.")] = None,
    config: Config = None,
) -> None:
    """Print open and past incidents as JSON lines, newest first."""
    from service.alerting.incident_log import read_history

    for incident in read_history(_store(context, config), topic):
        print(json.dumps(incident.described()))


@alert_app.command()
def silence(
    context: typer.Context,
    topic: Annotated[str, typer.Argument(help="A topic, or '*' for every topic.")],
    duration: Annotated[str, typer.Option("--for", help="Such as 45m, 2h or 1d12h.")] = "1h",
    kind: Annotated[str | None, typer.Option(help="Only this kind of alert, such as volume.")] = None,
    reason: Annotated[str, typer.Option(help="A note for whoever finds the silence.")] = "",
    config: Config = None,
) -> None:
    """Hold back a topic's pages for a while."""
    from service.alerting.settings import Kind
    from service.alerting.silences import add_silence

    kinds = {None: None} | {name: name for name in get_args(Kind)}
    if kind not in kinds:
        raise MoodwireError(f"--kind: there is no kind {kind!r}. There are {', '.join(get_args(Kind))}.")
    if not re.fullmatch(f"({DURATION_PART})+", duration):
        raise MoodwireError(f"--for: {duration!r} is no duration. Write it as 45m, 2h or 1d12h.")
    seconds = sum(float(number) * SECONDS[unit] for number, unit in re.findall(DURATION_PART, duration))
    _print(add_silence(_store(context, config), topic, seconds, time.time(), kinds[kind], reason))


@alert_app.command()
def silences(context: typer.Context, config: Config = None) -> None:
    """List the silences in force."""
    from service.alerting.silences import current_silences

    for found in current_silences(_store(context, config), time.time()):
        _print(found)


@alert_app.command()
def unsilence(context: typer.Context, id: str, config: Config = None) -> None:
    """End a silence."""
    from service.alerting.silences import remove_silence

    if not remove_silence(_store(context, config), id):
        raise MoodwireError(f"There is no silence {id!r}. See `moodwire alert silences`.")


def _print(silence: Silence) -> None:
    until = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(silence.ends_at))
    print(silence.id, silence.topic, silence.kind or "every kind", f"until {until}", silence.reason, sep="  ")


def _settings(context: typer.Context, config: Path | None) -> Settings:
    from service.settings import load_settings

    return load_settings(config or context.obj)


def _store(context: typer.Context, config: Path | None) -> Store:
    from service.running import running_store

    return running_store(_settings(context, config))
