"""The `[fields]` settings: where a post's parts are in JSON of the user's own shape."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import StringConstraints, field_validator

from consumers.section import Section

DottedPath = Annotated[str, StringConstraints(min_length=1)]


class Fields(Section):
    """Dotted paths such as `message.body` or `items.0.text`. The defaults describe the plain post."""

    text: DottedPath = "text"
    id: DottedPath = "id"
    time: DottedPath = "created_at"
    language: DottedPath = "lang"
    author: DottedPath = "author"
    timezone: str = "UTC"  # of times that name no zone

    @field_validator("timezone")
    @classmethod
    def known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except KeyError, ValueError, OSError:
            raise ValueError("not a time zone; use a name such as UTC or Europe/Paris") from None
        return name

    @property
    def own_paths(self) -> dict[str, str]:
        """The paths that differ from the plain post's, by role."""
        return self.model_dump(exclude_defaults=True, exclude={"timezone"})
