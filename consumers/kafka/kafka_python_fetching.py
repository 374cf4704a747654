"""Changes to kafka-python's fetcher. It has no options for them, so they rest on its private parts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from kafka.consumer.fetcher import Fetcher
from kafka.errors import CorruptRecordError
from kafka.record.default_records import DefaultRecord


def adjust(fetcher: Any) -> None:
    _hurry_partial_fetches(fetcher)
    fetcher.PartitionRecords = partial(_MendedRecords, fetcher._subscriptions)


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


class _PlainRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
    """Gives records as the library parses them: copying each into a ConsumerRecord takes as long again.

    The library is shown each batch as one record, so checksums, transactions and epochs stay its work.
    """

    next_fetch_offset: int

    def _unpack_records(self, partition: Any, batches: Any, *deserializers: Any) -> Iterator[Any]:
        for whole in super()._unpack_records(partition, _WholeBatches(batches, self), None, None):
            batch = whole.value[0]
            try:
                yield from self._records_of(batch)
            except CorruptRecordError as error:
                if not isinstance(error.__context__, UnicodeDecodeError):
                    raise
                # Only a header's name that isn't UTF-8. Reading goes on from the same record.
                batch._buffer = _AnyText(batch._buffer)
                yield from self._records_of(batch)

    def _records_of(self, batch: Any) -> Iterator[Any]:
        for record in batch:
            self.next_fetch_offset = record.offset + 1
            yield record


class _MendedRecords(_PlainRecords):
    """Without three faults that the library's reader of fetched batches has in 3.0.13."""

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


class _AnyText(bytearray):
    """Bytes whose slices decode whatever they hold."""

    def __getitem__(self, place: Any) -> Any:
        item = super().__getitem__(place)
        return _AnyText(item) if isinstance(place, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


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
