"""The settings that the pipeline follows."""

from dataclasses import dataclass

from consumers.buckets import Retention
from consumers.formats.fields import Fields


@dataclass(frozen=True)
class Policy:
    fields: Fields
    retention: Retention
    id_window: int
    batch_records: int
