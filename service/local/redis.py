"""A durable Redis on loopback."""

from collections.abc import Sequence
from pathlib import Path

from service.local.programs import REDIS, find_program
from service.local.server import LOOPBACK, LocalServer


class LocalRedis(LocalServer):
    """`extra_args` are options of redis-server, and win over ours."""

    NAME = "Redis"
    READY = "Ready to accept connections"

    def __init__(self, folder: Path | str, port: int | None = None, extra_args: Sequence[str] = ()) -> None:
        super().__init__(folder, port)
        self.extra_args = extra_args

    @property
    def url(self) -> str:
        return f"redis://{LOOPBACK}:{self.port}/0"

    def _prepare(self) -> list[str | Path]:
        return [
            find_program(REDIS),
            *("--bind", LOOPBACK),
            *("--port", str(self.port)),
            *("--appendonly", "yes"),
            *("--save", ""),
            *("--maxmemory-policy", "noeviction"),
            *self.extra_args,
        ]
