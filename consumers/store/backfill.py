"""The one backfill job that may be under way, and where the live consumers stood when it began."""

import msgspec

from consumers.store.connection import Store
from consumers.store.counts import drop_topic_data
from consumers.store.positions import POSITIONS, read_positions
from consumers.store.seen_ids import drop_windows
from consumers.store.transaction import Transaction

JOB = "backfill"
UNTIL = "backfill_until"
# A job's partitions and id windows are kept beside the live ones, under names that begin so.
NAME_START = "backfill-"


class Job(msgspec.Struct, frozen=True):
    id: str
    topics: dict[str, float]  # each with its `changed_at`
    keep_before: int  # counts before this day stay as they are

    @property
    def prefix(self) -> str:
        return f"{NAME_START}{self.id}:"


class Progress(msgspec.Struct):
    job: Job
    records_read: int
    records_left: int | None
    updated_at: float | None


def begin_job(store: Store, job: Job) -> None:
    """At one instant drops the topics' counts and notes the live positions, so each record is counted by
    either the job or a live consumer."""
    while True:
        transaction = Transaction(store)
        drop_topic_data(store, transaction, job.topics, job.keep_before)
        _clear(store, transaction)
        transaction.copy(POSITIONS, UNTIL)
        transaction.write("HSET", JOB, "id", job.id, "job", msgspec.json.encode(job))
        if transaction.commit():
            return


def note_progress(transaction: Transaction, job: Job, records: int, left: int | None, now: float) -> None:
    """Refused once the job has ended or been replaced."""
    transaction.expect(JOB, "id", job.id)
    transaction.write("HINCRBY", JOB, "read", records)
    transaction.write("HSET", JOB, "left", "" if left is None else left, "at", f"{now:.3f}")


def end_job(store: Store, job: Job) -> None:
    transaction = Transaction(store)
    transaction.expect(JOB, "id", job.id)
    _clear(store, transaction)
    transaction.commit()


def read_progress(store: Store) -> Progress | None:
    with store.redis() as client:
        job, read, left, at = client.hmget(store.key(JOB), ["job", "read", "left", "at"])
    if not job:
        return None
    return Progress(
        msgspec.json.decode(job, type=Job), int(read or 0), int(left) if left else None, at and float(at)
    )


def read_until(store: Store) -> dict[str, str]:
    return read_positions(store, UNTIL)


def _clear(store: Store, transaction: Transaction) -> None:
    transaction.write("UNLINK", JOB)
    transaction.write("UNLINK", UNTIL)
    transaction.write_many(
        "HDEL", POSITIONS, [name for name in read_positions(store) if name.startswith(NAME_START)]
    )
    drop_windows(store, transaction, NAME_START)
