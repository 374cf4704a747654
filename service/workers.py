"""Several consumer processes under one command."""

import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import Event

from models.errors import MoodwireError
from service.local.child import Child

CHECK_SECONDS = 0.2


def run_workers(count: int, config: Path | None, stop: Event) -> None:
    """If one ends, all do, so that whatever supervises this process sees the failure."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "service",
        "consume",
        *(("--config", str(config)) if config else ()),
    ]
    with ExitStack() as stack:
        workers = [stack.enter_context(Child(command)) for _ in range(count)]
        while not stop.wait(CHECK_SECONDS) and all(worker.poll() is None for worker in workers):
            pass
        failed = [status for worker in workers if (status := worker.poll()) is not None]
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
    if failed:
        raise MoodwireError(f"A worker ended with status {failed[0]}, so the others were stopped.")
