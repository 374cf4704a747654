"""`backtest`, `report` and the commands under `alert`, each as a whole process."""

import json
import time
from collections.abc import Iterator

from benchmarks.endpoints.deployment import CAMPAIGN, TOPIC, Deployment
from benchmarks.receiver import Receiver
from benchmarks.rig import MOODWIRE, seconds_to_run
from service.alerting.silences import current_silences


def command_seconds(made: Deployment) -> Iterator[tuple[str, float]]:
    out = ["--out", str(made.posts_file.with_name("report.html"))]
    topics = [f"--topic={name}={made.rules[name]}" for name in (TOPIC, *made.rivals)]
    silence = current_silences(made.store, time.time())[0].id
    rows = {
        "`backtest CSV`, a row a minute": [["backtest", str(made.counts_file)]],
        "`backtest --topic`": [["backtest", "--topic", TOPIC]],
        "`report --campaign`": [["report", "--campaign", CAMPAIGN, *out]],
        "`report FILE`": [["report", str(made.posts_file), *topics, f"--from={made.period.start}", *out]],
        "`alert history`": [["alert", "history"]],
        "`alert test`": [["alert", "test"]],
        "`alert silence`, `silences`, `unsilence`": [
            ["alert", "silence", TOPIC],
            ["alert", "silences"],
            ["alert", "unsilence", silence],
        ],
    }
    with Receiver() as receiver:
        channels = {"hook": {"type": "webhook", "url": receiver.url}}
        environment = made.environment | {"MOODWIRE_ALERTS__CHANNELS": json.dumps(channels)}
        for row, commands in rows.items():
            seconds_to_run([*MOODWIRE, *commands[0]], environment)  # fills the caches of kernels and files
            yield row, max(seconds_to_run([*MOODWIRE, *command], environment) for command in commands)
