"""What the user can say about a file. The CLI imports this at start, so it imports nothing heavy."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from consumers.formats.fields import Fields


class Kind(StrEnum):
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    TEXT = "text"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class FileOptions:
    """None leaves a thing to be found from the file, where that needs no guess."""

    text_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None
    language_column: str | None = None
    author_column: str | None = None
    topic_column: str | None = None
    label_column: str | None = None
    header: str | None = None  # comma-separated names, for a table that has none
    labels: str | None = None  # "0,2,4" or "0=negative,4=positive"
    timezone: str | None = None  # else that of `fields`
    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    kind: Kind | None = None
    fields: Fields | None = None

    @property
    def columns(self) -> dict[str, str]:
        """The columns that the user named, by role."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "time": self.time_column,
            "language": self.language_column,
            "author": self.author_column,
            "topic": self.topic_column,
            "label": self.label_column,
        }
        return {role: name for role, name in named.items() if name}
