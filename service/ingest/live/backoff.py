"""How long to wait before reconnecting. These are X's rules; Jetstream states none, and gets the same."""

from service.ingest.live.feed import Disconnected, Fault

# A connection that ends sooner counts as a failed attempt, so that accept-and-drop can't become a busy loop.
ESTABLISHED_SECONDS = 30
LONGEST_RETRY_AFTER = 3600


def wait_seconds(drop: Disconnected, failures: int) -> float:
    """`failures` counts such faults in a row, this one included; 0 if an established connection dropped."""
    doubling: int = 2 ** min(max(failures - 1, 0), 10)
    match drop.fault:
        case Fault.RATE_LIMIT:
            return max(min(60 * doubling, 960), min(drop.retry_after, LONGEST_RETRY_AFTER))
        case Fault.HTTP:
            return min(5 * doubling, 320)
        case _:
            return min(0.25 * failures, 16)
