import time

import pytest

from consumers.buckets import DAY, HOUR, QUARTER
from consumers.hashing import hash_ids
from consumers.insights.authors import ENTRY, count_authors, entries_of, estimate
from consumers.store.authors import add_to_sketches, compact_sketches, highest_entries, read_sketches
from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from tests.support.stack import NOON, Stack, empty, post, settings_for


def sketch_of(count, name="user"):
    return entries_of(hash_ids([f"{name}{number}" for number in range(count)])).astype(ENTRY).tobytes()


@pytest.mark.parametrize("count", [0, 1, 10, 300, 5000, 7000, 200_000])
def test_the_estimate_is_within_three_standard_errors(count):
    for name in ("user", "", "did:plc:"):
        assert estimate(sketch_of(count, name)) == pytest.approx(count, rel=0.07, abs=min(count, 1) / 2)


def test_compacting_bounds_a_sketch_and_keeps_its_estimate(redis_url):
    store, sketch = Store(settings_for(redis_url).redis), sketch_of(50_000)
    transaction = Transaction(store)
    keys = add_to_sketches(transaction, DAY, [("all", 0, sketch)])
    transaction.commit()
    compact_sketches(store, keys)
    compact = read_sketches(store, "all", [(DAY, 0)])
    assert (len(compact), estimate(compact)) == (4096, estimate(sketch))


@pytest.mark.parametrize("meanwhile", ["appended", "compacted and appended", "deleted"])
def test_compacting_undoes_nothing_that_another_consumer_does_meanwhile(redis_url, monkeypatch, meanwhile):
    settings = settings_for(redis_url).redis
    store, other = Store(settings), Store(settings)
    first, later = sketch_of(50_000), sketch_of(50_000, "later")

    def append(sketch):
        transaction = Transaction(other)
        keys = add_to_sketches(transaction, DAY, [("all", 0, sketch)])
        transaction.commit()
        return keys

    def interrupted(name, *arguments):
        if name == "replace_starts" and meanwhile == "deleted":
            empty(other)
        elif name == "replace_starts":
            compact_sketches(other, keys if "compacted" in meanwhile else [])
            append(later)
        return other.run_script(name, *arguments)

    keys = append(first)
    monkeypatch.setattr(store, "run_script", interrupted)
    compact_sketches(store, keys)
    expected = b"" if meanwhile == "deleted" else highest_entries(first).tobytes() + later
    assert read_sketches(store, "all", [(DAY, 0)]) == expected


def test_an_author_counts_once_over_buckets_and_batches(redis_url):
    stack = Stack(settings_for(redis_url, {"bots": "spam"}, consumer={"batch_records": 100}))
    stack.feed([post("hello", at=NOON + 10 * n, author=f"user{n % 400}") for n in range(1200)])
    stack.feed([post("spam", at=NOON + 10 * n, author=f"bot{n % 3}") for n in range(1000)])
    assert count_authors(stack.store, "all", NOON, NOON + DAY).authors == pytest.approx(403, rel=0.05)
    assert count_authors(stack.store, "bots", 0, int(time.time())).authors == 3
    assert count_authors(stack.store, "all", NOON + 1, NOON + 2) == (
        NOON,
        NOON + QUARTER,
        pytest.approx(93, abs=4),
    )


def test_old_ranges_widen_to_days_and_older_ones_have_no_answer(redis_url):
    stack = Stack(settings_for(redis_url))
    stack.feed([post("a", at=NOON - days * DAY, author=f"user{days}") for days in (0, 10, 200)])
    then = NOON - 10 * DAY
    assert count_authors(stack.store, "all", then, then + HOUR) == (then - DAY // 2, then + DAY // 2, 1)
    assert count_authors(stack.store, "all", NOON - 201 * DAY, NOON).authors is None
