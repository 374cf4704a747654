"""One Apache Kafka node on loopback, from Maven Central."""

import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path

from kafka import KafkaAdminClient
from kafka.errors import TopicAlreadyExistsError

from models.errors import MoodwireError
from service.local.cache import cached_folder
from service.local.programs import JAVA, MAVEN, find_program
from service.local.server import LOOPBACK, LocalServer, free_port

VERSION = "4.4.0"
HERE = Path(__file__).parent
JAVA_OPTIONS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # the optimising compiler would take a core from the consumers
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    f"-Dlog4j2.configurationFile={(HERE / 'log4j2.properties').as_uri()}",
)


class LocalKafka(LocalServer):
    """`extra_properties` are broker settings, and win over ours.

    To secure it, add a listener: `properties` shows the `listeners`, `advertised.listeners` and
    `listener.security.protocol.map` to extend.
    """

    NAME = "Kafka"
    READY = "Kafka Server started"

    def __init__(
        self, folder: Path | str, port: int | None = None, extra_properties: Mapping[str, str] = {}
    ) -> None:
        super().__init__(folder, port)
        self.controller_port = free_port()
        self.properties = self._defaults() | dict(extra_properties)

    @property
    def bootstrap_servers(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def create_topic(self, name: str, partitions: int = 1) -> None:
        create_topic(self.bootstrap_servers, name, partitions)

    def _defaults(self) -> dict[str, str]:
        controller = f"{LOOPBACK}:{self.controller_port}"
        return {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.bootstrap_servers},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.bootstrap_servers}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "log.dirs": "data",  # relative to the folder, whose path may hold anything
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "1",
            "transaction.state.log.replication.factor": "1",
            "transaction.state.log.min.isr": "1",
            "transaction.state.log.num.partitions": "1",
            "group.initial.rebalance.delay.ms": "0",
            "group.min.session.timeout.ms": "1000",
            "broker.heartbeat.interval.ms": "500",
            "broker.session.timeout.ms": "4000",  # a killed broker can come back only after this
            "log.cleaner.dedupe.buffer.size": str(8 << 20),
        }

    def _prepare(self) -> list[str | Path]:
        jars = cached_folder(f"kafka-{VERSION}", f"Apache Kafka {VERSION} from Maven Central", _fetch_jars)
        java: list[str | Path] = [find_program(JAVA), *JAVA_OPTIONS, "-cp", jars / "*"]
        print("Starting a local Kafka", file=sys.stderr, flush=True)
        settings = self.folder / "server.properties"
        settings.write_text("".join(f"{key}={value}\n" for key, value in self.properties.items()))
        if not (self.folder / "data" / "meta.properties").exists():
            storage_tool = ["kafka.tools.StorageTool", "format", "-t", uuid.uuid4().hex[:22], "-c"]
            _run([*java, *storage_tool, settings], self.folder, f"prepare {self.folder} for Kafka")
        return [*java, "kafka.Kafka", settings]


def create_topic(bootstrap_servers: str, name: str, partitions: int) -> None:
    """Returns once the topic exists; one that exists already is left as it is."""
    admin = KafkaAdminClient(bootstrap_servers=bootstrap_servers)
    try:
        admin.create_topics({name: {"num_partitions": partitions}}, wait_for_metadata=True)
    except TopicAlreadyExistsError:
        pass
    finally:
        admin.close()


def _fetch_jars(folder: Path) -> None:
    shutil.copy(HERE / "kafka-pom.xml", folder / "pom.xml")
    maven, java = find_program(MAVEN), find_program(JAVA)
    command: list[str | Path] = [maven, "--batch-mode", "--quiet", f"-Dkafka.version={VERSION}"]
    environment = {key: value for key, value in os.environ.items() if key != "JAVA_HOME"}
    environment["PATH"] = f"{java.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    _run([*command, "dependency:copy-dependencies"], folder, "fetch Kafka from Maven Central", environment)


def _run(command: list[str | Path], folder: Path, purpose: str, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise MoodwireError(f"could not {purpose}: {(done.stdout + done.stderr).strip()[:1000]}")
