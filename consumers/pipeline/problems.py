"""Notices a stream that is nearly all dead letters, which means a wrong setting rather than bad luck."""

from consumers.pipeline.admission import Admitted

JUDGED_RECORDS = 20
DEAD_SHARE = 0.9


class DeadLetterWatch:
    def __init__(self) -> None:
        self.problem: str | None = None
        self._dead = self._read = 0

    def observe(self, admitted: Admitted) -> None:
        outcomes = admitted.outcomes
        self._dead += outcomes.dead_letters
        self._read += outcomes.records - outcomes.skipped
        if self._read < JUDGED_RECORDS:
            return
        if self._dead < DEAD_SHARE * self._read:
            self.problem = None
        elif admitted.dead_letters and not self.problem:
            last = admitted.dead_letters[-1]
            self.problem = (
                f"Nearly all records are dead letters ({self._dead:,} of {self._read:,}), so a setting "
                f"is probably wrong: check kafka.topics and [fields]. "
                f"At {last.position}: {last.reason}"
            )
        self._dead = self._read = 0
