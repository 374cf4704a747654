"""Times inside a service's payload or a page of posts, which keeps its shape when a file is read."""

import re
from datetime import datetime

from consumers.files.rows import Reading, read_times
from consumers.formats.times import parse_time

# Quotes inside a JSON string are escaped, so a post's text never matches.
CREATED_AT = re.compile(rb'("created_at"\s*:\s*")((?:[^"\\]|\\/){1,100})"')


def with_exact_times(record: bytes, line: int, reading: Reading) -> bytes:
    """A time that rests on --timezone or --date-order is written out, since consumers know neither."""

    def exact(found: re.Match[bytes]) -> bytes:
        written = found[2].decode(errors="replace").replace("\\/", "/")
        plain = parse_time(written)
        if isinstance(plain, float) or (plain and plain.tzinfo):
            return found[0]
        (time,), _ = read_times({"time": [written]}, [line], reading)
        return b'%b%b"' % (found[1], time.isoformat().encode()) if isinstance(time, datetime) else found[0]

    return CREATED_AT.sub(exact, record) if reading.for_counting else record
