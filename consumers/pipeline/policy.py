"""The settings that the pipeline follows."""

from dataclasses import dataclass

from consumers.buckets import Retention
from consumers.formats.fields import Fields
from consumers.insights.settings import ExampleSettings


@dataclass(frozen=True)
class Policy:
    fields: Fields
    retention: Retention
    examples: ExampleSettings
    id_window: int
    batch_records: int
