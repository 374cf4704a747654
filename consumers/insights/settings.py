"""The `[examples]` settings."""

import math

from pydantic import Field

from consumers.buckets import DAY
from consumers.section import Section


class ExampleSettings(Section):
    enabled: bool = True
    days: float = Field(default=30, gt=0)
    max_posts: int = Field(default=100_000, ge=1)

    @property
    def seconds(self) -> int:
        return math.ceil(self.days * DAY)
