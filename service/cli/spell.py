"""`moodwire spell`"""

import sys

BYTES_AT_ONCE = 1 << 16


def spell() -> None:
    """Correct the spelling of each line of standard input.

    Names, brands, handles, hashtags, links and slang are left alone.
    """
    from models.spelling.respell import respell
    from models.spelling.speller import english_speller

    speller = english_speller()
    # As many whole lines as have arrived, so that a file is quick and a pipe is live.
    while piece := sys.stdin.buffer.read1(BYTES_AT_ONCE):  # type: ignore[union-attr]
        piece += b"" if piece.endswith(b"\n") else sys.stdin.buffer.readline()
        # Bytes that are not UTF-8 pass through as they came.
        lines = respell(speller, piece.decode(errors="surrogateescape").split("\n"))
        sys.stdout.buffer.write("\n".join(lines).encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()
