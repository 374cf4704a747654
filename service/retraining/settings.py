"""The `[retrain]` settings."""

from pathlib import Path

from pydantic import Field

from consumers.section import Section


class RetrainSettings(Section):
    after_labels: int = Field(default=100, ge=1)
    every_minutes: float = Field(default=60, ge=0)  # 0 for no schedule
    min_labels: int = Field(default=20, ge=10)
    max_general_loss: float = Field(default=0.02, ge=0, le=1)
    max_behaviour_loss: float = Field(default=0.04, ge=0, le=1)
    kafka_topic: str | None = Field(default=None, min_length=1)
    # Not checked here: only the worker's machine needs these files.
    corpora: tuple[Path, ...] = ()
    lexicons: tuple[Path, ...] = ()
    language: str | None = None
