"""The list of commands, and how their errors reach the terminal."""

import gc
import logging
import os
import sys

import typer

from models.errors import MoodwireError
from service.cli import (
    alert,
    backtest,
    backup,
    dead_letters,
    doctor,
    evaluate,
    ingest,
    labels,
    models,
    report,
    retrain,
    roles,
    score,
    spell,
    topics,
    train,
    up,
)

app = typer.Typer(
    help="Moodwire: a streaming sentiment monitor with exact counts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(up.up)
app.command()(roles.consume)
app.command()(roles.serve)
app.command()(retrain.retrain)
app.command()(ingest.ingest)
app.command()(score.score)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(report.report)
app.add_typer(alert.alert_app, name="alert")
app.command()(spell.spell)
app.command()(backtest.backtest)
app.command()(dead_letters.dead_letters)
app.command()(doctor.doctor)
app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(topics.app, name="topics")
app.add_typer(models.app, name="models")
app.add_typer(labels.app, name="labels")


@app.callback()
def one_thread_for_numerics() -> None:
    # Scale comes from processes. BLAS's idle threads would only spin and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    # Commands that keep no log still say why their first run is slow.
    logging.getLogger("models").setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)
    gc.set_threshold(50_000)  # neither imports nor rows leave many cycles to collect
    try:
        app(prog_name="moodwire")
    except (MoodwireError, OSError) as error:
        sys.exit(f"moodwire: {error}")
    finally:
        gc.freeze()  # spares the exit a walk over all that was imported
