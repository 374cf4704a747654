"""Runs the checks: those of servers side by side, and within one time limit."""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Thread
from typing import get_args

from consumers.outage import Outage
from consumers.store.connection import Store
from consumers.store.permissions import RoleName
from models.errors import MoodwireError
from service.doctor.finding import Finding
from service.doctor.kafka import check_topic
from service.doctor.local import check_model, check_settings
from service.doctor.redis import check_redis
from service.running import running_settings
from service.settings import Settings, load_settings

Check = tuple[str, Iterator[Finding]]  # with its area


def examine(config: Path | None, role: RoleName | None, seconds: float) -> Iterator[Finding]:
    try:
        settings = load_settings(config)
    except (MoodwireError, OSError) as error:
        yield from (Finding("fault", "settings", line) for line in str(error).splitlines())
    else:
        yield from examine_settings(settings, role, seconds)


def examine_settings(settings: Settings, role: RoleName | None, seconds: float) -> Iterator[Finding]:
    yield from check_settings(settings)
    yield from _until_error("model", check_model(settings))
    # Several topics on a Kafka that is away would all say the same.
    yield from dict.fromkeys(_side_by_side(list(_server_checks(settings, role)), seconds))


def _server_checks(settings: Settings, role: RoleName | None) -> Iterator[Check]:
    running, kafka = running_settings(settings), settings.kafka
    yield "redis", check_redis(Store(running.redis), [role] if role else get_args(RoleName))
    if running is not settings and "bootstrap_servers" not in kafka.model_fields_set:
        yield "kafka", iter([Finding("ok", "kafka", "Not checked: `moodwire up` runs here and needs none.")])
        return
    for topic in kafka.topics if role in (None, "consume") else ():
        yield "kafka", check_topic(kafka, topic, "kafka.topics", settings.fields)
    if role in (None, "retrain") and (labels := settings.retrain.kafka_topic):
        own_group = kafka.model_copy(update={"group_id": f"{kafka.group_id}-labels"})
        yield "kafka", check_topic(own_group, labels, "retrain.kafka_topic", None)


def _until_error(area: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (MoodwireError, OSError) as error:
        advice = " Check that it runs, and its address." if isinstance(error, Outage) else ""
        yield Finding("fault", area, f"{error}{advice}")


def _side_by_side(checks: list[Check], seconds: float) -> Iterator[Finding]:
    found: list[list[Finding]] = [[] for _ in checks]
    finished: set[int] = set()

    def run(number: int) -> None:
        for finding in _until_error(*checks[number]):
            found[number].append(finding)
        finished.add(number)

    # Daemons, so that one that hangs doesn't hold up the exit.
    threads = [Thread(target=run, args=(number,), daemon=True) for number in range(len(checks))]
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.start()
    for number, thread in enumerate(threads):
        thread.join(max(deadline - time.monotonic(), 0))
        done = number in finished
        yield from list(found[number])
        if not done:
            remedy = "Check the server's address and the network, or raise --timeout."
            yield Finding("fault", checks[number][0], f"The check did not finish in {seconds:g} s. {remedy}")
