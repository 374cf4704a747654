"""Secured Redis servers: one alone, a cluster of two, and a Sentinel. All speak only TLS."""

import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import redis

from service.local.programs import REDIS, find_program
from service.local.redis import LocalRedis
from service.local.server import free_port
from tests.security.documented import cluster_commands
from tests.support.waiting import eventually

PASSWORD = "redis s3cret/#@?[%41]&:é"
ADMIN_PASSWORD, SENTINEL_PASSWORD = "admin-s3cret", "sentinel-s3cret"


@dataclass
class Deployment:
    section: dict  # the settings, but for a user
    admins: list
    rules: tuple = ()  # that every user needs here

    def user(self, commands, prefix):
        """Gives the settings of a new user."""
        name = f"user-{uuid.uuid4().hex[:8]}"
        for admin in self.admins:
            admin.execute_command(
                "ACL SETUSER", name, "on", f">{PASSWORD}", f"~{{{prefix}}}:*", *commands, *self.rules
            )
        return self.section | {"username": name, "password": PASSWORD, "prefix": prefix}

    def denials(self, user):
        logs = [entry for admin in self.admins for entry in admin.acl_log()]
        return {entry["object"] for entry in logs if entry["username"] == user["username"]}


def tls_options(certificates, port):
    return {
        "port": "0",
        "tls-port": str(port),
        "tls-cert-file": certificates.server,
        "tls-key-file": certificates.server,
        "tls-ca-cert-file": certificates.authority,
        "tls-replication": "yes",
        "tls-cluster": "yes",
    }


class Sentinel(LocalRedis):
    READY = "+monitor master"

    def _prepare(self):
        (self.folder / "sentinel.conf").write_text("\n".join(self.extra_args))
        return [find_program(REDIS), "sentinel.conf", "--sentinel", "--bind", "127.0.0.1"]


@contextmanager
def running_deployments(folder, certificates):
    tls = {"ssl_cafile": certificates.authority} | certificates.client
    with ExitStack() as stack:

        def start(name, **more):
            port = free_port()
            options = tls_options(certificates, port) | {"requirepass": ADMIN_PASSWORD} | more
            arguments = [part for key, value in options.items() for part in (f"--{key}", value)]
            stack.enter_context(LocalRedis(folder / name, port, arguments))
            return port, redis.Redis(
                "127.0.0.1",
                port,
                password=ADMIN_PASSWORD,
                ssl=True,
                ssl_ca_certs=certificates.authority,
                ssl_certfile=certificates.server,
                protocol=2,
            )

        port, alone = start("alone")
        buses = [str(free_port()), str(free_port())]
        nodes = [start(bus, **{"cluster-enabled": "yes", "cluster-port": bus}) for bus in buses]
        for number, (_, node) in enumerate(nodes):
            node.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            node.execute_command("CLUSTER", "ADDSLOTSRANGE", 8192 * number, 8192 * number + 8191)
        nodes[0][1].execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[1][0], buses[1])
        watching = free_port()
        lines = [
            *(f'{key} "{value}"' for key, value in tls_options(certificates, watching).items()),
            f"requirepass {SENTINEL_PASSWORD}",
            f"sentinel monitor main 127.0.0.1 {port} 1",
            f"sentinel auth-pass main {ADMIN_PASSWORD}",
        ]
        stack.enter_context(Sentinel(folder / "sentinel", watching, lines))
        eventually(lambda: all(b"state:ok" in node.execute_command("CLUSTER", "INFO") for _, node in nodes))
        sentinel = {"sentinels": [f"127.0.0.1:{watching}"], "sentinel_password": SENTINEL_PASSWORD}
        yield {
            "alone": Deployment({"url": f"rediss://127.0.0.1:{port}/0"} | tls, [alone]),
            "cluster": Deployment(
                {"url": f"rediss://127.0.0.1:{nodes[0][0]}", "cluster": True} | tls,
                [node for _, node in nodes],
                tuple(cluster_commands()),
            ),
            "sentinel": Deployment({"url": "rediss://main/0"} | sentinel | tls, [alone]),
        }
