"""Where a partition should be read from, given what Redis has stored and what Kafka still has."""

from typing import NamedTuple

from consumers.kafka.client import NO_EPOCH
from consumers.sources.source import Gap


class Position(NamedTuple):
    offset: int
    topic_id: str
    leader_epoch: int = (
        NO_EPOCH  # of the record before the offset; by this Kafka can tell where a log was cut
    )

    def __str__(self) -> str:
        return f"{self.offset}@{self.topic_id}@{self.leader_epoch}"

    @classmethod
    def parse(cls, stored: str) -> Position:
        offset, _, rest = stored.partition("@")
        topic_id, _, epoch = rest.partition("@")
        return cls(int(offset), topic_id, int(epoch or NO_EPOCH))


class Log(NamedTuple):
    """What Kafka says of a partition."""

    topic_id: str
    first: int
    end: int
    refused: bool = False  # it would not fetch from our position
    cut: int | None = None  # and says that the log was truncated here


def resume_at(stored: Position, log: Log, heard_end: Position | None) -> tuple[Position, Gap | None]:
    """`heard_end` is where the log ended when this consumer last fetched from it."""
    topic_id = log.topic_id or stored.topic_id
    if stored.topic_id and stored.topic_id != topic_id:
        unread = (
            heard_end.offset - stored.offset if heard_end and heard_end.topic_id == stored.topic_id else 0
        )
        reason = "the topic was deleted and made again; what was unread in the old one is lost"
        if unread > 0:
            return Position(log.first, topic_id), Gap(f"{reason}, as far as it was known", unread + log.first)
        return Position(log.first, topic_id), Gap(reason, None)
    if stored.offset < log.first:
        reason = "Kafka's retention removed records before they were read"
        return Position(log.first, topic_id), Gap(reason, log.first - stored.offset)
    cut = log.cut
    # A fetch with the epoch finds any cut. Failing that, going back from the end could count twice.
    if cut is None and (log.refused or stored.leader_epoch == NO_EPOCH):
        cut = log.end
    if cut is not None and stored.offset > cut:
        reason = "the log was truncated; records that were counted are gone from it"
        return Position(cut, topic_id), Gap(reason, stored.offset - cut)
    if log.refused and log.cut is None and stored.leader_epoch != NO_EPOCH:
        return Position(stored.offset, topic_id), Gap(
            "the log was truncated, and Kafka can't say where", None
        )
    return stored._replace(topic_id=topic_id), None
