"""What the reader needs of a live service."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from enum import StrEnum
from http import HTTPStatus
from typing import NamedTuple, Protocol

from consumers.sources.source import Gap

MICROSECONDS = 1_000_000


class Frame(NamedTuple):
    record: bytes  # empty for a mere sign of life
    cursor: int  # a time in microseconds since 1970, from which the service can go on; 0 if unknown
    gap: Gap | None = None  # posts were missed before this frame


class Fault(StrEnum):
    NETWORK = "network"
    IDLE = "idle"
    HTTP = "http"
    RATE_LIMIT = "rate_limit"


class Disconnected(Exception):
    def __init__(self, fault: Fault, reason: str, *, retry_after: float = 0, our_fault: bool = False) -> None:
        super().__init__(reason)
        self.fault = fault
        self.retry_after = retry_after
        self.our_fault = our_fault  # the service objects to the request itself


class Feed(Protocol):
    name: str
    replays: bool  # whether a cursor brings back frames that were read before

    def frames(self, cursor: int) -> Generator[Frame]:
        """One connection, from about `cursor` or, at 0, from now. Its first frame is a sign of life.

        Ends only by raising Disconnected.
        """


def refusal(status: int, headers: Mapping[str, str], body: bytes, now: float) -> Disconnected:
    """What an answer other than a stream means."""
    waits = [0.0]
    for header, origin in (("retry-after", 0), ("x-rate-limit-reset", now)):
        with suppress(KeyError, ValueError):
            waits.append(int(headers[header]) - origin)
    said = " ".join(
        "".join(c if c.isprintable() else " " for c in body[:300].decode(errors="replace")).split()
    )
    reason = f"HTTP {status} {said}".strip()
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Disconnected(Fault.RATE_LIMIT, reason, retry_after=max(waits))
    return Disconnected(Fault.HTTP, reason, our_fault=status < 500 and status != HTTPStatus.REQUEST_TIMEOUT)
