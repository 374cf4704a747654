"""Decides which of a batch's posts are new, when each happened, and what became of every other record."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, starmap
from typing import NamedTuple

import numpy as np

from consumers.formats.posts import Decoded, Posts, Rejected
from consumers.hashing import NO_ID, hash_ids
from consumers.pipeline.id_window import IdWindow
from consumers.sources.source import Chunk
from consumers.store.dead_letters import KEPT_BYTES, MAX_DEAD_LETTERS, DeadLetter
from consumers.store.totals import Outcomes
from models.arrays import Hashes, Integers

# Clocks differ a little; a post further ahead than this has a wrong time.
FUTURE_TOLERANCE_MS = 60_000


class NewIds(NamedTuple):
    window: str
    length_before: int
    hashes: Hashes


@dataclass(frozen=True)
class Admitted:
    posts: Posts  # the new ones
    seconds: Integers  # [posts] event time
    record_times: Integers  # [records] in milliseconds
    new_ids: list[NewIds]
    deleted_ids: list[str]
    dead_letters: list[DeadLetter]
    outcomes: Outcomes


def admit(
    chunks: Sequence[Chunk], decoded: Decoded, window_of: Callable[[str], IdWindow], now: float
) -> Admitted:
    """The windows take the new ids, so they must be thrown away unless this batch is committed."""
    firsts = [0, *accumulate(len(chunk.values) for chunk in chunks)]
    posts = decoded.posts
    hashes = hash_ids(posts.ids)
    new = np.empty(len(posts), np.bool_)
    new_ids = []
    for chunk, rows in zip(
        chunks, starmap(slice, pairwise(np.searchsorted(posts.records, firsts))), strict=True
    ):
        if rows.stop > rows.start:
            window = window_of(chunk.window)
            length_before = window.length
            new[rows] = window.admit(hashes[rows])
            if window.length > length_before:
                new_ids.append(
                    NewIds(chunk.window, length_before, hashes[rows][new[rows] & (hashes[rows] != NO_ID)])
                )
    if not new.all():
        posts = posts.take(np.flatnonzero(new))
    record_times = np.fromiter(chain.from_iterable(chunk.times for chunk in chunks), np.int64, firsts[-1])
    return Admitted(
        posts=posts,
        seconds=event_seconds(posts.times, record_times[posts.records], now),
        record_times=record_times,
        new_ids=new_ids,
        deleted_ids=decoded.deleted_ids,
        dead_letters=[_dead_letter(r, chunks, firsts, now) for r in decoded.rejected[-MAX_DEAD_LETTERS:]],
        outcomes=Outcomes(len(posts), len(new) - len(posts), decoded.skipped, len(decoded.rejected)),
    )


def event_seconds(own_ms: Integers, record_ms: Integers, now: float) -> Integers:
    """A post's own time; if that is missing or in the future its record's; failing that, now."""
    now_ms = int(now * 1000)
    times: Integers = np.full(len(own_ms), now_ms)
    for better in (record_ms, own_ms):
        np.copyto(times, better, where=(better >= 0) & (better <= now_ms + FUTURE_TOLERANCE_MS))
    return times // 1000


def _dead_letter(rejected: Rejected, chunks: Sequence[Chunk], firsts: list[int], now: float) -> DeadLetter:
    place = bisect_right(firsts, rejected.record) - 1
    chunk, row = chunks[place], rejected.record - firsts[place]
    start = (chunk.values[row] or b"")[:KEPT_BYTES].decode(errors="backslashreplace")
    return DeadLetter(f"{chunk.origin} {chunk.offsets[row]}", rejected.reason, start, now)
