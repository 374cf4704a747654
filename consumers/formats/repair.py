"""Two departures from JSON that real exports have, and that msgspec refuses."""

import re

# Each pattern also matches what must be stepped over, and keeps that in its first group.
HALF_PAIR = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
NOT_A_NUMBER = re.compile(rb'("(?:[^"\\]++|\\.?)*+"?)|NaN|-?Infinity', re.DOTALL)


def repair_json(record: bytes) -> bytes:
    """Drops half of a surrogate pair, as text cut mid-emoji has, and makes Python's `NaN` null."""
    record = HALF_PAIR.sub(lambda found: found[1] or b"", record)
    if b"NaN" in record or b"Infinity" in record:
        record = NOT_A_NUMBER.sub(lambda found: found[1] or b"null", record)
    return record
