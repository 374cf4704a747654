"""`dead-letters`."""

import sys
from typing import Annotated

import typer

from service.cli.options import Config, open_store


def dead_letters(
    limit: Annotated[int, typer.Option(min=1, help="How many to list. Redis keeps the newest 1,000.")] = 1000,
    config: Config = None,
) -> None:
    """List the newest records that could not be read, with position, reason and the record's start."""
    import msgspec

    from consumers.store.dead_letters import read_dead_letters

    letters = read_dead_letters(open_store(config), limit)
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(letters))
