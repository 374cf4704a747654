"""A batch of posts after normalising: what the classifiers read."""

from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Indices

# Every vocabulary begins with these.
PLACEHOLDERS = ("<unknown>", "<name>", "<user>", "<link>", "<ticker>", "<number>")
UNKNOWN, MUTED, SOME_USER, SOME_LINK, SOME_TICKER, SOME_NUMBER = range(len(PLACEHOLDERS))

# A term's marks.
NEGATED = 1
CONCEDED = 2  # before a "but" in its sentence
NEW_CLAUSE = 4  # the layout, rather than a word, starts a clause here
IN_HASHTAG = 8
UNRECOGNISED = 16  # not in the vocabulary as written, whatever its id is now
REWRITTEN = 32


class Terms(NamedTuple):
    """Post `p` has terms `first_term[p]` up to `first_term[p + 1]`."""

    first_term: Indices  # [posts + 1]
    ids: Indices  # [terms] positions in the vocabulary
    marks: Bytes  # [terms]
    sources: Indices  # [terms] the token that each came from

    def filled(self) -> Terms:
        """Without the room left over."""
        count = self.first_term[-1]
        return Terms(self.first_term, self.ids[:count], self.marks[:count], self.sources[:count])


def empty_terms(posts: int, room: int) -> Terms:
    return Terms(
        np.zeros(posts + 1, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.uint8),
        np.empty(room, np.int32),
    )
