import random
from collections import deque

import numpy as np
import pytest

from consumers.hashing import hash_ids
from consumers.pipeline.id_window import IdWindow
from consumers.store import seen_ids
from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from tests.support.stack import settings_for


@pytest.mark.parametrize("size", [1, 2, 7, 255, 256, 5000])
def test_window_agrees_with_a_plain_queue_across_batches_and_restarts(size, redis_url, monkeypatch):
    monkeypatch.setattr(seen_ids, "SEGMENT_IDS", 64)
    store, chance, queue = Store(settings_for(redis_url).redis), random.Random(size), deque(maxlen=size)
    for batch in range(40):
        if batch % 9 == 0:
            window = IdWindow(size, *seen_ids.read_seen(store, "w", size))
        ids = [str(chance.randrange(3 * size)) for _ in range(chance.randrange(1, 400))]
        expected = []
        for post_id in ids:
            expected.append(post_id not in queue)
            if expected[-1]:
                queue.append(post_id)
        length, hashes = window.length, hash_ids(ids)
        assert window.admit(hashes).tolist() == expected
        transaction = Transaction(store)
        seen_ids.append_seen(transaction, "w", length, hashes[expected], size)
        assert transaction.commit()
    with store.redis() as client:
        assert len(client.keys(store.key("seen:*"))) <= size // 64 + 2


def test_hashes_that_differ_only_in_bits_that_the_table_lacks_are_told_apart():
    window, alike = IdWindow(100, 0, np.empty(0, np.uint64)), np.arange(300, dtype=np.uint64) << 20 | 1
    assert window.admit(alike).all()
    assert window.admit(alike[::-1].copy()).tolist() == [False] * 100 + [True] * 200


def test_posts_without_an_id_are_never_repeats():
    window = IdWindow(10, 0, np.empty(0, np.uint64))
    assert window.admit(hash_ids(["", "a", "", "a"])).tolist() == [True, True, True, False]


def test_similar_ids_have_different_hashes():
    ids = [str(1_700_000_000_000_000_000 + number) for number in range(200_000)] + ["1", "01", "1\0", "\0"]
    assert len(set(hash_ids(ids).tolist())) == len(ids)


def test_the_stored_hash_function_is_unchanged():
    assert hash_ids(["1", "é😡"]).tolist() == [2631314949735043573, 9875533475414497011]
