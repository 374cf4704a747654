"""What the local servers have in common: a folder that one process owns, a log, and a life cycle."""

import fcntl
import os
import socket
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Self

from models.errors import MoodwireError
from service.local.child import Child

LOOPBACK = "127.0.0.1"
START_SECONDS = 600  # loading a large folder takes long, and a server that fails exits


def free_port() -> int:
    """A closed connection lingers on it, so that for a minute the system gives it to nobody else."""
    with socket.create_server((LOOPBACK, 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])


class LocalServer(ABC):
    """After `stop` or `kill`, `start` brings the server back on the same port with the same data."""

    NAME: ClassVar[str]
    READY: ClassVar[str]  # what the log says once the server answers, however its port is secured

    def __init__(self, folder: Path | str, port: int | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.port = port or free_port()
        self.log = self.folder / f"{self.NAME.lower()}.log"
        self.child: Child | None = None
        self._ownership = ExitStack()

    @abstractmethod
    def _prepare(self) -> list[str | Path]:
        """Makes the folder ready and returns the server's command."""

    def start(self) -> Self:
        """Returns once the server answers."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with ExitStack() as undo:
            self._own_folder(undo)
            self.child = self._launch()
            undo.callback(self.child.kill)
            self._await_ready(self.child)
            self._ownership = undo.pop_all()
        return self

    def stop(self) -> None:
        if self.child:
            self.child.stop()
        self._ownership.close()

    def kill(self) -> None:
        self._ownership.close()

    def _own_folder(self, stack: ExitStack) -> None:
        # A bare descriptor, so that the lock lasts as long as the server even if this object is dropped.
        lock = os.open(self.folder / "owner.lock", os.O_CREAT | os.O_WRONLY, 0o600)
        stack.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MoodwireError(
                f"{self.folder} is in use by another Moodwire's {self.NAME}. "
                "Stop that one, or choose another folder."
            ) from None

    def _launch(self) -> Child:
        # The server inherits this lock, so the next owner waits for a killed owner's server to be gone.
        with (self.folder / "server.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            command = self._prepare()
            if self.log.exists():
                self.log.replace(self.log.with_suffix(".previous.log"))
            with self.log.open("ab") as log:
                return Child(command, cwd=self.folder, output=log, pass_fds=[lock.fileno()])

    def _await_ready(self, child: Child) -> None:
        deadline = time.monotonic() + START_SECONDS
        while True:
            failed = child.poll() is not None or time.monotonic() > deadline
            said = self.log.read_text(encoding="utf-8", errors="replace")
            if failed:
                lines = [line for line in said.splitlines() if line.strip() and not line.startswith("\t")]
                raise MoodwireError(
                    f"the local {self.NAME} did not start on port {self.port}. "
                    f"The end of {self.log}: {' | '.join(lines[-3:])}"
                )
            if self.READY in said:
                return
            time.sleep(0.02)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
