"""Changes to kafka-python's fetcher. It has no options for them, so they rest on its private parts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecord


def adjust(fetcher: Any) -> None:
    _hurry_partial_fetches(fetcher)
    fetcher.PartitionRecords = partial(_PlainRecords, fetcher._subscriptions)


def _hurry_partial_fetches(fetcher: Any) -> None:
    """A fetch leaves out the partitions whose records are still being polled. If the rest are idle the broker
    holds it, and no other can be sent meanwhile, so a busy partition crawls. Such a fetch must not wait."""
    choose, usual_wait = fetcher._fetchable_partitions, fetcher.config["fetch_max_wait_ms"]

    def choose_and_set_wait() -> Any:
        chosen = choose()
        is_partial = len(chosen) < len(fetcher._subscriptions.fetchable_partitions())
        fetcher.config["fetch_max_wait_ms"] = 0 if is_partial else usual_wait
        return chosen

    fetcher._fetchable_partitions = choose_and_set_wait


class _MendedRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
    """The library's reader of a partition's fetched batches, without three faults that it has in 3.0.13."""

    def __init__(self, subscriptions: Any, offset: int, partition: Any, *more: Any, **options: Any) -> None:
        super().__init__(offset, partition, *more, **options)
        # A fetch with no batches would leave the position with no epoch, and a later cut would go unseen.
        self.leader_epoch = subscriptions.assignment[partition].position.leader_epoch

    def _unpack_records(self, *arguments: Any) -> Iterator[Any]:
        try:
            yield from super()._unpack_records(*arguments)
        except Exception:
            self.drain()  # or the next poll would ask this spent reader for records, for ever
            raise

    def _contains_abort_marker(self, batch: Any) -> bool:
        # Compaction can leave a marker's batch empty, on which the library raises.
        return bool(batch.records_count and super()._contains_abort_marker(batch))


class _PlainRecords(_MendedRecords):
    """Gives records as the library parses them: copying each into a ConsumerRecord takes as long again.

    The library is shown each batch as one record, so checksums, transactions and epochs stay its work.
    """

    next_fetch_offset: int

    def _unpack_records(self, partition: Any, batches: Any, *deserializers: Any) -> Iterator[Any]:
        for whole in super()._unpack_records(partition, _WholeBatches(batches, self), None, None):
            for record in whole.value[0]:
                self.next_fetch_offset = record.offset + 1
                yield record


class _WholeBatches:
    def __init__(self, batches: Any, reader: _PlainRecords) -> None:
        self._batches = batches
        self._reader = reader

    def next_batch(self) -> Any:
        batch = self._batches.next_batch()
        if batch is None or getattr(batch, "is_control_batch", False):  # old formats have none
            return batch
        return _WholeBatch(batch, self._reader)


class _WholeBatch:
    def __init__(self, batch: Any, reader: _PlainRecords) -> None:
        self._batch = batch
        self._reader = reader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __iter__(self) -> Iterator[Any]:
        offset = self._reader.next_fetch_offset - 1  # which leaves the position where it is
        yield DefaultRecord(self._batch.size_in_bytes, offset, 0, 0, None, [self._batch], [])
