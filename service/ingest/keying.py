"""Records to what Kafka gets: one post a record, keyed by its id, so that repeats meet in one partition."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consumers.files.batch import ENCODER, fault_record
from consumers.formats.decoder import Decoder
from consumers.formats.limits import MAX_RECORD_BYTES, RECORD_TOO_LONG
from consumers.formats.outcomes import Post
from consumers.formats.pages import keyed_records
from consumers.formats.posts import NO_TIME, Decoded
from service.ingest.row_ids import RowIds


class Keyed(NamedTuple):
    keys: list[str]  # a delete has its post's id
    values: list[bytes]
    origins: Sequence[int]  # which of the records given each value came from
    decoded: Decoded  # of the values, before any was given an id


def key_records(
    records: Sequence[bytes], decoded: Decoded, decoder: Decoder, row_ids: RowIds, rows: Sequence[bytes] = ()
) -> Keyed:
    """A record with no id gets its row's as its key, and a post among them as its id too.

    `rows` are the records as a file has them, if they come from one.
    """
    keyed = _split(records, decoded, decoder)
    rows = rows or records
    if len(keyed.values) > len(rows):  # a page is hashed once, with its first post
        rows = [b"" if origin == last else rows[origin] for last, origin in pairwise([-1, *keyed.origins])]
    if all(keyed.keys):
        row_ids.pass_over(rows)
    else:
        keyed.keys[:] = [key or made for key, made in zip(keyed.keys, row_ids.make(rows), strict=True)]
        _write_missing_ids(keyed)
    return keyed


def _split(records: Sequence[bytes], decoded: Decoded, decoder: Decoder) -> Keyed:
    """Keys are empty where there is no id."""
    is_one_post = _holds_one_post(decoded, len(records))
    if is_one_post.all():
        return Keyed(list(decoded.posts.ids), list(records), range(len(records)), decoded)
    ids = dict(zip(decoded.posts.records.tolist(), decoded.posts.ids, strict=True))
    keys, values, origins = [], [], []
    for origin, (record, whole) in enumerate(zip(records, is_one_post.tolist(), strict=True)):
        for key, value in [(ids[origin], record)] if whole else keyed_records(record, decoder):
            keys.append(key)
            values.append(value if len(value) <= MAX_RECORD_BYTES else _stand_in(value))
            origins.append(origin)
    return Keyed(keys, values, origins, decoded if len(values) == len(records) else decoder.decode(values))


def _write_missing_ids(keyed: Keyed) -> None:
    """As plain posts, the one form that has a place for an id whatever the payload and the `[fields]`."""
    keys, values, posts = keyed.keys, keyed.values, keyed.decoded.posts
    is_one_post = _holds_one_post(keyed.decoded, len(values)).tolist()
    numbers = posts.records.tolist(), posts.times.tolist(), posts.flags.tolist()
    rows = zip(posts.ids, posts.texts, posts.langs, posts.authors, posts.topics, *numbers, strict=True)
    for post_id, text, language, author, topics, record, at, flags in rows:
        if is_one_post[record] and not post_id:
            created_at = None if at == NO_TIME else at
            post = Post(text, keys[record], created_at, language or None, author or None, topics, flags)
            values[record] = ENCODER.encode(post)


def _holds_one_post(decoded: Decoded, record_count: int) -> NDArray[np.bool_]:
    is_one_post: NDArray[np.bool_] = np.bincount(decoded.posts.records, minlength=record_count) == 1
    is_one_post[[rejected.record for rejected in decoded.rejected]] = False
    return is_one_post


def _stand_in(record: bytes) -> bytes:
    """Kafka would refuse the record itself. This becomes its dead letter."""
    return fault_record(RECORD_TOO_LONG, record)
