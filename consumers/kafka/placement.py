"""Where a partition should be read from, given what Redis has stored and what Kafka still has."""

from typing import NamedTuple

from consumers.sources.source import Gap


class Position(NamedTuple):
    offset: int
    topic_id: str

    def __str__(self) -> str:
        return f"{self.offset}@{self.topic_id}"

    @classmethod
    def parse(cls, stored: str) -> "Position":
        offset, _, topic_id = stored.partition("@")
        return cls(int(offset), topic_id)


def resume_at(
    stored: Position, topic_id: str, first: int, end: int, cut: int | None
) -> tuple[int, Gap | None]:
    """The log holds `first` up to `end`; `cut` is where Kafka says it was truncated."""
    if stored.topic_id and topic_id and stored.topic_id != topic_id:
        return first, Gap(
            "the topic was deleted and made again; what was unread in the old one is lost", None
        )
    if stored.offset < first:
        return first, Gap("Kafka's retention removed records before they were read", first - stored.offset)
    # With no known cut, going back from the end could count a record twice.
    cut = end if cut is None else cut
    if stored.offset > cut:
        return cut, Gap(
            "the log was truncated; records that were counted are gone from it", stored.offset - cut
        )
    return stored.offset, None
