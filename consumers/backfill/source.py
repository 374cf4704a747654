"""What a backfill reads."""

from dataclasses import replace

import numpy as np

from consumers.backfill.replay import Replay
from consumers.sources.source import Poll
from consumers.store.backfill import Job, read_until
from consumers.store.connection import Store
from consumers.store.positions import read_positions


class JobSource:
    """The replayed source, with its partitions and windows under the job's names."""

    def __init__(self, store: Store, job: Job, replay: Replay) -> None:
        self._store = store
        self._prefix = job.prefix
        self._replay = replay
        self._until = read_until(store)
        self._source = replay.open(self._own_positions, self._until)
        self.counted_live = np.empty(0, np.bool_)  # [records] of the last poll

    def poll(self, limit: int) -> Poll:
        poll = self._source.poll(limit)
        masks = [np.arange(len(c.values)) < self._replay.counted_live(c, self._until) for c in poll.chunks]
        self.counted_live = np.concatenate([self.counted_live[:0], *masks])
        own = [
            replace(c, partition=self._prefix + c.partition, window=self._prefix + c.window)
            for c in poll.chunks
        ]
        return poll._replace(chunks=own, behind=False)  # `counted_live` must last until the commit

    def committed(self) -> None:
        self._source.committed()

    def rewind(self) -> None:
        self._source.rewind()

    def close(self) -> None:
        self._source.close()

    def _own_positions(self) -> dict[str, str]:
        stored = read_positions(self._store).items()
        return {name.removeprefix(self._prefix): at for name, at in stored if name.startswith(self._prefix)}
