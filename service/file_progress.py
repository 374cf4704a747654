"""Shows on stderr how far `up` is through its files."""

import logging
import time
from pathlib import Path

log = logging.getLogger(__name__)

REPORT_SECONDS = 2


class FileProgress:
    """Log lines rather than a bar, because the other roles log to the same terminal meanwhile."""

    def __init__(self) -> None:
        self._reported_at = time.monotonic()

    def __call__(self, path: Path, share: float) -> None:
        if share == 1 or time.monotonic() > self._reported_at + REPORT_SECONDS:
            log.info("Read %.0f%% of %s.", 100 * share, path)
            self._reported_at = time.monotonic()
