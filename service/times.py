"""Times as people and the API write them."""

from datetime import UTC, datetime, tzinfo


def moment(seconds: float, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(seconds, zone)


def epoch_seconds(time: datetime, zone: tzinfo = UTC) -> float:
    """A time with no zone of its own is in `zone`."""
    return time.replace(tzinfo=time.tzinfo or zone).timestamp()
