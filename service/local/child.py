"""A child process that never outlives its parent."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

WATCHDOG = Path(__file__).with_name("watchdog.sh")


class Child:
    """Starts `command` at once, in a process group of its own.

    The terminal's Ctrl-C doesn't reach that group, so the parent decides in which order its children stop.
    A watchdog in the group ends it when the parent dies, even of SIGKILL.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        output: IO[bytes] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        """Without `output`, the child shares the parent's standard output and error."""
        # The watchdog starts first, so there is no moment at which the child is unwatched.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                command,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=pass_fds,
                process_group=self._watchdog.pid,
            )
        except OSError:
            self._end_group()
            raise
        assert self._watchdog.stdin
        self._watchdog.stdin.write(b"%d\n" % self.pid)

    @property
    def pid(self) -> int:
        return self._process.pid

    def poll(self) -> int | None:
        """The exit status, or None while the child runs."""
        return self._process.poll()

    def wait(self, timeout: float | None = None) -> int:
        return self._process.wait(timeout)

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def stop(self, patience: float = 30) -> int:
        """Sends SIGTERM, and SIGKILL after `patience` seconds. Returns the exit status."""
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        return self.kill()

    def kill(self) -> int:
        """Sends SIGKILL to the child and to all that it started. Returns the exit status."""
        self._end_group()
        return self._process.wait()

    def _end_group(self) -> None:
        # Until the watchdog is reaped, its id can't pass to another group.
        if self._watchdog.returncode is None:
            os.killpg(self._watchdog.pid, signal.SIGKILL)
            self._watchdog.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
