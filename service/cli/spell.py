"""`moodwire spell`"""

import sys


def spell() -> None:
    """Correct the spelling of each line of standard input.

    Names, brands, handles, hashtags, links and slang are left alone.
    """
    from models.spelling.respell import respell
    from models.spelling.speller import english_speller

    speller = english_speller()
    for line in sys.stdin.buffer:
        # Bytes that are not UTF-8 pass through as they came.
        (corrected,) = respell(speller, [line.decode(errors="surrogateescape")])
        sys.stdout.buffer.write(corrected.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()
