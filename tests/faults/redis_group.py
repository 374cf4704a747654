"""A master, its replica and a Sentinel. Everyone reaches each Redis through a proxy."""

from contextlib import ExitStack, contextmanager

import redis

from service.local.programs import REDIS, find_program
from service.local.redis import LocalRedis
from service.local.server import LOOPBACK, LocalServer
from tests.faults.proxy import Proxy
from tests.support.waiting import eventually

MASTER_NAME = "counts"
NEVER_DOWN_MS = 600_000  # so that Sentinel acts only when a fault asks it to


class Node(LocalRedis):
    def __init__(self, folder):
        super().__init__(folder)
        self.proxy = Proxy(self.port)
        self.client = redis.Redis(LOOPBACK, self.port, protocol=2)

    def start_under(self, master=None):
        self.extra_args = [
            *("--replica-announce-port", str(self.proxy.port)),
            *("--repl-diskless-sync-delay", "0"),
            *(("--replicaof", LOOPBACK, str(master.proxy.port)) if master else ()),
        ]
        return self.start()


class Sentinel(LocalServer):
    NAME = "Sentinel"
    READY = "+monitor"

    def __init__(self, folder, master, replica):
        super().__init__(folder)
        self.client = redis.Redis(LOOPBACK, self.port, protocol=2)
        self._lines = [
            f"bind {LOOPBACK}",
            f"port {self.port}",
            f"sentinel monitor {MASTER_NAME} {LOOPBACK} {master.proxy.port} 1",
            f"sentinel known-replica {MASTER_NAME} {LOOPBACK} {replica.proxy.port}",
            f"sentinel down-after-milliseconds {MASTER_NAME} {NEVER_DOWN_MS}",
            f"sentinel failover-timeout {MASTER_NAME} 4000",
        ]

    def _prepare(self):
        (self.folder / "sentinel.conf").write_text("\n".join(self._lines))
        return [find_program(REDIS), "sentinel.conf", "--sentinel"]

    def ask(self, *words):
        return self.client.execute_command("SENTINEL", *words)

    def master_port(self):
        return int(self.ask("get-master-addr-by-name", MASTER_NAME)[1])


class RedisGroup:
    def __init__(self, master, replica, sentinel):
        self.master, self.replica, self.sentinel = master, replica, sentinel

    @property
    def settings(self):
        return {"url": f"redis://{MASTER_NAME}/0", "sentinels": [f"{LOOPBACK}:{self.sentinel.port}"]}

    def await_promotion(self):
        eventually(lambda: self.sentinel.master_port() == self.replica.proxy.port, 120)
        self.master, self.replica = self.replica, self.master

    def await_replica(self):
        """Until the replica follows the master and has what it holds on disk."""

        def follows():
            master, replica = self.master.client.info(), self.replica.client.info()
            return (
                replica.get("master_link_status") == "up"
                and replica["master_replid"] == master["master_replid"]
                and not (replica["aof_rewrite_in_progress"] or replica["aof_rewrite_scheduled"])
            )

        eventually(follows, 120)


@contextmanager
def running_group(folder):
    with ExitStack() as stack:
        master, replica = Node(folder / "first"), Node(folder / "second")
        sentinel = Sentinel(folder / "sentinel", master, replica)
        for end in (master.proxy.close, replica.proxy.close, master.kill, replica.kill, sentinel.kill):
            stack.callback(end)
        master.start_under()
        replica.start_under(master)
        sentinel.start()
        sentinel.ask("DEBUG", "info-period", 300, "publish-period", 200, "tilt-period", 1000)
        yield RedisGroup(master, replica, sentinel)
